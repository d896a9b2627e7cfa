#include "model/layout/timeline_layout.h"

#include "model/query/selection/trace_scope.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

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
                                    row.span == query::kNoSpan ? "?" : ""));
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
    for (const auto& row : firstWaterfall(*data).rows) {
        auto& sum = criticalMs.emplace_back();
        for (const auto& part : row.critical)
            sum += part.lengthNs() / kMs;
    }
    EXPECT_THAT(criticalMs, testing::ElementsAre(30, 20, 50, 0, 0));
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
