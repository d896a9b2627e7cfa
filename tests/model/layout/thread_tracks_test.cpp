#include "model/layout/flame_chart.h"
#include "model/query/over_time.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace spanfire::layout {
namespace {

using test::kEpochNs;
using test::kMs;

test::SampleSpec takenAt(std::int64_t ms, const std::string& stack, const std::string& thread = "t",
                         std::uint64_t span = 0) {
    return {.stack = stack,
            .value = 10 * kMs,
            .span = span,
            .timeNs = ms * kMs,
            .labels = {{"thread.name", thread}}};
}

struct Charted {
    explicit Charted(std::shared_ptr<const query::Dataset> dataset)
        : data(std::move(dataset)),
          chart(test::must(threadChart(*data,
                                       std::make_shared<const query::SampleSet>(test::must(
                                           query::selectSamples(*data, {}, {.keepSamples = true}))),
                                       false))) {}

    static Charted of(const std::vector<test::SampleSpec>& samples,
                      const test::ProfileSpec& spec = {}) {
        test::Story story;
        story.profile(samples, spec);
        return Charted(test::datasetOf({story.batch()}));
    }

    /// "name from-to" in milliseconds from the story's start.
    std::vector<std::string> row(std::uint32_t at) const {
        std::vector<std::string> boxes;
        for (const auto& box : chartBoxes(chart, chart.tracks[0], {chart.time}, at, at))
            boxes.push_back(
                fmt::format("{} {}-{}", data->frames().name(chart.tree->frame[box.node]),
                            (box.startNs - kEpochNs) / kMs, (box.endNs - kEpochNs) / kMs));
        return boxes;
    }

