#include "model/query/asking.h"
#include "model/query/overview.h"
#include "model/query/spans/spans.h"

#include <gmock/gmock.h>
#include <simdjson.h>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// front: request(1) > step(2) > back: serve(3). A profile with no resource holds a sample for each
/// and one for none; their values are 1, 2, 4 and 8.
std::shared_ptr<const query::Dataset> twoServices() {
    Story spans("traces.json");
    spans.resource({{"service.name", "front"}, {"zone", "a"}});
    spans.span({1, 0, "request", 0, 300 * kMs, 1, {}, {}, {{"promo", "true"}, {"items", "12"}}});
    spans.span(
        {2, 1, "step", 10 * kMs, 90 * kMs, 1, {}, data::StatusCode::Error, {{"promo", "no"}}});
    spans.service("back").span({3, 2, "serve", 20 * kMs, 50 * kMs});
    Story samples("dir/cpu.pprof");
    samples.profile({{"a", 1, 1},
                     {.stack = "b", .value = 2, .span = 2, .labels = {{"thread", "worker"}}},
                     {"c", 4, 3},
                     {"d", 8}});
    return datasetOf({samples.batch(), spans.batch()});
}

Words namesOf(const query::Dataset& data, std::span<const query::SpanIndex> spans) {
    Words names;
    for (const auto span : spans)
        names.emplace_back(data.dictionary()[data.spans()[span].name]);
    return names;
}

