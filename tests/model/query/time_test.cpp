#include "model/query/asking.h"
#include "model/query/over_time.h"
#include "model/query/overview.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

std::string atSecond(double second) {
    return formatTime(kEpochNs + static_cast<std::int64_t>(second * kSecondNs));
}

/// One reading every ten seconds.
void addReadings(Story& story, const std::string& type, const std::vector<std::int64_t>& values,
                 std::int64_t durationNs = 0) {
    std::int64_t startNs = 0;
    for (const auto value : values) {
        story.profile({{"main", value}}, {type, "bytes", startNs, durationNs});
        startNs += 10 * kSecondNs;
    }
}

std::shared_ptr<const query::Dataset> readings(const std::string& type,
                                               const std::vector<std::int64_t>& values,
                                               std::int64_t durationNs = 0) {
    Story story;
    addReadings(story, type, values, durationNs);
    return datasetOf({story.batch()});
}

TEST(Kinds, EachCombinesInItsOwnWayAndSaysHow) {
    const struct {
        std::string type;
        std::vector<std::int64_t> values;
        std::int64_t durationNs, total;
        std::string how;
    } cases[] = {
        {"cpu", {10, 30, 70}, kSecondNs, 110, "sum of 3 profiles"},
        {"inuse_space", {10, 70, 30}, 0, 30, "latest of 3 snapshots"},
        {"inuse_space", {10, -4}, kSecondNs, 6, "1 profile, plus 1 snapshot"},
        {"alloc_space", {10, 30, 70}, 0, 60, "last minus first of 3 readings"},
        {"alloc_space", {10}, 0, 10, "1 reading since the process started"},
        {"alloc_space", {100, 150, 20, 50}, 0, 100, "last minus first of 4 readings"},
        {"alloc_space", {10, 30}, kSecondNs, 40, "sum of 2 profiles"},
    };
    for (const auto& each : cases) {
        SCOPED_TRACE(each.type + ": " + each.how);
        const auto data = readings(each.type, each.values, each.durationNs);
        const auto set = must(query::selectSamples(*data, {}));
        EXPECT_EQ(set.total().value, each.total);
        EXPECT_EQ(set.combination, each.how);
        EXPECT_EQ(query::overview(*data).types.at(0).total, each.total);
    }
}

TEST(Kinds, ATimeRangeChoosesTheReadings) {
    EXPECT_EQ(totalOf(*readings("inuse_space", {10, 70, 30}), {"--to", atSecond(15)}), 70);
    EXPECT_EQ(totalOf(*readings("alloc_space", {10, 30, 70}), {"--from", atSecond(5)}), 40);
}

TEST(Kinds, TheUserOrTheProducerCanSayOtherwise) {
    const auto data = readings("custom", {10, 30, 70});
    EXPECT_EQ(totalOf(*data, {"--kind", "cumulative"}), 60);
    EXPECT_EQ(totalOf(*data, {"--kind", "snapshot"}), 70);
    EXPECT_EQ(totalOf(*readings("inuse_space", {10, 30}), {"--kind", "delta"}), 40);

    Story story;
    addReadings(story, "custom", {10, 30});
    auto batch = story.batch();
    for (auto& profile : batch.profiles)
        profile.types[0].temporality = data::Temporality::Cumulative;
    EXPECT_EQ(totalOf(*datasetOf({batch})), 20);
}

TEST(Kinds, ProcessesAreSeriesOfTheirOwn) {
    Story story;
    addReadings(story.service("a"), "alloc_space", {10, 30});
    addReadings(story.service("b"), "alloc_space", {500, 501});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data), 21);
    EXPECT_EQ(totalOf(*data, {"--where", "service.name=b"}), 1);
}

TEST(Kinds, AMutexProfileIsNotALaterReadingOfABlockProfile) {
    Story story;
    story.profile({{"main;sync.(*Mutex).Lock", 100}}, {"delay", "nanoseconds", 0, 0});
    story.profile({{"main;sync.(*Mutex).Unlock", 130}}, {"delay", "nanoseconds", kSecondNs, 0});
    EXPECT_EQ(totalOf(*datasetOf({story.batch()})), 230);
}

