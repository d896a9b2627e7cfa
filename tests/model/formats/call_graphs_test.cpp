// The formats that have pairs of caller and callee instead of stacks.
#include "support/loaded.h"
#include "support/results.h"

#include <gmock/gmock.h>

#include <bit>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const auto kIsEstimated = HasSubstr("its stacks are estimated");

Loaded loadEstimated(std::string_view bytes) {
    auto loaded = must(tryLoad(bytes));
    EXPECT_THAT(loaded.warnings, ElementsAre(kIsEstimated));
    return loaded;
}

/// The first type's values by "function:line" of the leaf.
Stacks selfByLine(const Loaded& loaded) {
    Stacks sums;
    const auto& dictionary = loaded.batch().dictionary;
    const auto& samples = loaded.profile().samples;
    for (std::size_t row = 0; row < samples.size(); ++row) {
        const auto line = dictionary[dictionary[dictionary[samples.stack[row]].location].lines][0];
        sums[fmt::format("{}:{}", dictionary[dictionary[line.function].name], line.line)] +=
            samples.values[0][row];
    }
    return sums;
}

TEST(Callgrind, ACalleesCostIsDividedByWhatItsCallsCostForEachEvent) {
    const auto loaded = loadEstimated("events: Ir Dr\nfn=a\n1 1\ncfn=c\ncalls=1 5\n2 30 1\n"
                                      "fn=b\ncfn=c\ncalls=9 5\n3 10 3\n"
                                      "fn=c\n5 20 4\ncfn=d\ncalls=1 7\n6 20\nfn=d\n7 20\n");
    EXPECT_EQ(loaded.stacks("Ir:count"),
              (Stacks{{"a", 1}, {"a;c", 15}, {"a;c;d", 15}, {"b;c", 5}, {"b;c;d", 5}}));
    EXPECT_EQ(loaded.stacks("Dr:count").at("a;c"), 1);
    EXPECT_EQ(loaded.stacks("Dr:count").at("b;c"), 3);
    EXPECT_EQ(loaded.text(loaded.profile().defaultType), "Ir");
}

TEST(Callgrind, NamesAndPositionsMayBeCompressed) {
    const auto loaded = loadEstimated(
        "# callgrind format\ncreator: callgrind-3.19.0\npositions: instr line\nevents: Ir\n\n"
        "ob=(1) /bin/shop\nfl=(1) shop.c\nfn=(1) main\n0x10 7 1\n+2 +1 2\njcnd=1/1 +9 +5\n* *\n"
        "cfi=(2) tax.c\ncfn=(2) tax'2\ncalls=1 0x80 50\n* * 24\n+1 -2 4\n"
        "fl=(2)\nfn=(2)\n0x80 50 8\nfi=(3) math.h\n+1 900 0x10\nfe=(2)\ntotals: 31\n");
    EXPECT_EQ(selfByLine(loaded),
              (Stacks{{"main:6", 4}, {"main:7", 1}, {"main:8", 2}, {"tax:0", 16}, {"tax:50", 8}}));
    EXPECT_EQ(loaded.stacks(), (Stacks{{"main", 7}, {"main;tax", 24}}));
}

TEST(Callgrind, XdebugsEventsHaveUnits) {
    const auto loaded = loadEstimated("creator: xdebug 3.2.0\nevents: Time_(10ns) "
                                      "Memory_(bytes)\nfn={main}\n1 7 -8\nsummary: 99 0\n");
    EXPECT_EQ(loaded.totals(), (Stacks{{"time:nanoseconds", 70}, {"memory:bytes", -8}}));
}

TEST(Callgrind, ACycleKeepsEverySelfCostAndIsReported) {
    const auto loaded =
        must(tryLoad("events: Ir\nfn=main\ncfn=a\ncalls=1 1\n1 30\n"
                     "fn=a\n1 20\ncfn=b\ncalls=1 1\n1 20\nfn=b\n1 10\ncfn=a\ncalls=1 1\n1 10\n"));
    EXPECT_EQ(loaded.stacks(), (Stacks{{"main;a", 20}, {"main;a;b", 10}}));
    EXPECT_THAT(loaded.warnings,
                ElementsAre(kIsEstimated, HasSubstr("cycle, such as 'b' and 'a'")));
}

TEST(Callgrind, ExponentiallyManyPathsKeepTheTotal) {
    constexpr int kLevels = 60;
    std::string text = "events: Ir\n";
    for (int level = 0; level < kLevels; ++level)
        for (const char side : {'a', 'b'})
            text +=
                fmt::format("fn={0}{1}\ncfn=a{2}\ncalls=1 1\n1 500\ncfn=b{2}\ncalls=1 1\n1 500\n",
                            side, level, level + 1);
    text += fmt::format("fn=a{0}\n1 1000\nfn=b{0}\n1 1000\n", kLevels);
    EXPECT_EQ(selfByLine(loadEstimated(text)), (Stacks{{"a60:1", 1000}, {"b60:1", 1000}}));
}