TEST(Linking, TheIncidentsSpansCostWhatTheRecordingSays) {
    const auto& data = demoDataset();
    simdjson::dom::parser parser;
    int checked = 0;
    for (const auto span : parser.load(demoTruthFile())["spans"]) {
        const std::string id(span["span_id"].get_string().value());
        EXPECT_EQ(totalOf(data, {"--span", id, "--own"}), std::int64_t(span["own_ns"])) << id;
        EXPECT_EQ(totalOf(data, {"--span", id}), std::int64_t(span["with_descendants_ns"])) << id;
        const auto rows = must(query::listSpans(data, flags({"--span", id, "--own"})));
        EXPECT_EQ(rows.at(0).withDescendants.value, std::int64_t(span["with_descendants_ns"]));
        ++checked;
    }
    EXPECT_EQ(checked, 24);
    EXPECT_EQ(totalOf(data, {"--where", "service.version=4.2.0"}), 6'980'495'058);
}

TEST(Linking, MatchersLookAtTheSampleItsResourceAndThenItsSpans) {
    const auto data = twoServices();
    const std::pair<const char*, int> cases[] = {{"thread=worker", 2},
                                                 {"thread!=worker", 13},
                                                 {"service.name=front", 3},
                                                 {"service.name!=back", 11},
                                                 {"zone=a", 3},
                                                 {"promo=true", 1},
                                                 {"promo=no", 6},
                                                 {"items>9", 7},
                                                 {"items<9", 0},
                                                 {"promo=~t", 0},
                                                 {"promo!~t.*", 14},
                                                 {"span.name=step", 6},
                                                 {"span.name!=step", 9},
                                                 {"span.duration>100ms", 7},
                                                 {"span.duration<60ms", 4},
                                                 {"span.status=error", 6},
                                                 {"source=cpu.pprof", 15},
                                                 {"source=./dir/", 15},
                                                 {"source=pu.pprof", 0},
                                                 {"source=~.*\\.pprof", 15},
                                                 {"missing=", 0}};
    for (const auto& [matcher, total] : cases)
        EXPECT_EQ(totalOf(*data, {"--where", matcher}), total) << matcher;
}

TEST(Linking, ASourceNamedInFullIsNotConfusedWithALongerPath) {
    Story here("cpu.pprof");
    here.profile({{"a", 1}});
    Story there("old/cpu.pprof");
    there.profile({{"a", 2}});
    EXPECT_EQ(totalOf(*datasetOf({here.batch(), there.batch()}), {"--where", "source=cpu.pprof"}),
              1);
}

TEST(Linking, SpansArePickedByIdTraceNameOrDuration) {
    const auto data = twoServices();
    EXPECT_EQ(totalOf(*data, {"--span", hex(2)}), 6);
    EXPECT_EQ(totalOf(*data, {"--trace", hex(1)}), 7);
    EXPECT_EQ(totalOf(*data, {"--operation", "step", "--own"}), 2);
    EXPECT_EQ(totalOf(*data, {"--min-duration", "300ms"}), 7);
    EXPECT_EQ(totalOf(*data, {"--max-duration", "100ms"}), 0);
    EXPECT_EQ(totalOf(*data, {"--max-duration", "100ms", "--where", "service.name=back"}), 4);
    EXPECT_EQ(totalOf(*data, {"--max-duration", "100ms", "--operation", "step"}), 6);
}

TEST(Linking, SpanListsFollowTheSameSelection) {
    const auto data = twoServices();
    const auto listed = [&](const Words& words) {
        return namesOf(*data, must(query::selectSpans(*data, flags(words))));
    };
    EXPECT_THAT(listed({"--span", hex(2)}), ElementsAre("step", "serve"));
    EXPECT_THAT(listed({"--operation", "step"}), ElementsAre("step"));
    EXPECT_THAT(listed({"--where", "span.duration>60ms"}), ElementsAre("request", "step"));
    EXPECT_THAT(listed({"--where", "promo=no"}), ElementsAre("step", "serve"));
    EXPECT_THAT(listed({"--where", "thread=worker"}), ElementsAre("request", "step"));
    EXPECT_EQ(
        must(query::listSpans(*data, flags({"--focus", "^c$"}), 1)).at(0).withDescendants.value, 4);
}

TEST(Linking, NestedSpansOfOneOperationCountASampleOnce) {
    Story story;
    story.span({1, 0, "retry"});
    story.span({2, 1, "retry"});
    story.profile({{"a", 1, 1}, {"a", 2, 2}});
    EXPECT_EQ(totalOf(*datasetOf({story.batch()}), {"--operation", "retry"}), 3);
}

TEST(Linking, TraceIdsMustAgreeWhereBothSidesHaveOne) {
    Story story;
    story.service("one").span({.id = 5, .trace = 1});
    story.service("two").span({.id = 5, .trace = 2});
    story.profile({{"a", 1, 5, 1}, {"a", 2, 5, 2}, {"a", 4, 5, 3}, {"a", 8, 5}});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data, {"--trace", hex(1)}), 1);
    EXPECT_EQ(totalOf(*data, {"--trace", hex(2)}), 10); // With no trace id, the service decides.
    EXPECT_EQ(totalOf(*data, {"--trace", hex(3)}), 4);
    EXPECT_EQ(totalOf(*data, {"--span", hex(5)}), 11);
}

TEST(Linking, TheLocalRootServesForASpanThatIsUnknown) {
    Story story;
    story.span({1});
    story.profile({{"a", 1, 1, 0, 1}, {"a", 2, 7, 0, 1}, {"a", 4, 8, 0, 9}});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data, {"--span", hex(1)}), 3);
    EXPECT_EQ(totalOf(*data, {"--span", hex(1), "--own"}), 1);
    EXPECT_EQ(totalOf(*data, {"--span", hex(7)}), 2);
    EXPECT_EQ(totalOf(*data, {"--span", hex(9)}), 4);
    EXPECT_EQ(query::overview(*data).linkedSpans, 3);
}

TEST(Linking, AFileAdoptsAResourceOnlyWhereItsSpansAgree) {
    Story story;
    story.service("shop").span({1});
    story.resource({}).profile({{"a", 1, 1}, {"gc", 2}});
    EXPECT_EQ(totalOf(*datasetOf({story.batch()}), {"--where", "service.name=shop"}), 3);
    const auto split = query::coverage(*twoServices());
    ASSERT_EQ(split.size(), 3U);
    EXPECT_EQ(split[0].service, "");
    EXPECT_EQ(split[0].samples, 1);
    EXPECT_EQ(split[2].linkedSamples, 2);
}