TEST(Kinds, RepeatedDumpsOfOneRunCountOnce) {
    Story story;
    story.profile({{"main", 10}}, {.durationNs = 10 * kSecondNs});
    story.profile({{"main", 25}}, {.durationNs = 20 * kSecondNs});
    auto batch = story.batch();
    EXPECT_EQ(totalOf(*datasetOf({batch})), 35);
    batch.source.format = "otlp";
    EXPECT_EQ(totalOf(*datasetOf({batch})), 25);
}

TEST(Types, AmongSeveralProfilesTheDefaultIsCpuTime) {
    Story story;
    story.profile({{"a", 1}}, {"alloc_space", "bytes"});
    story.profile({{"a", 2}}, {"samples", "count"});
    EXPECT_EQ(totalOf(*datasetOf({story.batch()})), 2);
    story.profile({{"a", 4}}, {"cpu", "nanoseconds"});
    story.profile({{"a", 8}}, {"cpu", "count"});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data), 4);
    EXPECT_EQ(totalOf(*data, {"--type", "cpu:count"}), 8);
}

TEST(TimeRanges, ASampleGoesByItsOwnTimeElseItsSpansElseItsProfiles) {
    Story story;
    story.span({1, 0, "request", 7 * kSecondNs});
    story.profile({{.value = 1, .timeNs = kSecondNs}, {.value = 2, .span = 1}, {.value = 4}});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data, {"--to", atSecond(1)}), 5);
    EXPECT_EQ(totalOf(*data, {"--from", atSecond(6)}), 6);
    EXPECT_EQ(totalOf(*data, {"--from", atSecond(10)}), 0);
}

TEST(TimeRanges, ProfilesDated1970AreKeptAndDoNotStretchTheAxis) {
    Story story;
    story.profile({{.value = 1, .timeNs = kSecondNs}, {.value = 2, .timeNs = 3 * kSecondNs}})
        .timeNs = 400 * kMs;
    story.profile({{.value = 4}}).timeNs = 0;
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data), 7);
    EXPECT_EQ(query::fullTimeRange(*data),
              (TimeRange{kEpochNs + kSecondNs, kEpochNs + 3 * kSecondNs}));
}

TEST(OverTime, UntimedSamplesSpreadOverTheirProfile) {
    Story story;
    story.profile({{.value = 100}, {.value = 50, .timeNs = 12 * kSecondNs}},
                  {.durationNs = 20 * kSecondNs});
    const query::TimeBins bins{{kEpochNs, kEpochNs + 40 * kSecondNs - 1}, 4};
    const auto chart = must(query::samplesOverTime(*datasetOf({story.batch()}), {}, bins));
    std::vector<double> perSecond;
    for (const auto& point : chart.lines.at(0).points)
        perSecond.push_back(point.value);
    EXPECT_THAT(perSecond, testing::Pointwise(testing::DoubleNear(1e-6), {5.0, 10.0, 0.0, 0.0}));
}

TEST(OverTime, SnapshotsAreDrawnAsReadings) {
    const auto data = readings("inuse_space", {10, 70});
    const auto chart = must(query::samplesOverTime(*data, {}, {data->timeRange(), 10}));
    EXPECT_THAT(chart.lines.at(0).points,
                testing::ElementsAre(query::ChartPoint{kEpochNs, 10},
                                     query::ChartPoint{kEpochNs + 10 * kSecondNs, 70}));
}

TEST(OverTime, TheHeatmapCountsEachRequestOnce) {
    const auto& data = demoDataset();
    const auto countIn = [&](const Words& words) {
        const auto map =
            must(query::latencyHeatmap(data, flags(words), {data.timeRange(), 50}, 12));
        std::int64_t count = 0;
        for (const auto& cell : map.cells)
            count += cell.spans;
        return count;
    };
    EXPECT_EQ(countIn({}), 760);
    EXPECT_EQ(countIn({"--where", "service.version=4.2.0"}), 160);
    EXPECT_EQ(countIn({"--where", "peer.service=inventory"}), 760); // No request, but its calls.
    EXPECT_EQ(countIn({"--operation", "POST /quote"}), 1520);
}

} // namespace
} // namespace spanfire::test
