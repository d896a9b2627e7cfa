#include "model/symbols/function_name.h"

#include "model/base/text.h"

#include <algorithm>
#include <stdexcept>

#define HAVE_DECL_BASENAME 1 // Or libiberty declares one that clashes with the C library's.
#include <libiberty/demangle.h>

namespace spanfire::symbols {
namespace {

bool isDigits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == text.npos;
}

/// Back references let a short symbol stand for gigabytes, and only an exception stops libiberty.
void appendDemangled(const char* piece, std::size_t size, void* target) {
    constexpr std::size_t kLongestName = 64 << 10;
    if (static_cast<std::string*>(target)->append(piece, size).size() > kLongestName)
        throw std::length_error("demangled name");
}

/// V8 puts the kind of code and its tier first: ~ interpreted, ^ baseline, + and * optimised.
std::string_view withoutV8Tier(std::string_view name) {
    constexpr std::string_view kKinds[] = {"JS",     "LazyCompile", "Function",
                                           "Script", "Eval",        "InterpretedFunction"};
    constexpr std::string_view kTiers[] = {"o+'", "o*'", "o+", "o*", "+'",
                                           "*'",  "~",   "^",  "+",  "*"};
    auto rest = name;
    const auto colon = name.find(':');
    const bool namesKind = colon != name.npos && !name.substr(colon).starts_with("::") &&
                           std::ranges::count(kKinds, name.substr(0, colon)) > 0;
    if (namesKind)
        rest.remove_prefix(colon + 1);
    // Some converters drop the kind. Then only "name file:line" tells it from a C++ destructor.
    else if (colon == name.npos || !isDigits(name.substr(name.rfind(':') + 1)) ||
             name.find(' ') == name.npos)
        return name;
    const auto* tier =
        std::ranges::find_if(kTiers, [&](auto mark) { return rest.starts_with(mark); });
    rest = trim(rest.substr(tier == std::end(kTiers) ? 0 : tier->size()));
    return rest.empty() ? name : rest;
}

std::string_view withoutTierEnding(std::string_view name) {
    constexpr std::string_view kEndings[] = {
        // The JVM: compiled, inlined, interpreted and compiled by C1.
        "_[j]", "_[i]", "_[0]", "_[1]",
        // .NET
        "[QuickJitted]", "[MinOptJitted]", "[Optimized]", "[OptimizedTier1]", "[OptimizedTier1OSR]",
        "[InstrumentedTier]", "[InstrumentedTierOptimized]", "[PreJIT]",
        // WebAssembly in V8
        "-liftoff", "-turbofan"};
    for (const auto ending : kEndings)
        if (name.size() > ending.size() && name.ends_with(ending))
            return name.substr(0, name.size() - ending.size());
    return name;
}

/// Where a run of endings such as ".constprop.0.isra.0" starts; the name's length if it has none.
std::size_t cloneEndingStart(std::string_view name) {
    constexpr std::string_view kNumbered[] = {"isra",   "constprop", "part",       "llvm",
                                              "__uniq", "lto_priv",  "specialized"};
    auto start = name.size();
    bool numbered = false;
    for (auto dot = name.rfind('.'); dot != name.npos; dot = name.rfind('.')) {
        const auto word = name.substr(dot + 1);
        if (word == "cold" || word == "localalias" ||
            (numbered && std::ranges::count(kNumbered, word) > 0))
            start = dot;
        else if (!isDigits(word))
            break;
        numbered = isDigits(word);
        name = name.substr(0, dot);
    }
    return start;
}

std::string_view withoutCloneEnding(std::string_view name) {
    // As demanglers print them: GCC's one by one, LLVM's together.
    while (name.ends_with(']')) {
        const auto open = name.rfind(" [");
        if (open == name.npos || open == 0 || !name.substr(open).starts_with(" [clone ."))
            break;
        name = name.substr(0, open);
    }
    if (const auto open = name.ends_with(')') ? name.rfind(" (.") : name.npos;
        open != name.npos && open > 0 &&
        cloneEndingStart(name.substr(open + 2, name.size() - open - 3)) == 0)
        return name.substr(0, open);
    // A name with other dots, such as "shop.Fridge.cold", comes from no C compiler.
    const auto stem = name.substr(0, cloneEndingStart(name));
    const bool isNative =
        stem.find('.') == stem.npos || stem.starts_with("_Z") || stem.find("::") != stem.npos;
    return isNative && !stem.empty() ? stem : name;
}

} // namespace

std::optional<std::string> demangled(std::string_view symbol, Parameters parameters) {
    if (symbol.starts_with("__")) // Mach-O adds an underscore.
        symbol.remove_prefix(1);
    if (!symbol.starts_with("_Z") && !symbol.starts_with("_R"))
        return std::nullopt;
    const std::string terminated(symbol);
    const int options = DMGL_ANSI | (parameters == Parameters::Listed ? DMGL_PARAMS : 0);
    try {
        // Rust's older symbols are also valid as C++, so it comes first.
        for (const auto demangler : {rust_demangle_callback, cplus_demangle_v3_callback})
            if (std::string text; demangler(terminated.c_str(), options, appendDemangled, &text))
                return text;
    } catch (const std::length_error&) {
        return std::nullopt;
    }
    return std::nullopt;
}

std::string_view withoutCompilerMarks(std::string_view name) {
    return withoutCloneEnding(withoutTierEnding(withoutV8Tier(name)));
}

std::string_view withoutRustHash(std::string_view name) {
    constexpr std::string_view kMark = "::h";
    constexpr std::size_t kLength = kMark.size() + 16;
    if (name.size() <= kLength)
        return name;
    const auto ending = name.substr(name.size() - kLength);
    const bool isHash = ending.starts_with(kMark) &&
                        ending.find_first_not_of("0123456789abcdef", kMark.size()) == ending.npos;
    return isHash ? name.substr(0, name.size() - kLength) : name;
}

} // namespace spanfire::symbols