TEST(Linking, OrphansShowUntilTheirParentArrives) {
    Story early;
    early.span({2, 10, "late child", 20});
    early.span({3, 11, "other", 10, 5, 1, data::SpanKind::Server});
    const auto before = datasetOf({early.batch()});
    const auto& tree = before->spans();
    EXPECT_THAT(namesOf(*before, tree.trace({0, 1})), ElementsAre("other", "late child"));
    EXPECT_TRUE(tree.isOrphan(tree.find(SpanId{2})));
    EXPECT_FALSE(tree.isRequest(tree.find(SpanId{2})));
    EXPECT_TRUE(tree.isRequest(tree.find(SpanId{3})));

    Story late;
    late.span({10, 0, "parent", 0});
    const auto after = datasetOf({early.batch(), late.batch()});
    EXPECT_THAT(namesOf(*after, after->spans().all()),
                ElementsAre("parent", "late child", "other"));
    EXPECT_FALSE(after->spans().isOrphan(after->spans().find(SpanId{2})));
}

TEST(Linking, SpansThatAreTheirOwnAncestorsStillShow) {
    Story story;
    story.span({2, 1, "second", 5});
    story.span({1, 2, "first", 0});
    story.span({3, 3, "itself", 9});
    const auto data = datasetOf({story.batch()});
    EXPECT_THAT(namesOf(*data, data->spans().all()), ElementsAre("first", "second", "itself"));
}

TEST(Linking, MatchingByTimeStaysInTheProcessAndSaysItIsApproximate) {
    Story story;
    story.service("shop").span({1, 0, "request", 100 * kMs, 50 * kMs});
    story.profile({{.value = 1, .timeNs = 120 * kMs}, {.value = 2, .timeNs = 200 * kMs}});
    story.profile({{.value = 800}}); // The span covers 50 ms of its 10 s.
    story.profile({{.value = 8}}, {.startNs = 20'000 * kMs});
    story.service("other").profile({{.value = 16, .timeNs = 120 * kMs}});
    const auto data = datasetOf({story.batch()});
    const auto set = must(query::selectSamples(*data, flags({"--span", hex(1), "--by-time"})));
    EXPECT_EQ(set.total().value, 5);
    EXPECT_TRUE(set.approximate);
}

TEST(SelectionFlags, ReadBackWhatTheyWrite) {
    auto selection = flags({"--type",         "cpu:ns",
                            "--kind",         "snapshot",
                            "--span",         hex(1),
                            "--trace",        hex(2),
                            "--own",          "--by-time",
                            "--operation",    "GET /",
                            "--min-duration", "1.5ms",
                            "--max-duration", "2m",
                            "--where",        "a = b=c",
                            "--where",        "n>3",
                            "--from",         "1790000000.123456789",
                            "--to",           "-1s",
                            "--focus",        "f",
                            "--ignore",       "i",
                            "--hide",         "h"});
    EXPECT_EQ(selection.where[0], (query::Matcher{"a", query::Matcher::Op::Equal, "b=c"}));
    EXPECT_EQ(flags(query::toArguments(selection)), selection);
}

TEST(SelectionFlags, WrongOnesSayWhatWasExpected) {
    const std::pair<Words, const char*> cases[] = {
        {{"--span", "12"}, "16 hex digits"},   {{"--where", "service"}, "KEY=VALUE"},
        {{"--where", "=x"}, "no key"},         {{"--where", "a=~("}, "not a regular expression"},
        {{"--where", "a>b"}, "need a number"}, {{"--focus", "*"}, "not a regular expression"},
        {{"--from"}, "needs a value"}};
    for (const auto& [words, message] : cases)
        EXPECT_THAT(errorOf(query::fromArguments(words)), HasSubstr(message));
    EXPECT_THAT(errorOf(query::selectSamples(*twoServices(), {.type = "heap"})),
                HasSubstr("the types are cpu:nanoseconds"));
}

} // namespace
} // namespace spanfire::test
