#include "model/analysis/compare/cause.h"
#include "model/analysis/dice.h"
#include "support/results.h"

#include <gmock/gmock.h>

#include <map>
#include <set>

namespace spanfire::analysis {
namespace {

Change compareLists(const PerSide<std::vector<double>>& values, std::size_t tests = 1) {
    const Mix mix({std::vector<std::uint32_t>(values[kBase].size()),
                   std::vector<std::uint32_t>(values[kNext].size())});
    const auto measure = [&](std::size_t side, std::uint32_t request, Tally& tally) {
        if (values[side][request] != 0)
            tally.add(0, values[side][request]);
    };
    return test::must(compareMeans(mix, 1, measure, kFamilyAlpha / static_cast<double>(tests)))[0];
}

TEST(Significance, CriticalValuesAreThoseOfTheTables) {
    EXPECT_NEAR(Level(0.05, 1).critical(10), 2.228, 0.001);
    EXPECT_NEAR(Level(0.01, 1).critical(18.9), 2.878, 0.001);
    EXPECT_NEAR(Level(0.01, 10).critical(INFINITY), 3.291, 0.001);
}

TEST(Significance, FishersTestAgreesWithCountingTheTables) {
    // Of the 70 ways to pick 4 cups of 8, one is all right and 16 have one wrong.
    EXPECT_NEAR(std::exp(logFisher({4, 4}, {0, 4})), 2.0 / 70, 1e-9);
    EXPECT_NEAR(std::exp(logFisher({1, 4}, {3, 4})), 2.0 * 17 / 70, 1e-9);
    EXPECT_EQ(logFisher({5, 10}, {5, 10}), 0);
    EXPECT_EQ(logFisher({0, 0}, {5, 10}), 0);
    EXPECT_LT(logFisher({100'000, 100'000}, {0, 100'000}), -100'000);
}

TEST(Significance, TheIntervalIsThatOfTheTextbook) {
    // Each side has variance 55/6, so the error is the root of 11/6, on 18 degrees of freedom.
    const auto change =
        compareLists({{{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {6, 7, 8, 9, 10, 11, 12, 13, 14, 15}}});
    EXPECT_DOUBLE_EQ(change.change, 5);
    EXPECT_NEAR(change.margin, 2.878 * std::sqrt(11.0 / 6), 0.12);
    EXPECT_TRUE(change.increased());
}

TEST(Significance, AFewRequestsAreNotTested) {
    const auto change = compareLists({{{1, 1, 1}, {900, 900, 900}}});
    EXPECT_EQ(change.next, 900);
    EXPECT_FALSE(change.significant());
}

TEST(Significance, ARareFunctionMayMissTheSmallerSideByChance) {
    std::vector<double> many(600);
    std::fill_n(many.begin(), 25, 1);
    EXPECT_FALSE(compareLists({many, std::vector<double>(100)}, 1000).significant());
}

TEST(Significance, TheFloorAllowsForNoiseButNotMuch) {
    const Change nearly{.change = 1.9, .error = 0.2, .margin = 1, .tested = true};
    const Change surely{.change = 1.9, .error = 0.01, .margin = 0.05, .tested = true};
    EXPECT_TRUE(nearly.matters(2));
    EXPECT_FALSE(surely.matters(2));
    EXPECT_FALSE((Change{.change = 1.3, .error = 0.3, .margin = 1.2, .tested = true}).matters(2));
}

TEST(Significance, TheWalkOverARequestEqualsCountingEachStack) {
    test::Dice dice(7);
    query::CallTreeBuilder builder;
    for (int added = 0; added < 300; ++added) // Few names, so that most stacks recur.
        builder.child(dice.below(builder.tree().size()), query::FrameId{1 + dice.below(12)});
    const auto& tree = builder.tree();
    PerSide<RequestSamples> sides;
    PerSide<std::vector<std::uint32_t>> kinds;
    std::map<query::FrameId, PerSide<std::vector<double>>> plain;
    for (const auto side : kBothSides)
        for (int request = 0; request < 40; ++request) {
            for (auto left = dice.below(9); left > 0; --left) {
                const auto& sample = sides[side].samples.emplace_back(
                    StackSample{dice.below(tree.size()), {1 + dice.below(50), 1}});
                const auto path = query::pathTo(tree, sample.node);
                for (const auto frame : std::set(path.begin(), path.end())) {
                    plain[frame][kBase].resize(40);
                    plain[frame][kNext].resize(40);
                    plain[frame][side][request] += static_cast<double>(sample.cost.value);
                }
            }
            sides[side].bounds.push_back(sides[side].samples.size());
            kinds[side].push_back(0);
        }
    const auto diff = test::must(diffRequests(tree, sides, Mix(kinds), kFamilyAlpha));
    ASSERT_EQ(plain.size(), 12U);
    for (const auto& [frame, values] : plain) {
        const auto expected = compareLists(values);
        EXPECT_DOUBLE_EQ(diff.of(frame).next, expected.next);
        EXPECT_DOUBLE_EQ(diff.of(frame).error, expected.error);
    }
}

} // namespace
} // namespace spanfire::analysis
