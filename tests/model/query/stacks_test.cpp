#include "model/query/asking.h"

#include <gmock/gmock.h>

#include <random>

namespace spanfire::test {
namespace {

using Folded = std::map<std::string, std::int64_t>;

std::shared_ptr<const query::Dataset> profileOf(const std::vector<SampleSpec>& samples,
                                                const std::string& drop = {},
                                                const std::string& keep = {}) {
    Story story;
    auto& profile = story.profile(samples);
    profile.dropFrames = story.builder().intern(drop);
    profile.keepFrames = story.builder().intern(keep);
    return datasetOf({story.batch()});
}

Folded stacksOf(const query::Dataset& data, const Words& words = {},
                const query::SampleOptions& options = {}) {
    return foldedOf(data, must(query::selectSamples(data, flags(words), options)).tree);
}

TEST(Stacks, RecursionCountsOnceEverywhere) {
    const auto data = profileOf({{"main;fib;fib;fib", 10}, {"main;fib", 5}});
    EXPECT_EQ(functionsOf(*data), (Functions{{"main", {0, 15}}, {"fib", {15, 15}}}));
    const auto tree = must(query::selectSamples(*data, {})).tree;
    const auto fib = *data->frames().find("fib");
    EXPECT_EQ(foldedOf(*data, query::callersOf(tree, fib)), (Folded{{"fib;main", 15}}));
    EXPECT_EQ(foldedOf(*data, query::calleesOf(tree, fib)),
              (Folded{{"fib", 5}, {"fib;fib;fib", 10}}));
    EXPECT_EQ(stacksOf(*data, {}, {.foldRecursion = true}), (Folded{{"main;fib", 15}}));
}

TEST(Stacks, InlinedFunctionsAreFramesThatAddNothing) {
    const auto data = profileOf({{"outer+mid+inner", 7}});
    EXPECT_EQ(stacksOf(*data), (Folded{{"outer;mid;inner", 7}}));
    const auto inverted = must(query::inverted(must(query::selectSamples(*data, {})).tree));
    EXPECT_EQ(foldedOf(*data, inverted), (Folded{{"inner;mid;outer", 7}}));
}

TEST(Stacks, AnEmptyStackCountsTowardsTheTotalOnly) {
    const auto data = profileOf({{"main;a;b;a", 10}, {"main;b+inl", 5}, {"", 3}, {"main;a", -1}});
    EXPECT_EQ(totalOf(*data), 17);
    EXPECT_EQ(functionsOf(*data),
              (Functions{{"main", {0, 14}}, {"a", {9, 9}}, {"b", {0, 15}}, {"inl", {5, 5}}}));
}

TEST(Stacks, FunctionsSummedWithoutATreeAreThoseOfTheTree) {
    const auto fieldsOf = [](const std::vector<query::FunctionRow>& rows) {
        std::vector<std::array<std::int64_t, 5>> all;
        all.reserve(rows.size());
        for (const auto& [frame, self, total] : rows)
            all.push_back({raw(frame), self.value, self.samples, total.value, total.samples});
        return all;
    };
    int treeless = 0;
    for (unsigned seed = 1; seed <= 40; ++seed) {
        std::mt19937 random(seed);
        std::vector<SampleSpec> samples(30);
        for (auto& sample : samples) {
            sample = {"", static_cast<std::int64_t>(random() % 20) - 5};
            for (auto depth = random() % 7; depth > 0; --depth)
                sample.stack += fmt::format("f{}{}", random() % 5,
                                            depth == 1          ? ""
                                            : random() % 3 == 0 ? "+"
                                                                : ";");
        }
        const auto data = profileOf(samples, seed % 4 == 0 ? "f3" : "");
        for (const auto& words : std::vector<Words>{{}, {"--ignore", "f1"}, {"--hide", "f2"}}) {
            const auto rank = seed % 2 == 0 ? query::Rank::BySelf : query::Rank::ByTotal;
            const auto got = must(query::selectSamples(*data, flags(words), {.functions = rank}));
            const auto tree = must(query::selectSamples(*data, flags(words))).tree;
            ASSERT_EQ(fieldsOf(got.functions),
                      fieldsOf(query::functionRows(tree, data->frames(), rank)))
                << seed;
            ASSERT_EQ(got.total(), tree.total[0]);
            treeless += got.tree.size() == 1 ? 1 : 0;
        }
    }
    EXPECT_GE(treeless, 60);
}

TEST(Stacks, DropFramesPrunesAsPprofDoes) {
    EXPECT_EQ(stacksOf(*profileOf({{"main;a;b;a", 10}, {"main;b+inl", 5}}, "b")),
              (Folded{{"main;a", 10}, {"main", 5}}));
    EXPECT_EQ(stacksOf(*profileOf({{"b;b;main;b;c", 1}}, "b")), (Folded{{"b;b;main", 1}}));
    EXPECT_EQ(stacksOf(*profileOf({{"main;a+b+c;d", 1}}, "b")), (Folded{{"main;a", 1}}));
    EXPECT_EQ(stacksOf(*profileOf({{"main;new1;x", 1}, {"main;.new2(int);x", 2}}, "new.", "new1")),
              (Folded{{"main;new1;x", 1}, {"main", 2}}));
    EXPECT_EQ(stacksOf(*profileOf({{"main;A::operator()(int);x", 1}}, "A::operator\\(\\)")),
              (Folded{{"main", 1}}));
}

TEST(Stacks, OneProfilesDropFramesLeaveAnotherAlone) {
    Story story;
    story.profile({{"main;b;c", 1}}).dropFrames = story.builder().intern("b");
    story.profile({{"main;b;c", 2}});
    EXPECT_EQ(stacksOf(*datasetOf({story.batch()})), (Folded{{"main", 1}, {"main;b;c", 2}}));
}

TEST(Stacks, FocusIgnoreAndHide) {
    const auto data = profileOf({{"main;parse;alloc", 1}, {"main;send;alloc", 2}, {"gc", 4}});
    EXPECT_EQ(totalOf(*data, {"--focus", "all"}), 3);
    EXPECT_EQ(totalOf(*data, {"--focus", "all", "--focus", "^send$"}), 2);
    EXPECT_EQ(functionsOf(*data, {"--ignore", "main"}), (Functions{{"gc", {4, 4}}}));
    EXPECT_EQ(stacksOf(*data, {"--hide", "parse|send|gc"}), (Folded{{"main;alloc", 3}, {"", 4}}));
    EXPECT_EQ(stacksOf(*data, {"--focus", "send", "--hide", "send"}), (Folded{{"main;alloc", 2}}));
}

TEST(Stacks, AnExactPatternMatchesItsFunctionOnly) {
    const std::string name = "net/http.(*T).f[a|b]";
    const auto data = profileOf({{name, 1}, {name + "2", 2}, {"b]", 4}});
    EXPECT_EQ(totalOf(*data, {"--focus", query::exactPattern(name)}), 1);
}

TEST(Stacks, AFrameWithNoSymbolIsTheSameWhereverItsLibraryWasLoaded) {
    Story story;
    auto& builder = story.builder();
    auto& rows = story.profile({{"", 1}, {"", 2}}).samples;
    for (const std::uint64_t base : {0U, 1U}) {
        const auto mapping = builder.intern(data::Mapping{
            0x7000U << base, (0x7000U << base) + 0x1000, 0x200, builder.intern("/lib/libz.so")});
        const auto location = builder.intern(data::Location{mapping, (0x7000U << base) + 0x2a});
        rows.stack[base] = builder.stack({&location, 1});
    }
    EXPECT_EQ(stacksOf(*datasetOf({story.batch()})), (Folded{{"libz.so+0x22a", 3}}));
}

TEST(Stacks, DepthCostsNoRecursion) {
    std::string deep = "main";
    for (int depth = 0; depth < 100'000; ++depth)
        deep += depth % 2 == 0 ? ";ping" : ";pong";
    EXPECT_EQ(functionsOf(*profileOf({{deep, 1}}), {"--focus", "pong"}),
              (Functions{{"main", {0, 1}}, {"ping", {0, 1}}, {"pong", {1, 1}}}));
}

TEST(SharedSamples, OneScanServesAllWhoAskForTheSameSelection) {
    Story story;
    story.profile({{"main;a;a", 1}, {"main;b", 2}});
    const auto data = datasetOf({story.batch()});
    const auto& shared = data->sharedSamples();
    std::stop_source stop;
    const auto kept = must(shared.select({}, true, false, {}));
    EXPECT_EQ(kept->samples.size(), 2U);
    EXPECT_EQ(must(shared.select({}, false, false, {})), kept);
    EXPECT_LT(must(shared.select({}, false, true, {}))->tree.size(), kept->tree.size());

    stop.request_stop();
    EXPECT_FALSE(shared.select(flags({"--focus", "b"}), false, false, stop.get_token()));
    EXPECT_EQ(must(shared.select({}, false, false, {})), kept);
    EXPECT_EQ(must(shared.select(flags({"--focus", "b"}), false, false, {}))->total().value, 2);
    EXPECT_EQ(kept.use_count(), 1);
}

} // namespace
} // namespace spanfire::test
