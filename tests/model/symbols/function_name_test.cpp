#include "model/symbols/function_name.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using symbols::demangled;
using symbols::Parameters;

TEST(Demangling, ReadsCppAndBothRustSchemes) {
    EXPECT_EQ(demangled("_ZN4shop4Cart3addEi", Parameters::Omitted), "shop::Cart::add");
    EXPECT_EQ(demangled("__ZN4shop4Cart3addEi", Parameters::Listed), "shop::Cart::add(int)");
    EXPECT_EQ(demangled("_ZN4shop4cart3add17h0123456789abcdefE", Parameters::Listed),
              "shop::cart::add");
    EXPECT_EQ(demangled("_RNvNtCs1234_4shop4cart3add", Parameters::Listed), "shop::cart::add");
    for (const auto* name : {"main.work", "_Zero", "_Run", "i"})
        EXPECT_EQ(demangled(name, Parameters::Listed), std::nullopt) << name;
}

TEST(Demangling, GivesUpOnASymbolThatDoublesWithEveryParameter) {
    // f(A, B<A, A>, B<B<A, A>, B<A, A>>, ...)
    std::string symbol = "_Z1f1A1BIS_S_E";
    for (const char last : std::string_view("123456789ABCDEFGHIJKLMNOPQRSTUVWXY")) {
        symbol += std::string("S0_IS") + last + "_S" + last + "_E";
        if (last == '2') {
            EXPECT_THAT(demangled(symbol, Parameters::Listed),
                        testing::Optional(testing::StartsWith("f(A, B<A, A>, B<B<A, A>")));
        }
    }
    EXPECT_EQ(demangled(symbol, Parameters::Listed), std::nullopt);
}

TEST(CompilerMarks, AreRemoved) {
    const std::pair<std::string_view, std::string_view> cases[] = {
        {"JS:~price /a.js:1:9", "price /a.js:1:9"},
        {"JS:*'price /a.js:1:9", "price /a.js:1:9"},
        {"JS:+price", "price"},
        {"JS:open", "open"},
        {"JS:^ /a.js:1:9", "/a.js:1:9"},
        {"LazyCompile:*price /a.js:1", "price /a.js:1"},
        {"InterpretedFunction:price /a.js:1", "price /a.js:1"},
        {"~price /a.js:1", "price /a.js:1"},
        {"shop/Cart.price_[j]", "shop/Cart.price"},
        {"void Cart::Price()[OptimizedTier1]", "void Cart::Price()"},
        {"price.constprop.0.isra.0", "price"},
        {"price.part.3.cold", "price"},
        {"price.cold.12", "price"},
        {"_ZN4shop5priceEv.llvm.123456789", "_ZN4shop5priceEv"},
        {"shop::price(int) [clone .isra.0] [clone .cold]", "shop::price(int)"},
        {"shop::price(int) (.llvm.123)", "shop::price(int)"}};
    for (const auto& [marked, plain] : cases)
        EXPECT_EQ(symbols::withoutCompilerMarks(marked), plain);
}

TEST(CompilerMarks, AreNotSeenInOrdinaryNames) {
    for (const std::string_view name :
         {"~Cart", "Function::Call", "Cart::~Cart", "sort.part", "shop.Fridge.cold", "main.func1.2",
          "cold", ".cold", "read_[k]", "run (.hidden/a.py)", "JS:", "operator[]", ""})
        EXPECT_EQ(symbols::withoutCompilerMarks(name), name);
}

} // namespace
} // namespace spanfire::test
