#include "model/layout/timeline_layout.h"

#include "model/layout/timeline_rows.h"
#include "model/layout/trace_alignment.h"
#include "model/query/selection/trace_scope.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <random>

namespace spanfire::layout {
namespace {

using test::kMs;

constexpr TraceId kFirstTrace{.low = 1};

std::shared_ptr<const query::Dataset> datasetOfSpans(const std::vector<test::SpanSpec>& spans) {
    test::Story story;
    story.service("shop");
    for (const auto& span : spans)
        story.span(span);
    return test::datasetOf({story.batch()});
}

query::Waterfall firstWaterfall(const query::Dataset& data) {
    return test::must(query::waterfallOf(data, kFirstTrace, {}));
}

/// The ids, indented by depth, with a question mark after a placeholder's.
std::vector<std::string> outlineOf(const query::Waterfall& waterfall) {
    std::vector<std::string> lines;
    lines.reserve(waterfall.rows.size());
    for (const auto& row : waterfall.rows)
        lines.push_back(fmt::format("{}{}{}", std::string(row.depth, ' '), raw(row.id),
                                    row.isPlaceholder() ? "?" : ""));
    return lines;
}

TEST(Waterfall, OrphansHangFromPlaceholdersInOrderOfStart) {
    const auto data = datasetOfSpans({{.id = 2, .parent = 8, .startNs = 30 * kMs},
                                      {.id = 3, .parent = 9, .startNs = 10 * kMs},
                                      {.id = 4, .parent = 9, .startNs = 40 * kMs},
                                      {.id = 5, .parent = 2, .startNs = 35 * kMs},
                                      {.id = 1, .startNs = 20 * kMs}});
    const auto waterfall = firstWaterfall(*data);
    EXPECT_THAT(outlineOf(waterfall),
                testing::ElementsAre("9?", " 3", " 4", "1", "8?", " 2", "  5"));
    EXPECT_EQ(waterfall.spans, 5);
    EXPECT_EQ(waterfall.rows[0].time.lengthNs(), 130 * kMs);
    EXPECT_THAT(unfoldedRows(waterfall, {SpanId{9}, SpanId{2}}), testing::ElementsAre(0, 3, 4, 5));
}

TEST(Waterfall, SpansThatAreEachOthersParentsBothShow) {
    const auto waterfall =
        firstWaterfall(*datasetOfSpans({{.id = 1, .parent = 2}, {.id = 2, .parent = 1}}));
    EXPECT_EQ(waterfall.rows.size(), 2U);
}

TEST(Waterfall, TheCriticalPathFollowsWhatEndsLast) {
    const auto data = datasetOfSpans(
        {{.id = 1, .durationNs = 100 * kMs},
         {.id = 2, .parent = 1, .startNs = 10 * kMs, .durationNs = 20 * kMs},
         {.id = 3, .parent = 1, .startNs = 40 * kMs, .durationNs = 50 * kMs},
         {.id = 4, .parent = 1, .startNs = 45 * kMs, .durationNs = 20 * kMs},
         {.id = 5, .parent = 1, .startNs = 95 * kMs, .kind = data::SpanKind::Consumer}});
    std::vector<std::int64_t> criticalMs;
    for (const auto& row : firstWaterfall(*data).rows)
        criticalMs.push_back(query::criticalNs(row) / kMs);
    EXPECT_THAT(criticalMs, testing::ElementsAre(30, 20, 50, 0, 0));
}

TEST(Waterfall, WorkLeftRunningDoesNotHideWhatWasWaitedFor) {
    const auto criticalMs = [](std::int64_t longMs) {
        const auto data = datasetOfSpans({{1, 0, "request", 0, 100 * kMs},
                                          {2, 1, "long", 5 * kMs, longMs * kMs},
                                          {3, 1, "query", 10 * kMs, 80 * kMs}});
        std::vector<std::int64_t> sums;
        for (const auto& row : firstWaterfall(*data).rows)
            sums.push_back(query::criticalNs(row) / kMs);
        return sums;
    };
    EXPECT_THAT(criticalMs(900), testing::ElementsAre(10, 10, 80));
    EXPECT_THAT(criticalMs(97), testing::ElementsAre(5, 95, 0)) << "2 ms over is clock skew";
}

TEST(Waterfall, TheCriticalPathCoversTheRootOnceHoweverItsSpansOverlap) {
    std::mt19937 random(1);
    const auto upToMs = [&](int most) { return static_cast<std::int64_t>(random() % most) * kMs; };
    for (int round = 0; round < 30; ++round) {
        std::vector<test::SpanSpec> spans{{1, 0, "request", 20 * kMs, 100 * kMs}};
        for (std::uint64_t id = 2; id < 25; ++id)
            spans.push_back({id, 1 + random() % (id - 1), "step", upToMs(120), upToMs(80)});
        const auto waterfall = firstWaterfall(*datasetOfSpans(spans));
        std::vector<TimeRange> parts;
        for (const auto& row : waterfall.rows)
            for (const auto& part : row.critical) {
                EXPECT_TRUE(row.time.contains(part.firstNs) && row.time.contains(part.lastNs));
                parts.push_back(part);
            }
        std::ranges::sort(parts, {}, &TimeRange::firstNs);
        auto reachedNs = waterfall.rows[0].time.firstNs;
        for (const auto& part : parts)
            EXPECT_EQ(part.firstNs, std::exchange(reachedNs, part.lastNs)) << round;
        EXPECT_EQ(reachedNs, waterfall.rows[0].time.lastNs) << round;
    }
}

TEST(Waterfall, TheCriticalPathIsBrokenDownByServiceAndByWhatACallNames) {
    test::Story story;
    story.service("web").span({.id = 1, .durationNs = 100 * kMs});
    story.span({2,
                1,
                "SELECT",
                60 * kMs,
                30 * kMs,
                1,
                data::SpanKind::Client,
                {},
                {{"db.system", "mysql"}}});
    story.service("cart").span({.id = 3, .parent = 1, .startNs = 5 * kMs, .durationNs = 50 * kMs});
    story.service("ads").span({.id = 4, .parent = 1, .startNs = 9 * kMs, .durationNs = 9 * kMs});
    const auto waterfall = firstWaterfall(*test::datasetOf({story.batch()}));
    std::vector<std::string> shares;
    shares.reserve(waterfall.services.size());
    for (const auto& service : waterfall.services)
        shares.push_back(fmt::format("{} {}", service.name, service.criticalNs / kMs));
    EXPECT_THAT(shares, testing::ElementsAre("cart 50", "mysql 30", "web 20", "ads 0"));
    std::string path;
    for (const auto& stretch : waterfall.criticalPath)
        path += waterfall.services[stretch.service].name + " ";
    EXPECT_EQ(path, "web cart web mysql web ");
}

TEST(Waterfall, ASlowNetworkIsChargedToNeitherEndOfTheCall) {
    test::Story story;
    story.service("web").span({1, 0, "GET /", 0, 100 * kMs});
    story.span({2, 1, "call", 5 * kMs, 90 * kMs, 1, data::SpanKind::Client});
    story.service("cart").span({3, 2, "list", 60 * kMs, 20 * kMs, 1, data::SpanKind::Server});
    std::vector<std::string> shares;
    for (const auto& service : firstWaterfall(*test::datasetOf({story.batch()})).services)
        shares.push_back(fmt::format("{} {}{}", service.name, service.criticalNs / kMs,
                                     service.isBetweenServices ? " between" : ""));
    EXPECT_THAT(shares, testing::ElementsAre("web → cart 70 between", "cart 20", "web 10"));
}

TEST(Waterfall, RunsOfLikeSiblingsFoldAlsoWithinARun) {
    std::vector<test::SpanSpec> spans{{.id = 1, .name = "root"}};
    const auto addRun = [&](std::uint64_t parent, std::uint64_t first, std::uint64_t count) {
        for (auto id = first; id < first + count; ++id)
            spans.push_back({id, parent, std::to_string(first), std::int64_t(id) * kMs, kMs});
    };
    addRun(1, 10, 4);
    addRun(11, 30, 5);
    addRun(1, 20, 3);
    spans[3].status = data::StatusCode::Error;
    const auto data = datasetOfSpans(spans);
    const auto folded = foldRuns(*data, firstWaterfall(*data));
    const auto shown = [&](const ToggledRows& toggled) {
        std::string text;
        for (const auto at : unfoldedRows(folded, toggled)) {
            const auto& row = folded.rows[at];
            text += row.isRun() ? fmt::format("{}:x{} ", row.depth, row.members.size())
                                : fmt::format("{}:{} ", row.depth, raw(row.id));
        }
        return text;
    };
    const auto& run = folded.rows[1];
    EXPECT_EQ(shown({}), "0:1 1:x4 1:20 1:21 1:22 ");
    EXPECT_EQ(shown({run.id}), "0:1 1:x4 2:10 2:11 3:x5 2:12 2:13 1:20 1:21 1:22 ");
    EXPECT_EQ(run.time.lengthNs(), 4 * kMs);
    EXPECT_EQ(run.failedMembers.size(), 1U);
    EXPECT_EQ(folded.rows[0].size, folded.rows.size());
}

TEST(TraceAlignment, PairsLikeSpansAndKeepsWhatOnlyOneSideHas) {
    const auto data = datasetOfSpans({{1, 0, "GET /cart", 0, 50 * kMs},
                                      {2, 1, "auth", 0, 5 * kMs},
                                      {3, 1, "SELECT", 10 * kMs, 10 * kMs},
                                      {4, 1, "log", 20 * kMs, kMs},
                                      {5, 0, "GET /cart", 900 * kMs, 90 * kMs, 2},
                                      {6, 5, "SELECT", 905 * kMs, 30 * kMs, 2},
                                      {7, 5, "SELECT", 940 * kMs, 20 * kMs, 2}});
    const auto aligned =
        test::must(alignTraces(*data, {.trace = kFirstTrace}, {.span = SpanId{5}}));
    std::vector<std::string> rows;
    for (const auto& row : aligned.rows) {
        const auto idOf = [&](auto& side) { return side ? raw(data->spans()[side.span].id) : 0; };
        rows.push_back(fmt::format("{} {} {:+} {:+}", idOf(row.base), idOf(row.next),
                                   row.changeNs() / kMs, row.selfChangeNs() / kMs));
    }
    EXPECT_THAT(rows, testing::ElementsAre("1 5 +40 +6", "2 0 -5 -5", "3 6 +20 +20", "4 0 -1 -1",
                                           "0 7 +20 +20"));
    EXPECT_EQ(aligned.rows[2].next.time, (TimeRange{5 * kMs, 35 * kMs}));
    EXPECT_FALSE(alignTraces(*data, {.trace = kFirstTrace}, {.span = SpanId{99}}));
}

TEST(TraceAlignment, TheTypicalSpanIsTheMedianOfThoseThatDidNotFail) {
    std::vector<test::SpanSpec> spans;
    for (std::uint64_t id = 1; id <= 6; ++id)
        spans.push_back({id,
                         0,
                         "GET /",
                         0,
                         std::int64_t(id) * kMs,
                         id,
                         {},
                         id < 3 ? data::StatusCode::Error : data::StatusCode::Unset});
    spans.push_back({.id = 7, .name = "alone"});
    const auto data = datasetOfSpans(spans);
    EXPECT_EQ(test::must(typicalSpanLike(*data, {.id = SpanId{6}})).id, SpanId{4});
    EXPECT_FALSE(typicalSpanLike(*data, {.id = SpanId{7}}));
}

TEST(Waterfall, RowsCarryTheirSamplesAndLogs) {
    test::Story story;
    story.service("shop");
    story.span({.id = 1});
    story.span({.id = 2, .parent = 1, .status = data::StatusCode::Error});
    story.profile({{.stack = "a", .value = 5, .span = 1},
                   {.stack = "b", .value = 7, .span = 2, .timeNs = 9}});
    auto& log = story.log(4, "hello");
    log.trace = kFirstTrace;
    log.span = SpanId{2};
    const auto rows = firstWaterfall(*test::datasetOf({story.batch()})).rows;
    EXPECT_EQ(rows[0].own.value, 5);
    EXPECT_EQ(rows[0].withDescendants.value, 12);
    EXPECT_TRUE(rows[0].failedBelow);
    EXPECT_THAT(rows[0].sampleTimes, testing::IsEmpty());
    EXPECT_THAT(rows[1].sampleTimes, testing::ElementsAre(test::kEpochNs + 9));
    EXPECT_THAT(rows[1].logTimes, testing::ElementsAre(test::kEpochNs + 4));
}

TEST(TimelineAxis, LabelsAreRoundAndDifferAtAnyZoom) {
    const auto labels = [](TimeRange range) {
        std::vector<std::string> texts;
        for (const auto& tick : axisTicks(range, 5))
            texts.push_back(tick.label);
        return texts;
    };
    EXPECT_THAT(labels({0, 328 * kMs}), testing::ElementsAre("0", "100 ms", "200 ms", "300 ms"));
    EXPECT_THAT(labels({1'500'000'500, 1'500'003'500}),
                testing::ElementsAre("1.500001 s", "1.500002 s", "1.500003 s"));
    EXPECT_THAT(labels({0, 0}), testing::ElementsAre("0"));
}

TEST(TimelineMarks, AreThinnedToThePixels) {
    const std::vector<std::int64_t> times{1, 10, 11, 12, 25, 26, 90};
    EXPECT_THAT(spacedTimes(times, {5, 50}, 10), testing::ElementsAre(1, 4));
    const std::vector<TimeRange> ranges{{0, 2}, {10, 12}, {13, 15}, {40, 60}};
    EXPECT_THAT(joinedRanges(ranges, {5, 50}, 10),
                testing::ElementsAre(TimeRange{10, 15}, TimeRange{40, 60}));
}

TEST(SpanScope, ASpanDropsOnlyThePartsThatWouldExcludeIt) {
    const auto data = datasetOfSpans(
        {{.id = 1, .name = "a"}, {.id = 2, .name = "b"}, {.id = 2, .name = "b", .trace = 2}});
    const query::Selection pooled{.operation = "a", .minDurationNs = kMs, .focus = {"f"}};
    const auto scope = query::Scope::WithDescendants;
    auto expected = pooled;
    expected.span = SpanId{1};
    EXPECT_EQ(query::withScope(*data, pooled, {kFirstTrace, SpanId{1}}, scope), expected);
    expected.span = SpanId{2};
    expected.trace = kFirstTrace; // Another trace has this span id too.
    expected.operation.clear();
    EXPECT_EQ(query::withScope(*data, pooled, {kFirstTrace, SpanId{2}}, scope), expected);
}

TEST(SpanScope, IdsAreReadAsPeoplePasteThem) {
    const std::string trace = "0af7651916cd43dd8448eb211c80319c";
    const query::SpanRef both{*traceIdFromHex(trace), SpanId{0xb7ad6b7169203331}};
    EXPECT_EQ(query::parseSpanRef("traceparent: 00-" + trace + "-b7ad6b7169203331-01\n"), both);
    EXPECT_EQ(query::parseSpanRef("\"traceId\": \"" + trace + "\","), query::SpanRef{both.trace});
    EXPECT_EQ(query::parseSpanRef(" B7AD6B7169203331 "), query::SpanRef{.id = both.id});
    EXPECT_FALSE(query::parseSpanRef("user=b7ad6b7169203331"));
    EXPECT_FALSE(query::parseSpanRef("decade"));
}

} // namespace
} // namespace spanfire::layout