TEST(Callgrind, DamageIsNamed) {
    EXPECT_EQ(refusalOf("events: Ir\nfn=(4)\n1 1\n"), "line 2: the name (4) was never defined");
    EXPECT_EQ(refusalOf("events: Ir\nfn=a\n1 1 1\n"), "line 3: more costs than the 1 event types");
    EXPECT_EQ(refusalOf("events: Ir\nfn=a\ncalls=1 1\n"),
              "line 3: a call without a cfn= line before it");
    EXPECT_THAT(must(tryLoad("events: Ir\nsummary: 900\nfn=a\n1 500\n")).warnings,
                ElementsAre(kIsEstimated, HasSubstr("add up to 500 Ir, but it states 900")));
}

std::string marshalledWord(char type, std::uint64_t value, int bytes) {
    std::string text(1, type);
    for (; bytes > 0; --bytes, value >>= 8)
        text += static_cast<char>(value);
    return text;
}

std::string pstatsKey(std::string_view name) {
    return ")\3z\4a.py" + marshalledWord('i', 1, 4) + marshalledWord('z', name.size(), 1) +
           std::string(name);
}

std::string pstatsNumbers(int fields, double own, double total) {
    return marshalledWord(')', fields, 1) + marshalledWord('i', 1, 4) + marshalledWord('i', 1, 4) +
           marshalledWord('g', std::bit_cast<std::uint64_t>(own), 8) +
           marshalledWord('g', std::bit_cast<std::uint64_t>(total), 8);
}

TEST(Pstats, CallersGiveTheStacksAndKeysMayBeReferences) {
    const auto referable = "\xa9" + pstatsKey("main").substr(1);
    const auto bytes = "{" + referable + pstatsNumbers(5, 0.25, 1) + "{0" + pstatsKey("hot") +
                       pstatsNumbers(5, 0.75, 0.75) + "{" + marshalledWord('r', 0, 4) +
                       pstatsNumbers(4, 0.75, 0.75) + "00";
    EXPECT_EQ(loadEstimated(bytes).stacks("time:nanoseconds"),
              (Stacks{{"main", 250'000'000}, {"main;hot", 750'000'000}}));
    EXPECT_THAT(refusalOf(bytes.substr(0, bytes.size() - 5)), HasSubstr("cut short at byte"));
}

TEST(Pstats, OnlyPlainDataIsRead) {
    const auto start = "{" + pstatsKey("main");
    EXPECT_THAT(refusalOf(start + "c"), HasSubstr("it holds a code object"));
    EXPECT_THAT(refusalOf(start + marshalledWord('r', 9, 4)), HasSubstr("does not exist"));
    EXPECT_THAT(refusalOf(start + marshalledWord('(', 0x7fffffff, 4)), HasSubstr("cut short"));
    EXPECT_THAT(refusalOf(start + std::string(99, '{')), HasSubstr("nests deeper"));
    EXPECT_EQ(refusalOf(start + "N0"), "function 1: not the statistics of a function");
}

TEST(Stackprof, RawStacksAreExactAndOthersEstimated) {
    const std::string start = R"({"mode":"cpu","interval":1000,"samples":3,"frames":{
        "1":{"name":"main","samples":1,"total_samples":3,"edges":{"2":2}},
        "2":{"name":"Cart#price","samples":2,"total_samples":2}})";
    const Stacks expected{{"main", 1'000'000}, {"main;Cart#price", 2'000'000}};
    EXPECT_EQ(loadEstimated(start + "}").stacks("cpu:nanoseconds"), expected);
    EXPECT_EQ(load(start + R"(,"raw":[2,1,2,2,1,1,1]})").stacks("cpu:nanoseconds"), expected);
    const auto timed = load(
        start +
        R"(,"raw":[2,1,2,2,1,1,1],"raw_lines":[2,4,9,2,1,5,1],"raw_sample_timestamps":[5,6,7]})");
    EXPECT_THAT(timed.profile().samples.timeNs, ElementsAre(5000, 6000, 7000));
    EXPECT_EQ(selfByLine(timed), (Stacks{{"main:5", 1}, {"Cart#price:9", 2}}));
    EXPECT_THAT(refusalOf(start + R"(,"raw":[2,1,2]})"), HasSubstr("raw has no count"));
    EXPECT_THAT(must(tryLoad(start + R"(,"raw":[1,1,1],"missed_samples":4})")).warnings,
                ElementsAre(HasSubstr("missed 4 samples")));
}

} // namespace
} // namespace spanfire::test
