#include "model/analysis/compare/compared.h"
#include "model/analysis/compare/diff_text.h"
#include "model/analysis/compare/work_text.h"
#include "model/analysis/dice.h"

#include <gmock/gmock.h>

#include <cstdio>
#include <map>
#include <numeric>

namespace spanfire::analysis {
namespace {

using test::Counts;
using testing::HasSubstr;

struct Recorded {
    Counts counts;
    double seconds = 0;
};

test::Compared compareRecordings(const Recorded& base, const Recorded& next,
                                 const Scaling& scaling = {}) {
    return test::compareBatches({test::fileOf("a", base.counts, base.seconds),
                                 test::fileOf("b", next.counts, next.seconds)},
                                test::filesAAndB(scaling));
}

TEST(DiffByWork, TheCodeThatDidNotChangeIsTheYardstick) {
    const struct {
        std::string name;
        Recorded base, next;
        Verdict verdict;
        std::string changes;
    } cases[] = {
        {"a batch job whose main cost is gone",
         {{{"main;a", 8400}, {"main;b", 1600}}, 100.4},
         {{{"main;a", 400}, {"main;b", 1600}}, 20.3},
         Verdict::Decrease,
         "-a"},
        {"a fixed time, in which the main cost doubles and so looks unchanged",
         {{{"main;a", 8000}, {"main;b", 1000}, {"main;c", 1000}}, 100},
         {{{"main;a", 8888}, {"main;b", 556}, {"main;c", 556}}, 100},
         Verdict::Increase,
         "+a"},
        {"the same with only two functions",
         {{{"main;a", 9000}, {"main;b", 1000}}, 100},
         {{{"main;a", 9474}, {"main;b", 526}}, 100},
         Verdict::Undecided,
         ""},
        {"less traffic and a regression",
         {{{"main;a", 600}, {"main;b", 600}, {"main;c", 600}, {"main;d", 600}}, 60},
         {{{"main;a", 600}, {"main;b", 200}, {"main;c", 200}, {"main;d", 200}}, 60},
         Verdict::Increase,
         "+a"},
        {"a function with many callees is called more often",
         {{{"main;a;x", 300},
           {"main;a;y", 300},
           {"main;a;z", 300},
           {"main;b", 300},
           {"main;c", 300}},
          15.4},
         {{{"main;a;x", 900},
           {"main;a;y", 900},
           {"main;a;z", 900},
           {"main;b", 300},
           {"main;c", 300}},
          33.6},
         Verdict::Increase,
         "+a"},
        {"a longer look at a server",
         {{{"main;a", 300}, {"main;b", 200}}, 10},
         {{{"main;a", 900}, {"main;b", 600}}, 30},
         Verdict::NoChange,
         ""},
        {"more traffic, or slower code",
         {{{"main;a", 300}, {"main;b", 200}}, 30},
         {{{"main;a", 900}, {"main;b", 600}}, 30},
         Verdict::Undecided,
         ""},
        {"a longer run, or one slower function",
         {{{"main;a", 300}}, 3},
         {{{"main;a", 900}}, 9},
         Verdict::Undecided,
         ""},
        {"start-up in a shorter run",
         {{{"main;load", 300}, {"main;a", 3000}, {"main;b", 3000}, {"main;c", 3000}}, 93.5},
         {{{"main;load", 300}, {"main;a", 300}, {"main;b", 300}, {"main;c", 300}}, 12.5},
         Verdict::Undecided,
         ""},
        {"a saving, and a neighbour that had slowed all but one function",
         {{{"main;a", 990},
           {"main;b", 670},
           {"main;c", 640},
           {"main;d", 700},
           {"main;hash", 660},
           {"main;fixed", 1300}},
          49.6},
         {{{"main;a", 720},
           {"main;b", 470},
           {"main;c", 470},
           {"main;d", 430},
           {"main;hash", 725},
           {"main;fixed", 600}},
          34.2},
         Verdict::Undecided,
         ""},
        {"a saving, and time that inlining moved into a library's function",
         {{{"main;a", 2000},
           {"main;b", 2000},
           {"main;c", 2000},
           {"main;print", 600},
           {"main;print;strconv.FormatFloat", 600},
           {"main;fixed", 2000}},
          92},
         {{{"main;a", 2000},
           {"main;b", 2000},
           {"main;c", 2000},
           {"main;print", 500},
           {"main;print;strconv.FormatFloat", 870},
           {"main;fixed", 1000}},
          84},
         Verdict::Decrease,
         "-fixed"},
        {"a compiler's thread in a shorter run",
         {{{"runtime.bgscavenge", 300}, {"main;a", 3000}, {"main;b", 3000}}, 120},
         {{{"runtime.bgscavenge", 300}, {"main;a", 750}, {"main;b", 750}}, 30},
         Verdict::NoChange,
         ""},
        {"page faults that the machine made dearer",
         {{{"main;a", 900}, {"main;a;exc_page_fault_[k];clear_page_[k]", 20}, {"main;b", 900}}, 20},
         {{{"main;a", 900}, {"main;a;exc_page_fault_[k];clear_page_[k]", 130}, {"main;b", 900}},
          21},
         Verdict::NoChange,
         ""},
        {"a function that touches far more memory",
         {{{"main;a", 900}, {"main;b", 900}, {"main;c", 900}}, 27},
         {{{"main;a", 900}, {"main;a;exc_page_fault_[k]", 900}, {"main;b", 900}, {"main;c", 900}},
          36},
         Verdict::Increase,
         "+a"},
        {"a benchmark of one function",
         {{{"testing.(*B).runN;a", 300}}, 3},
         {{{"testing.(*B).runN;a", 300}}, 3},
         Verdict::Undecided,
         ""},
    };
    for (const auto& each : cases) {
        const auto compared = compareRecordings(each.base, each.next);
        EXPECT_EQ(compared.diff.basis, Basis::Work) << each.name;
        EXPECT_EQ(nameOf(compared.diff.verdict), nameOf(each.verdict)) << each.name;
        EXPECT_EQ(compared.changes(), each.changes) << each.name;
    }
}

TEST(DiffByWork, EachReadingOfAnUndecidedDiffHasFlagsThatMakeItTheVerdict) {
    const Recorded base{{{"main;a", 600}, {"main;b", 400}}, 30};
    for (const auto& next : {Recorded{{{"main;a", 1200}, {"main;b", 800}}, 30},
                             Recorded{{{"main;a", 800}, {"main;b", 200}}, 30}}) {
        const auto undecided = compareRecordings(base, next).diff;
        ASSERT_EQ(undecided.work->readings.size(), 2U);
        EXPECT_FALSE(undecided.regressed());
        EXPECT_NE(undecided.work->readings[0].verdict, undecided.work->readings[1].verdict);
        for (const auto& reading : undecided.work->readings)
            EXPECT_EQ(compareRecordings(base, next, scalingFor(reading)).diff.verdict,
                      reading.verdict);
    }
}

TEST(DiffByWork, ASliverOfCommonCodeIsNoYardstick) {
    const auto compared = compareRecordings({{{"main;a", 3000}, {"main;log", 90}}, 30.9},
                                            {{{"main;b", 3000}, {"main;log", 30}}, 30.3});
    EXPECT_EQ(compared.diff.work->scale.ratio, 1);
    EXPECT_THAT(notesOn(compared.diff), testing::Contains(HasSubstr("too few samples in common")));
}

TEST(DiffByWork, ACopyDiffersByNothing) {
    const Recorded run{{{"main;a", 613}, {"main;b", 229}, {"main;c", 41}}, 8.83};
    EXPECT_EQ(compareRecordings(run, run).diff.total.change, 0);
}

TEST(DiffByWork, StatedCountsGiveValuesPerUnit) {
    const Recorded run{{{"main;a", 600}}, 6};
    const auto compared = compareRecordings(run, run, {.base = {1000}, .next = {500}});
    EXPECT_EQ(compared.diff.total.base, 6 * test::kMs);
    EXPECT_EQ(compared.diff.total.next, 12 * test::kMs);
    EXPECT_EQ(compared.cause(), "a");
}

TEST(DiffByWork, ABenchmarksTrialRunsAreNoRegression) {
    const auto compared = compareRecordings({{{"testing.(*B).runN;a", 1000}}, 10},
                                            {{{"testing.(*B).runN;a", 2000}}, 20},
                                            {.base = {10'000, 10}, .next = {10'500, 10.5}});
    EXPECT_EQ(compared.diff.verdict, Verdict::NoChange);
    EXPECT_EQ(compared.diff.work->units[kNext], 20'000);
}

TEST(DiffByWork, FasterCodeLeavesMoreIdleTimeWhichIsNoCost) {
    const auto wall = [](const std::string& name, std::int64_t inA) {
        test::Story story(name);
        story.profile({{"a", inA * test::kMs},
                       {"b", 1000 * test::kMs},
                       {"c", 1000 * test::kMs},
                       {"(idle)", (8000 - inA) * test::kMs}},
                      {.type = "wall", .periodNs = test::kMs});
        return story.batch();
    };
    const auto compared =
        test::compareBatches({wall("a", 7000), wall("b", 1000)}, test::filesAAndB());
    EXPECT_EQ(compared.changes(), "-a");
    EXPECT_THAT(notesOn(compared.diff), testing::Contains(HasSubstr("idle time, 1.00 s")));
}

Recorded withPageFaults(std::int64_t inA, std::int64_t inB, std::int64_t workInC = 900) {
    return {{{"main;a;allocate", 500},
             {"main;a;allocate;exc_page_fault_[k]", inA},
             {"main;b", 800},
             {"main;b;exc_page_fault_[k]", inB},
             {"main;c", workInC},
             {"main;d", 900},
             {"main;e", 900}},
            60};
}

TEST(DiffByWork, PageFaultsThatGrewInAllFunctionsAreLeftOutAndTold) {
    const auto compared = compareRecordings(withPageFaults(70, 50), withPageFaults(700, 550));
    EXPECT_EQ(compared.diff.verdict, Verdict::NoChange);
    EXPECT_THAT(notesOn(compared.diff),
                testing::Contains(HasSubstr("page faults, 1.20 s in the base and 12.5 s")));
}

TEST(DiffByWork, DearerPageFaultsDoNotTurnASavingIntoAnIncrease) {
    const auto compared = compareRecordings(withPageFaults(70, 50, 1800), withPageFaults(700, 550));
    EXPECT_EQ(compared.diff.verdict, Verdict::Decrease);
    EXPECT_EQ(compared.changes(), "-c");
}

TEST(DiffByWork, PageFaultsThatGrewInOneFunctionAloneAreItsIncrease) {
    const auto compared = compareRecordings(withPageFaults(70, 50), withPageFaults(70, 550));
    EXPECT_EQ(compared.diff.verdict, Verdict::Increase);
    EXPECT_EQ(compared.changes(), "+b");
}

TEST(DiffOfWaits, TheNumberOfWaitsDecidesWhetherALongerDelayIsNoise) {
    const auto locks = [](const std::string& name, std::int64_t seconds, std::int64_t waits,
                          std::int64_t oneIn) {
        test::Story story(name);
        auto& profile = story.profile({{"main;a", seconds * kSecondNs}, {"main;b", kSecondNs}},
                                      {.type = "delay", .durationNs = 0, .periodNs = 0});
        profile.types.push_back(
            {story.builder().intern("contentions"), story.builder().intern("count")});
        profile.samples.values.push_back({waits * oneIn, (waits + 1) * oneIn});
        return story.batch();
    };
    const auto changesWith = [&](std::int64_t waits, std::int64_t oneIn) {
        auto sides = test::filesAAndB();
        sides.base.type = sides.next.type = "delay";
        return test::compareBatches({locks("a", 1, waits, oneIn), locks("b", 14, waits, oneIn)},
                                    sides)
            .changes();
    };
    EXPECT_EQ(changesWith(500, 1), "+a");
    EXPECT_EQ(changesWith(2, 1), "");
    EXPECT_EQ(changesWith(2, 1000), "");
}

TEST(DiffInTotal, ARiseThatNoFunctionIsSureToHoldNamesNoCause) {
    const auto compared = test::compareFiles({{"a", 100}, {"b", 100}, {"c", 100}, {"d", 100}},
                                             {{"a", 135}, {"b", 135}, {"c", 135}, {"d", 135}});
    EXPECT_EQ(compared.diff.verdict, Verdict::Increase);
    EXPECT_THAT(describeVerdict(compared.diff), HasSubstr("no one function as the clear cause"));
}

TEST(DiffByShare, ARunTenTimesAsLongIsUnchanged) {
    const auto compared =
        test::compareFiles({{"a", 100}, {"b", 300}}, {{"a", 1000}, {"b", 3000}}, {Basis::Share});
    EXPECT_EQ(compared.diff.verdict, Verdict::NoChange);
    EXPECT_EQ(compared.row("a").cost.next, 0.25);
}

// Programs of 3 to 12 functions, of which one may hold most of the time. One becomes up to ten
// times slower or faster, in runs of fixed work, of fixed time, and of a server under another load.
// Noise may raise an unchanged function beside a saving, as often as the test's level allows.
TEST(DiffByWork, TheEstimateOfWorkInvertsNoVerdictOnRandomPrograms) {
    constexpr int kPairs = 300;
    std::map<std::string, int> outcomes;
    for (int seed = 0; seed < kPairs; ++seed) {
        test::Dice dice(seed);
        std::vector<double> costs(3 + dice.below(10));
        for (auto& cost : costs)
            cost = 50 * dice.factor(1.5);
        const double factor =
            std::pow(10, (0.3 + 0.7 * dice.uniform()) * (dice.chance(0.5) ? 1 : -1));
        const double before = std::reduce(costs.begin(), costs.end());
        const double after = before + (factor - 1) * costs[0];
        const double work[] = {1, before / after, dice.factor(0.6)};
        const auto record = [&](double first, double units, double busySeconds) {
            Recorded run{.seconds = seed % 3 == 2 ? 300 : busySeconds * units};
            for (std::size_t at = 0; at < costs.size(); ++at) {
                const double mean = costs[at] * (at == 0 ? first : 1) * units * dice.factor(0.04);
                std::int64_t count = 0;
                for (int part = 0; part < 50; ++part)
                    count += dice.poisson(mean / 10);
                run.counts.emplace_back("main;f" + std::to_string(at), count);
            }
            return run;
        };
        const auto base = record(1, 1, before / 20);
        const auto next = record(factor, work[seed % 3], after / 20);
        const auto compared = compareRecordings(base, next);
        const auto verdict = compared.diff.verdict;
        const auto opposite = factor > 1 ? Verdict::Decrease : Verdict::Increase;
        const bool right = verdict == (factor > 1 ? Verdict::Increase : Verdict::Decrease);
        ++outcomes[right                 ? "right"
                   : verdict == opposite ? "opposite"
                                         : std::string(nameOf(verdict))];
        if (verdict == opposite) {
            SCOPED_TRACE(testing::PrintToString(std::tuple(seed, base.counts, next.counts)));
            EXPECT_NEAR(compared.diff.work->scale.ratio / work[seed % 3], 1, 0.15);
            EXPECT_THAT(compared.changes(), HasSubstr(factor > 1 ? "+f0" : "-f0"));
        }
    }
    for (const auto& [outcome, count] : outcomes)
        std::printf("%s: %d\n", outcome.c_str(), count);
    EXPECT_GE(outcomes["right"], kPairs * 4 / 5);
    EXPECT_LE(outcomes["opposite"], kPairs * kFamilyAlpha);
}

} // namespace
} // namespace spanfire::analysis
