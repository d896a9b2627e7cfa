#include "model/data/estimated_stacks.h"
#include "model/query/asking.h"
#include "model/query/overview.h"
#include "model/query/spans/spans.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();

void addType(Story& story, data::Profile& profile, std::string_view name, std::string_view unit,
             std::vector<std::int64_t> values) {
    profile.types.push_back({story.builder().intern(name), story.builder().intern(unit)});
    profile.samples.values.push_back(std::move(values));
}

TEST(MatchByTime, SharesOutUntimedSamplesByOverlap) {
    Story story;
    story.service("shop").span({1, 0, "short", kSecondNs, 100 * kMs});
    story.span({2, 0, "short", kSecondNs + 50 * kMs, 150 * kMs, 2});
    story.profile({{"main;a", 6 * kSecondNs}, {"main;b", 4 * kSecondNs}});
    const auto data = datasetOf({story.batch()});
    const Words one{"--span", hex(1), "--by-time"};
    EXPECT_EQ(functionsOf(*data, one).at("a").first, 60 * kMs);
    EXPECT_EQ(totalOf(*data, one), 100 * kMs);
    EXPECT_EQ(totalOf(*data, {"--operation", "short", "--by-time"}), 200 * kMs);
    EXPECT_THAT(caveatsOf(*data, one), ElementsAre(HasSubstr("no timestamp count by the share")));
}

TEST(MatchByTime, SpreadsALinkedSampleOverItsOwnSpan) {
    Story story;
    story.span({1, 0, "asked", 0, 100 * kMs});
    story.span({2, 0, "beside", 50 * kMs, 200 * kMs, 2});
    story.span({3, 0, "later", kSecondNs, 100 * kMs, 3});
    story.profile({{"own", 7, 1}, {"beside", 400, 2}, {"later", 9000, 3}});
    EXPECT_EQ(totalOf(*datasetOf({story.batch()}), {"--span", hex(1), "--by-time"}), 7 + 100);
}

TEST(MatchByTime, DoesNotRoundSmallCountsAway) {
    Story story;
    story.span({1, 0, "second", 0, kSecondNs});
    std::vector<SampleSpec> samples(200);
    for (int at = 0; auto& sample : samples)
        sample.stack = std::to_string(at++);
    story.profile(samples, {"samples", "count"});
    EXPECT_EQ(totalOf(*datasetOf({story.batch()}), {"--span", hex(1), "--by-time"}), 20);
}

TEST(MatchByTime, LeavesOutAProfileOfNoKnownLength) {
    Story story;
    story.span({1, 0, "short", 0, 100 * kMs});
    story.profile({{"main", 20 * kSecondNs}}, {.startNs = 50 * kMs, .durationNs = 0});
    const auto data = datasetOf({story.batch()});
    const Words words{"--span", hex(1), "--by-time"};
    EXPECT_EQ(totalOf(*data, words), 0);
    EXPECT_THAT(caveatsOf(*data, words), testing::Contains(HasSubstr("Left out: 1 sample")));
}

TEST(Quantities, AreCombinedInTheFinestUnit) {
    const struct {
        ProfileSpec first, second;
        std::string unit;
        std::int64_t total;
    } cases[] = {{{"cpu", "nanoseconds"}, {"cpu", "microseconds"}, "nanoseconds", 2001},
                 {{"cpu", "ns"}, {"cpu", "nanoseconds"}, "nanoseconds", 3},
                 {{"cpu", "milliseconds"}, {"cpu-time", "seconds"}, "milliseconds", 2001},
                 {{"wall", "ms"}, {"wall_time", "ms"}, "ms", 3},
                 {{"alloc_space", "bytes"}, {"alloc_size", "kilobytes"}, "bytes", 2049}};
    for (auto each : cases) {
        SCOPED_TRACE(each.second.type + ":" + each.second.unit);
        Story story;
        each.second.startNs = 20 * kSecondNs;
        story.profile({{"a", 1}}, each.first);
        story.profile({{"b", 2}}, each.second);
        const auto data = datasetOf({story.batch()});
        EXPECT_EQ(must(query::selectSamples(*data, {})).unit(), each.unit);
        EXPECT_EQ(totalOf(*data), each.total);
        EXPECT_EQ(totalOf(*data, {"--type", each.second.type}), each.total);
        EXPECT_THAT(caveatsOf(*data), IsEmpty());

        const Words stored{"--type", each.second.type + ":" + each.second.unit};
        EXPECT_EQ(totalOf(*data, stored), 2);
        EXPECT_THAT(caveatsOf(*data, stored), ElementsAre(HasSubstr("Left out: 1 profile")));
        EXPECT_EQ(query::overview(*data).types.size(), 2U);
    }
}