    std::shared_ptr<const query::Dataset> data;
    ThreadChart chart;
};

TEST(ThreadTracks, JitterIsBridgedAndIdleTimeIsEmpty) {
    const auto made =
        Charted::of({takenAt(60, "main;a"), takenAt(0, "main;a"), takenAt(11, "main;a"),
                     takenAt(20, "main"), takenAt(28, "main;b"), takenAt(40, "(idle)")});
    EXPECT_THAT(made.row(0), testing::ElementsAre("main 0-38", "main 60-70"));
    EXPECT_THAT(made.row(1), testing::ElementsAre("a 0-20", "b 28-38", "a 60-70"));
    const auto run = runAround(made.chart.tracks[0], 1, 0);
    EXPECT_EQ(run.time.lengthNs(), 38 * kMs);
    EXPECT_EQ(run.cost, (query::Cost{40 * kMs, 4}));
}

TEST(ThreadTracks, SamplesOfOneInstantShareItsTime) {
    EXPECT_THAT(Charted::of({takenAt(0, "a"), takenAt(0, "b")}).row(0),
                testing::ElementsAre(testing::EndsWith(" 0-5"), testing::EndsWith(" 5-10")));
}

TEST(ThreadTracks, ASampleThatIsNoTimeLastsTheUsualInterval) {
    const auto made =
        Charted::of({takenAt(0, "a"), takenAt(2, "a"), takenAt(4, "a"), takenAt(50, "a")},
                    {.type = "cycles", .unit = "count"});
    EXPECT_THAT(made.row(0), testing::ElementsAre("a 0-6", "a 50-52"));
}

TEST(ThreadTracks, ThreadsOfOneNameInTwoProcessesStayApartAndTheBusiestIsFirst) {
    test::Story story;
    story.service("shop").profile({takenAt(0, "a", "main"), {.stack = "untimed", .value = 7}});
    story.service("stock").profile({takenAt(0, "b", "main"), takenAt(10, "b", "main")});
    const Charted made(test::datasetOf({story.batch()}));
    ASSERT_EQ(made.chart.tracks.size(), 2U);
    EXPECT_EQ(made.chart.tracks[0].process, "stock");
    EXPECT_EQ(made.chart.untimed, (query::Cost{7, 1}));
    for (const auto& track : made.chart.tracks)
        EXPECT_EQ(
            test::must(query::selectSamples(*made.data, {.where = track.filter})).total().value,
            track.costs.back().value + (track.process == "shop" ? 7 : 0));
}

TEST(ThreadTracks, SpansComeByTheirSamplesOrByTheThreadThatTheyName) {
    test::Story story;
    story.service("shop");
    story.span({.id = 1, .name = "named", .attributes = {{"thread.name", "t"}}});
    story.span({.id = 2, .parent = 1, .name = "sampled", .startNs = kMs, .durationNs = 20 * kMs});
    story.span({.id = 3, .name = "elsewhere", .attributes = {{"thread.name", "u"}}});
    story.profile({takenAt(5, "a", "t", 2)});
    story.service("stock").span({.id = 4, .attributes = {{"thread.name", "t"}}});
    const Charted made(test::datasetOf({story.batch()}));
    std::vector<std::string_view> names;
    for (const auto& lane : made.chart.tracks.at(0).lanes)
        for (const auto& span : lane)
            names.push_back(made.data->dictionary()[made.data->spans()[span.span].name]);
    EXPECT_THAT(names, testing::ElementsAre("named", "sampled"));
    EXPECT_EQ(made.chart.tracks[0].lanes.size(), 2U);
}

TEST(ThreadTracks, UptimesAreAClockOfTheirOwn) {
    const test::TempDir folder;
    const Charted made(test::datasetOfFile(
        folder.write("perf.txt", "app 7 500.000000: 1000000 cpu-clock:\n\t10 work (/app)\n\n"
                                 "app 8 502.000000: 1000000 cpu-clock:\n\t10 work (/app)\n\n")));
    EXPECT_EQ(made.chart.tracks.size(), 2U);
    EXPECT_EQ(made.chart.time, (TimeRange{500 * kSecondNs, 502 * kSecondNs + kMs}));
    EXPECT_EQ(query::fullTimeRange(*made.data), (TimeRange{500 * kSecondNs, 502 * kSecondNs}));
}

TEST(FlameChart, AtAnyZoomBoxesFollowPixelsAndBarsAddUpToTheCost) {
    std::mt19937 random(1);
    std::vector<test::SampleSpec> samples;
    for (std::int64_t ms = 0; samples.size() < 5000; ms += static_cast<std::int64_t>(random() % 40))
        samples.push_back(takenAt(ms, fmt::format("main;f{};g{}", random() % 3, random() % 3)));
    const auto made = Charted::of(samples);
    const auto& track = made.chart.tracks[0];
    const auto lengthNs = static_cast<double>(made.chart.time.lengthNs());
    for (const std::size_t pixels : {7, 300, 2000}) {
        const auto boxes =
            chartBoxes(made.chart, track, {made.chart.time, lengthNs / double(pixels)}, 0, 2);
        EXPECT_LE(boxes.size(), 3 * (pixels + 1));
        for (const auto& box : boxes)
            EXPECT_TRUE(box.row == 0 || std::ranges::any_of(boxes, [&](const ChartBox& above) {
                            return above.node == made.chart.tree->parent[box.node] &&
                                   above.startNs <= box.startNs && box.endNs <= above.endNs;
                        }));
        const auto rates = ratesOverTime(track, track.costs, made.chart.time, pixels);
        EXPECT_NEAR(std::reduce(rates.begin(), rates.end()) * lengthNs / double(pixels),
                    5000.0 * 10 * kMs, 1000);
    }
    const TimeRange part{kEpochNs + 1234 * kMs, kEpochNs + 56789 * kMs};
    EXPECT_EQ(
        track.costDuring(part),
        test::must(query::selectSamples(*made.data, {.fromNs = part.firstNs, .toNs = part.lastNs}))
            .total());
}

} // namespace
} // namespace spanfire::layout
