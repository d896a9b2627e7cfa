#include "model/exports/exporting.h"

#include <gmock/gmock.h>
#include <simdjson.h>

namespace spanfire::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::shared_ptr<const query::Dataset> awkwardNames() {
    Story story;
    story.span({.id = 1, .name = " @SUM(A1)"});
    story.log(0, "say \"hi\",\nthen go");
    story.profile({{"main;Map<b id=\"k\">&</script>::größe", 50, 1},
                   {"main;=cmd|calc\x01", 30},
                   {"main;refund", -2},
                   {"", 4}});
    return datasetOf({story.batch()});
}

TEST(Documents, HiddenLibraryFramesLeaveTheSameStacksInAQueryAndInAnExport) {
    Story story;
    story.profile({{"runtime.main;main.run;encoding/json.Marshal+main.encode;runtime.mallocgc", 5},
                   {"runtime.main;main.run;runtime.mallocgc", 3},
                   {"runtime.gcBgMarkWorker+runtime.gcDrain;runtime.scanobject", 2}});
    const auto data = datasetOf({story.batch()});
    const std::map<std::string, std::int64_t> expected{
        {"main.run;main.encode", 5}, {"main.run", 3}, {"runtime.gcBgMarkWorker", 2}};
    EXPECT_EQ(foldedOf(*data, must(query::selectSamples(*data, flags({"--hide-libraries"}))).tree),
              expected);
    const auto read = reread(*data, "pprof", {"--hide-libraries"});
    EXPECT_EQ(foldedOf(*read, must(query::selectSamples(*read, {})).tree), expected);
}

TEST(Documents, NamesStayTextInSvgAndHtml) {
    const auto svg = must(exported(*awkwardNames(), "svg")).bytes;
    EXPECT_THAT(
        svg, HasSubstr("<title>Map&lt;b id=&quot;k&quot;&gt;&amp;&lt;/script&gt;::größe\n50 ns"));
    EXPECT_THAT(svg, testing::AllOf(Not(HasSubstr("<b ")), Not(HasSubstr("\x01"))));
    const auto page = must(exported(*awkwardNames(), "html")).bytes;
    EXPECT_THAT(page, HasSubstr(R"(Map\u003cb id=\"k\">&\u003c/script>::größe)"));
}

TEST(Documents, WithoutProfilesThePicturesAreOfTheSpans) {
    Story story;
    story.service("shop").span({.id = 1, .name = "GET /"});
    story.service("db").span({.id = 2, .parent = 1, .name = "SELECT", .durationNs = 30 * kMs});
    const auto data = datasetOf({story.batch()});
    const auto svg = must(exported(*data, "svg", {"--operation", "GET /"})).bytes;
    EXPECT_THAT(svg, HasSubstr("<title>spans by path: 100 ms of self time | --operation"));
    EXPECT_THAT(svg, HasSubstr("<title>db: SELECT\n30.0 ms, 30.0%</title>"));
    EXPECT_THAT(must(exported(*data, "html")).bytes, HasSubstr(R"("db: SELECT")"));
    EXPECT_FALSE(exported(*data, "svg", {"--operation", "absent"}));
}

TEST(Documents, CsvHoldsNoFormulaAndKeepsNumbersNumbers) {
    const auto data = awkwardNames();
    const auto functions = must(exported(*data, "csv")).bytes;
    EXPECT_THAT(functions, HasSubstr("\"self cpu nanoseconds\""));
    EXPECT_THAT(functions, HasSubstr("\r\n\"'=cmd|calc\\x01\",\"\",30,30,1,1\r\n"));
    EXPECT_THAT(functions, HasSubstr("\r\n\"refund\",\"\",-2,-2,1,1\r\n"));
    EXPECT_THAT(must(exported(*data, "csv-spans")).bytes, HasSubstr("\r\n\"' @SUM(A1)\","));
    EXPECT_THAT(must(exported(*data, "csv-operations")).bytes,
                HasSubstr(",1,0,100000000,100000000,100000000,50\r\n"));
    EXPECT_THAT(must(exported(*data, "csv-logs")).bytes, HasSubstr("\"say \"\"hi\"\",\nthen go\""));
}

TEST(Documents, StackListsSayWhatTheyCannotHold) {
    const auto folded = must(exported(*awkwardNames(), "folded"));
    EXPECT_EQ(folded.bytes, "[no stack] 4\nmain;=cmd|calc\\x01 30\n"
                            "main;Map<b id=\"k\">&</script>::größe 50\nmain;refund -2\n");
    EXPECT_THAT(folded.dropped, testing::Contains(HasSubstr("control characters")));
    EXPECT_THAT(must(exported(*awkwardNames(), "speedscope")).dropped,
                testing::Contains("stacks with a negative value"));

    simdjson::dom::parser parser;
    const auto profile =
        parser.parse(must(exported(*awkwardNames(), "speedscope")).bytes)["profiles"].at(0);
    EXPECT_EQ(std::string_view(profile["unit"]), "nanoseconds");
    EXPECT_EQ(std::int64_t(profile["endValue"]), 84);
}