TEST(Quantities, ARecordingThatStatesOneTwiceCountsOnce) {
    Story story;
    addType(story, story.profile({{"a", 5000}}), "cpu-time", "microseconds", {5});
    story.profile({{"a", 5000}}, {"cpu", "nanoseconds", 20 * kSecondNs});
    story.profile({{"a", 5}}, {"cpu", "microseconds", 20 * kSecondNs});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data, {"--type", "cpu:nanoseconds"}), 10'000);
    EXPECT_EQ(totalOf(*data), 10'000);
    EXPECT_THAT(caveatsOf(*data), IsEmpty());
}

TEST(Quantities, WhatCannotBeCombinedIsNamedIfItIsSelected) {
    Story story;
    story.service("a").profile({{"a", 5}});
    story.profile({{"a", 64}}, {"inuse_space", "bytes"});
    story.service("b").profile({{"b", 700}}, {"samples", "count"});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data), 5);
    EXPECT_THAT(caveatsOf(*data), ElementsAre(HasSubstr("700; see --type samples:count")));
    EXPECT_THAT(caveatsOf(*data, {"--where", "service.name=a"}), IsEmpty());
}

TEST(HybridCpus, RecordingsOnDifferentKindsOfCoreAreAdded) {
    Story story;
    story.profile({{"startup", 10}}, {"cpu_atom/cycles/P", "count"});
    EXPECT_EQ(datasetOf({story.batch()})->types().all().size(), 1U);
    story.profile({{"hot", 990}}, {"cpu_core/cycles/P", "count"});
    EXPECT_EQ(totalOf(*datasetOf({story.batch()})), 1000);
    story.profile({{"hot", 5}}, {"cycles", "count"});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data), 1005);
    EXPECT_EQ(totalOf(*data, {"--type", "cpu_atom/cycles/P"}), 10);
}

TEST(EstimatedStacks, AreToldOfWheneverTheirStoredSamplesAreSelected) {
    Story story;
    story.service("measured").profile({{"main;work", 5}});
    story.service("estimated").profile({{"main;work", 7}}).comments = {
        story.builder().intern(data::kEstimatedStacksComment)};
    const auto stored = datasetOf({story.batch()});
    EXPECT_THAT(caveatsOf(*stored), testing::ElementsAre(testing::HasSubstr("are estimated")));
    EXPECT_THAT(caveatsOf(*stored, {"--where", "service.name=measured"}), testing::IsEmpty());
}

