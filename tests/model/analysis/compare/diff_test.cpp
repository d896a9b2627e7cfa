#include "model/analysis/compare/compared.h"

#include <gmock/gmock.h>

namespace spanfire::analysis {
namespace {

using query::Selection;
using test::compareBatches;
using test::Compared;
using test::compareFiles;
using test::fileOf;
using test::filesAAndB;
using test::kMs;
using test::must;
using test::Story;
using testing::ElementsAre;
using testing::HasSubstr;

/// Requests of one version, 100 ms apart, that each spend `costMs` in `work`.
struct Run {
    std::string version;
    int requests = 50;
    int costMs = 10;
    int profiled = 1000; ///< How many of the first requests the profile covers.
    int backgroundMs = 0;
    int startS = 0;
};

data::Batch batchOf(const Run& run) {
    Story story(run.version);
    story.resource({{"service.name", "shop"}, {"service.version", run.version}});
    const auto startNs = run.startS * kSecondNs;
    std::vector<test::SampleSpec> samples{{"gc", run.backgroundMs * kMs}};
    for (int at = 0; at < run.requests; ++at) {
        const std::uint64_t id = 1 + at + 10'000 * run.startS;
        story.span({.id = id,
                    .name = "GET /",
                    .startNs = startNs + 100 * kMs * at,
                    .durationNs = 90 * kMs,
                    .trace = id,
                    .kind = data::SpanKind::Server});
        if (at < run.profiled)
            samples.push_back({"main;work", (run.costMs + at % 2) * kMs, id, id});
    }
    story.profile(samples, {.startNs = startNs,
                            .durationNs = 100 * kMs * std::min(run.requests, run.profiled) - 1});
    return story.batch();
}

Compared compareRuns(Run base, Run next) {
    base.version = "1";
    next.version = "2";
    next.startS = 100;
    const auto data = test::datasetOf({batchOf(base), batchOf(next)});
    return {data, must(diff(*data, versionSides(must(lastDeploy(*data, {})))))};
}

TEST(Diff, AFunctionIsUnchangedWhenOnlyItsShareGrew) {
    const auto compared = compareFiles({{"a", 1000}, {"b", 1000}}, {{"a", 1000}, {"b", 200}});
    EXPECT_EQ(compared.row("a").cost.change, 0);
    EXPECT_TRUE(compared.row("b").cost.decreased());
    EXPECT_EQ(compared.diff.verdict, Verdict::Decrease);
    EXPECT_FALSE(compared.diff.regressed());
}

TEST(Diff, OneSidedFunctionsAreAddedOrRemoved) {
    const auto compared = compareFiles({{"gone", 50}}, {{"added", 125}}, {.basis = Basis::Total});
    EXPECT_TRUE(compared.row("gone").removed());
    EXPECT_TRUE(compared.row("added").added());
    EXPECT_EQ(compared.row("added").cost.next, 1250 * kMs);
}

TEST(Diff, RecursionCountsOnce) {
    const auto compared = compareFiles({{"main;fib;fib;fib", 10}, {"main;fib", 5}}, {{"main", 1}},
                                       {.basis = Basis::Total});
    EXPECT_EQ(compared.row("fib").cost.base, 150 * kMs);
}

TEST(Diff, SaysWhatASideLacks) {
    const auto data = test::datasetOf({fileOf("a", {{"x", 1}}, 0), fileOf("b", {{"x", 2}}, 0)});
    const auto sides = sourceSides("a", "b");
    EXPECT_EQ(must(diff(*data, sides)).basis, Basis::Total);
    EXPECT_THAT(test::errorOf(diff(*data, filesAAndB({Basis::Second}))), HasSubstr("no duration"));
    EXPECT_THAT(test::errorOf(diff(*data, filesAAndB({Basis::Request}))), HasSubstr("no request"));
    EXPECT_THAT(test::errorOf(diff(*data, sourceSides("a", "c"))), HasSubstr("the new side, c,"));
    EXPECT_THAT(test::errorOf(lastDeploy(*data, {})), HasSubstr("no deploy"));
}

TEST(Diff, LessTrafficDoesNotHideARegression) {
    const auto compared = compareRuns({.requests = 200}, {.requests = 20, .costMs = 30});
    EXPECT_EQ(compared.diff.basis, Basis::Request);
    EXPECT_LT(compared.diff.summary[kNext].total.value, compared.diff.summary[kBase].total.value);
    EXPECT_DOUBLE_EQ(compared.row("work").cost.change, 20 * kMs);
    EXPECT_EQ(compared.diff.cause->operation, "GET /");
}

TEST(Diff, TooFewRequests) {
    const auto compared = compareRuns({}, {.requests = 4, .costMs = 80});
    EXPECT_THAT(describeVerdict(compared.diff), HasSubstr("Too few requests"));
    EXPECT_EQ(compared.cause(), "(none)");
    EXPECT_FALSE(compared.diff.regressed());
}

TEST(Diff, UnlinkedWorkStandsBesideTheRequests) {
    const auto compared = compareRuns({.backgroundMs = 500}, {.backgroundMs = 3000});
    EXPECT_EQ(compared.diff.verdict, Verdict::NoChange);
    EXPECT_EQ(compared.diff.summary[kNext].total.value, 525 * kMs);
    EXPECT_TRUE(compared.diff.unlinked->increased());
}

TEST(Diff, RequestsThatNoProfileCoversAreLeftOut) {
    const auto compared = compareRuns({.requests = 200, .profiled = 40}, {.requests = 40});
    EXPECT_EQ(compared.diff.summary[kBase].requests, 40U);
    EXPECT_EQ(compared.diff.summary[kBase].unprofiledRequests, 160U);
    EXPECT_EQ(compared.diff.verdict, Verdict::NoChange);
}

TEST(Diff, ASideWithNoProfileDidNotCostNothing) {
    const auto compared = compareRuns({.profiled = 0}, {});
    EXPECT_EQ(compared.diff.verdict, Verdict::NoSamples);
    EXPECT_EQ(compared.cause(), "(none)");
    EXPECT_TRUE(compared.diff.latencyNs->tested);
}

TEST(Diff, NeighbouringTimeRangesShareNoRequest) {
    const auto cutNs = test::kEpochNs + 2050 * kMs; // In the middle of the 21st request.
    const auto compared =
        compareBatches({batchOf({"1"})}, {{.toNs = cutNs - 1}, {.fromNs = cutNs}});
    EXPECT_EQ(compared.diff.summary[kBase].requests, 21U);
    EXPECT_EQ(compared.diff.summary[kNext].requests, 29U);
}

TEST(Diff, ARequestsOwnValueOfAKeyIsItsTrait) {
    Story story;
    story.service("shop");
    for (std::uint64_t id = 1; id <= 60; ++id) {
        const bool slow = id % 2 == 0;
        story.span({.id = id,
                    .durationNs = slow ? 900 * kMs : kMs,
                    .trace = id,
                    .attributes = {{"http.route", "/"}}});
        if (slow)
            story.span({.id = 100 + id,
                        .parent = id,
                        .trace = id,
                        .attributes = {{"http.route", "/inner"}, {"query", "scan"}}});
    }
    const auto traits = compareBatches({story.batch()}, bandSides({.maxDurationNs = kMs},
                                                                  {.minDurationNs = 2 * kMs}))
                            .diff.traits;
    ASSERT_EQ(traits.size(), 1U);
    EXPECT_EQ(toText(traits[0].matcher), "query=scan");
}

TEST(Diff, TellsNamesakesApartInBuildsFromDifferentFolders) {
    const auto build = [](const std::string& folder, std::int64_t inUi) {
        test::Story story(folder);
        auto& rows = story.profile({{.value = 10'000 * kMs}, {.value = inUi}}).samples;
        for (std::size_t row = 0; const auto* file : {"/db/util.c", "/ui/util.c"})
            rows.stack[row++] = story.builder().intern(
                data::StackNode{{}, story.builder().frame("init", folder + file)});
        return story.batch();
    };
    const auto data = test::datasetOf({build("/ci", 1000 * kMs), build("/home", 9000 * kMs)});
    const auto result = must(diff(*data, sourceSides("/ci", "/home")));
    EXPECT_EQ(result.functions.size(), 2U);
    ASSERT_TRUE(result.cause);
    EXPECT_EQ(result.cause->function, "init");
    EXPECT_EQ(result.cause->label, "init (ui/util.c)");
}

TEST(Diff, OperationsAreRankedByTheChangeThatIsShown) {
    Story story;
    std::vector<test::SampleSpec> samples;
    for (std::uint64_t id = 1; id <= 80; ++id) {
        const bool isNew = id > 40;
        story.resource({{"service.name", "shop"}, {"service.version", isNew ? "2" : "1"}});
        const auto startNs = static_cast<std::int64_t>(id) * 100 * kMs;
        const auto waitNs = static_cast<std::int64_t>(id % 2) * 30 * kMs + (isNew ? 9 * kMs : kMs);
        story.span({.id = id,
                    .name = "noisy",
                    .startNs = startNs,
                    .durationNs = 50 * kMs + waitNs,
                    .trace = id});
        story.span({.id = 100 + id,
                    .parent = id,
                    .name = "costlier",
                    .startNs = startNs,
                    .durationNs = 50 * kMs - (isNew ? 287 : 0),
                    .trace = id});
        samples.push_back({"work", (isNew ? 40 : 10) * kMs, 100 + id, id});
    }
    story.resource({}).profile(samples);
    const auto operations =
        compareBatches({story.batch()}, versionSides({.from = "1", .to = "2"})).diff.operations;
    ASSERT_EQ(operations.size(), 2U);
    EXPECT_EQ(operations[0].name, "noisy");
    EXPECT_TRUE(operations[1].cost.increased());
}

TEST(Diff, TakesATypeThatBothSidesHaveOrNamesTheirTypes) {
    const auto file = [](const std::string& name, const std::vector<test::ProfileSpec>& types) {
        Story story(name);
        for (const auto& type : types)
            story.profile({{"work", 5000 * kMs}}, type);
        return story.batch();
    };
    const test::ProfileSpec wall{.type = "wall"};
    EXPECT_EQ(compareBatches({file("a", {{}, wall}), file("b", {wall})}, filesAAndB())
                  .diff.type.type.name,
              "wall");
    const auto data = test::datasetOf({file("a", {{}}), file("b", {{"alloc_space", "bytes"}})});
    EXPECT_EQ(test::errorOf(diff(*data, filesAAndB())),
              "the sides share no sample type: the base side has cpu:nanoseconds, and the new side "
              "has alloc_space:bytes");
}

TEST(Diff, CountedSamplesAreComparedWithTimeByTheirPeriod) {
    Story counted("b");
    counted.profile({{"work", 100}}, {.type = "samples", .unit = "count", .periodNs = 50 * kMs});
    const auto compared =
        compareBatches({fileOf("a", {{"work", 500}}, 10), counted.batch()}, filesAAndB());
    EXPECT_EQ(compared.diff.verdict, Verdict::NoChange);
    EXPECT_EQ(compared.diff.summary[kNext].total.value, 5000 * kMs);
}

TEST(Diff, SidesBecomeFlags) {
    const Selection shared{.type = "wall", .where = {{"service.name", {}, "shop"}}};
    const auto sides = narrowed(shared, Sides{{.maxDurationNs = 5 * kMs, .where = {{"v", {}, "1"}}},
                                              {.where = {{"v", {}, "--2"}}}});
    EXPECT_THAT(diffArguments(sides),
                ElementsAre("--type", "wall", "--where", "service.name=shop", "--base-max-duration",
                            "5ms", "--base", "v=1", "--new", "v=--2"));
}

TEST(Diff, IsCancelled) {
    std::stop_source stop;
    stop.request_stop();
    const auto data = test::datasetOf({batchOf({"1"})});
    EXPECT_EQ(diff(*data, {}, {}, stop.get_token()).error().code, Errc::Cancelled);
}

} // namespace
} // namespace spanfire::analysis