TEST(Documents, FoldedStacksReadBackWhateverTheNames) {
    const struct {
        std::vector<SampleSpec> samples;
        std::map<std::string, std::int64_t> read;
    } cases[] = {
        {{{"main;worker 1", 5}, {"main;task 2", 7}, {"main;line 3", 1}},
         {{"main;worker 1", 5}, {"main;task 2", 7}, {"main;line 3", 1}}},
        {{{"12", 5}, {"main;7", 1}}, {{"12", 5}, {"main;7", 1}}},
        {{{"# one;a", 5}, {"b;c", 1}}, {{"# one;a", 5}, {"b;c", 1}}},
        {{{"{main};a", 5}}, {{"{main};a", 5}}},
        {{{"[1];a", 5}}, {{"[1];a", 5}}},
        {{{"[unknown];a", 5}}, {{"[unknown];a", 5}}},
        {{{"the garbage collector, again", 5}}, {{"the garbage collector, again", 5}}},
        {{{"INFO;a", 5}}, {{"INFO;a", 5}}},
        {{{"main;two\nlines\r", 5}}, {{"main;two\\nlines\\x0d", 5}}},
        {{{"main; ;a", 5}}, {{"main;[blank];a", 5}}},
        {{{"", 4}}, {{"[no stack]", 4}}},
        {{{"main;gain", 5}, {"main;loss", -8}}, {{"main;gain", 5}, {"main;loss", -8}}},
    };
    for (const auto& each : cases) {
        SCOPED_TRACE(each.samples[0].stack);
        Story story;
        story.profile(each.samples);
        const auto read = reread(*datasetOf({story.batch()}), "folded");
        EXPECT_EQ(foldedOf(*read, must(query::selectSamples(*read, {})).tree), each.read);
    }
}

TEST(Documents, PicturesOfHugeTreesAreSmallAndKeepTheirTotals) {
    // 2,000 towers of 100 frames. Each is wide enough to see, and must keep its name.
    std::vector<SampleSpec> samples;
    for (int tower = 0; tower < 2000; ++tower) {
        auto stack = fmt::format("main;tower{}", tower);
        for (int floor = 0; floor < 100; ++floor)
            stack += fmt::format(";floor{}", floor);
        samples.push_back({stack, tower == 0 ? 100 : 1});
    }
    Story story;
    story.profile(samples, {"things", "count"});
    const auto data = datasetOf({story.batch()});
    for (const auto* format : {"svg", "html"}) {
        SCOPED_TRACE(format);
        const auto document = must(exported(*data, format));
        EXPECT_LT(document.bytes.size(), 4'000'000U);
        EXPECT_THAT(document.dropped, testing::Contains(HasSubstr("merged")));
        for (const auto* part :
             {"tower0", "floor99", "tower1", "tower1999", "narrow frame", "things: 2,099"})
            EXPECT_NE(document.bytes.find(part), std::string::npos) << part;
    }
}

TEST(Documents, TheEmptyLinkOfOtlpIsZeroFilled) {
    EXPECT_THAT(
        must(exported(*awkwardNames(), "otlp-json")).bytes,
        HasSubstr(fmt::format(R"("linkTable":[{{"traceId":"{:032}","spanId":"{:016}"}})", 0, 0)));
}

TEST(Documents, OneQuantityInTwoUnitsIsOneTypeInPprofAndStaysAsStoredInOtlp) {
    Story story;
    story.profile({{"main;a", 5000}});
    story.profile({{"main;b", 2}}, {"cpu-time", "microseconds", 20'000 * kMs});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*reread(*data, "pprof"), {"--type", "cpu:nanoseconds"}), 7000);
    EXPECT_EQ(totalOf(*reread(*data, "otlp"), {"--type", "cpu-time:microseconds"}), 2);
    EXPECT_EQ(totalOf(*reread(*data, "otlp", {"--type", "cpu"})), 7000);
}

TEST(Documents, AMatchByTimeIsMarkedApproximate) {
    const Words byTime{"--span", hex(1), "--by-time"};
    for (const auto* format : {"svg", "html", "speedscope", "csv", "otlp-json"})
        EXPECT_THAT(must(exported(*awkwardNames(), format, byTime)).bytes, HasSubstr("approximate"))
            << format;
}

TEST(Documents, AFailedExportLeavesWhatWasThere) {
    const TempDir folder;
    const auto data = awkwardNames();
    const auto write = [&](const std::filesystem::path& path, const Words& words) {
        const auto selection = flags(words);
        return errorOf(
            exports::exportToFile(*exports::formatOfFile("x.svg"), {*data, selection}, path));
    };
    EXPECT_THAT(write(folder.write("out", "old"), {"--focus", "absent"}),
                HasSubstr("nothing to export. The filter 'focus absent' removes all"));
    EXPECT_EQ(readAll(folder / "out"), "old");
    must(must(store::Workspace::temporary())->saveAs(folder / "work"));
    EXPECT_THAT(write(folder / "work", {}), HasSubstr("never replaces one"));
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
}

} // namespace
} // namespace spanfire::test