TEST(LockProfiles, HaveTypesOfTheirOwnBesideTheSharedOnes) {
    Story story;
    const auto add = [&](const std::vector<SampleSpec>& samples, std::int64_t second) {
        addType(story, story.profile(samples, {"delay", "nanoseconds", second * kSecondNs, 0}),
                "contentions", "count", std::vector<std::int64_t>(samples.size(), second));
    };
    add({{"main;sync.(*Mutex).Lock", 100}, {"main;runtime.selectgo", 200}}, 1);
    add({{"main;sync.(*RWMutex).RUnlock", 10}, {"runtime._LostContendedRuntimeLock", 20}}, 2);
    auto data = datasetOf({story.batch()});
    const std::pair<std::string, std::int64_t> totals[] = {
        {"delay", 330},         {"contentions", 6}, {"block_duration", 300},
        {"mutex_duration", 30}, {"block_count", 2}, {"mutex_count", 4}};
    for (const auto& [type, total] : totals)
        EXPECT_EQ(totalOf(*data, {"--type", type}), total) << type;
    EXPECT_THAT(caveatsOf(*data, {"--type", "delay"}),
                ElementsAre(HasSubstr("--type mutex_duration")));
    EXPECT_THAT(caveatsOf(*data, {"--type", "mutex_duration"}), IsEmpty());

    add({{"sync.(*Mutex).Lock", 1000}, {"sync.(*Mutex).Unlock", 2000}}, 3);
    data = datasetOf({story.batch()});
    EXPECT_EQ(totalOf(*data, {"--type", "delay"}), 3330);
    EXPECT_EQ(totalOf(*data, {"--type", "mutex_duration"}), 30);
    EXPECT_THAT(caveatsOf(*data, {"--type", "mutex_duration"}),
                ElementsAre(HasSubstr("1 profile do not tell")));
}

TEST(Overflow, IsAnErrorWhereverSamplesAreAdded) {
    Story story;
    story.span({1});
    story.profile({{"a;b", kLargest, 1}, {"a;c", kLargest, 1}, {"a;d", 5, 1}});
    const auto data = datasetOf({story.batch()});
    EXPECT_THAT(errorOf(query::selectSamples(*data, {})), HasSubstr("more than 64 bits"));
    EXPECT_THAT(errorOf(query::listSpans(*data, {})), HasSubstr("more than 64 bits"));
    EXPECT_TRUE(query::overview(*data).types.at(0).overflow);
    EXPECT_EQ(totalOf(*data, {"--focus", "^b$"}), kLargest);
}

TEST(Overflow, IsFoundInAPartOfTheSumAndInAChangeOfUnit) {
    Story cancelling;
    cancelling.profile({{"a;x", kLargest}, {"b;x", -kLargest}, {"a;y", kLargest}});
    EXPECT_FALSE(query::selectSamples(*datasetOf({cancelling.batch()}), {}));
    Story units;
    units.profile({{"a", 1}});
    units.profile({{"a", kLargest / 10}}, {"cpu", "seconds", 20 * kSecondNs});
    EXPECT_FALSE(query::selectSamples(*datasetOf({units.batch()}), {}));
}

TEST(SavedDiffs, SharesAreOfTheBase) {
    const Labels base{{"pprof::base", "true"}};
    Story story;
    story.profile({{.stack = "a", .value = -100, .labels = base},
                   {.stack = "b", .value = -100, .labels = base},
                   {"a", 150},
                   {"b", 60}});
    const auto data = datasetOf({story.batch()});
    const auto samples = must(query::selectSamples(*data, {}));
    EXPECT_EQ(samples.total().value, 10);
    EXPECT_EQ(samples.whole(), 200);
    EXPECT_EQ(must(query::selectSamples(*data, flags({"--where", "pprof::base!=true"}))).whole(),
              210);
}

TEST(SampleCounts, AreThoseTheProfilerTookAndTheShareLinkedIsByValue) {
    Story story;
    story.service("shop").span({1});
    auto& profile = story.profile({{"a", 900, 1}, {"b", 50}, {"other threads", 50}});
    addType(story, profile, "samples", "count", {7, 3, 0});
    profile.defaultType = profile.types[0].type;
    const auto data = datasetOf({story.batch()});
    const auto all = query::overview(*data);
    EXPECT_EQ(all.samples, 3);
    EXPECT_EQ(all.samplesTaken, 10);
    EXPECT_EQ(all.types.at(0).samples, 10);
    EXPECT_EQ(must(query::selectSamples(*data, {})).total().samples, 10);
    const auto service = query::coverage(*data).at(0);
    EXPECT_EQ(service.samples, 10);
    EXPECT_EQ(service.weight.linked / service.weight.all, 0.9);
}

} // namespace
} // namespace spanfire::test
