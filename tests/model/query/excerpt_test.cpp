#include "model/query/asking.h"
#include "model/query/selection/excerpt.h"

#include <gmock/gmock.h>

#include <random>

namespace spanfire::test {
namespace {

constexpr std::uint64_t kTangledIds = 14;
constexpr std::uint64_t kTangledTraces = 5;

/// So few ids that traces share them, parents go missing or form cycles, and links mislead.
data::Batch tangledService(std::mt19937& random, const std::string& name) {
    const auto anyId = [&] { return random() % (kTangledIds + 1); };
    const auto anyTime = [&] { return static_cast<std::int64_t>(random() % 9000) * kMs; };
    Story story(name);
    story.service(name);
    for (int count = 0; count < 5; ++count)
        story.span({.id = 1 + random() % kTangledIds,
                    .parent = anyId(),
                    .startNs = anyTime(),
                    .trace = 1 + random() % kTangledTraces});
    for (int count = 0; count < 6; ++count) {
        std::vector<SampleSpec> samples(2);
        for (auto& sample : samples)
            sample = {.stack = fmt::format("main;{};f{}", name, random() % 1000),
                      .span = anyId(),
                      .trace = random() % 2 * (1 + random() % kTangledTraces),
                      .localRoot = random() % 2 * anyId()};
        story.profile(samples, {.startNs = anyTime()});
    }
    return story.batch();
}

std::vector<query::Selection> everySpanAndTrace() {
    std::vector<query::Selection> all;
    for (std::uint64_t trace = 0; trace <= kTangledTraces; ++trace)
        for (std::uint64_t span = 0; span <= kTangledIds; ++span)
            for (const bool own : {false, true})
                all.push_back({.span = span ? std::optional(SpanId{span}) : std::nullopt,
                               .trace = trace ? std::optional(TraceId{0, trace}) : std::nullopt,
                               .own = own});
    return all;
}

query::Dataset excerptFor(store::Workspace& workspace, const query::Selection& selection) {
    return query::Dataset(must(
        workspace.excerpt(selection.span.value_or(SpanId{}), selection.trace.value_or(TraceId{}))));
}

TEST(Excerpt, GivesWhatTheWholeWorkspaceGivesHoweverTangledItsIds) {
    int answered = 0;
    for (unsigned seed = 1; seed <= 12; ++seed) {
        std::mt19937 random(seed);
        const auto workspace = must(store::Workspace::temporary());
        storeBatches(workspace, {tangledService(random, "a"), tangledService(random, "b")});
        if (seed % 2 == 0) // Received data is a second segment.
            must(ingest::Ingest(workspace).offer(tangledService(random, "c"), [](const auto&) {}));
        const query::Dataset whole(must(workspace->snapshot()));
        for (const auto& selection : everySpanAndTrace()) {
            SCOPED_TRACE(testing::PrintToString(query::toArguments(selection)));
            const auto part = excerptFor(*workspace, selection);
            const auto got = must(query::selectSamples(part, selection));
            const auto wanted = must(query::selectSamples(whole, selection));
            ASSERT_EQ(foldedOf(part, got.tree), foldedOf(whole, wanted.tree)) << "seed " << seed;
            ASSERT_EQ(got.combination, wanted.combination);
            answered += query::standsForWhole(part, selection, got) ? 1 : 0;
        }
    }
    EXPECT_GT(answered, 500);
}

TEST(Excerpt, LeavesOutOtherTracesAndDeclinesReadings) {
    Story story;
    story.service("shop");
    story.span({.id = 1, .trace = 1});
    story.span({.id = 2, .trace = 2});
    story.profile({{"main;one", 5, 1}});
    story.profile({{"main;two", 7, 2}});
    story.profile({{"main;kept", 9, 1}}, {.type = "inuse_space", .unit = "bytes"});
    const auto workspace = must(store::Workspace::temporary());
    storeBatches(workspace, {story.batch()});

    auto selection = flags({"--span", hex(1)});
    const auto part = excerptFor(*workspace, selection);
    EXPECT_EQ(part.spans().size(), 1U);
    EXPECT_EQ(totalOf(part), 5);
    EXPECT_TRUE(
        query::standsForWhole(part, selection, must(query::selectSamples(part, selection))));
    selection.type = "inuse_space";
    EXPECT_TRUE(query::suitsExcerpt(selection));
    EXPECT_FALSE(
        query::standsForWhole(part, selection, must(query::selectSamples(part, selection))));
    EXPECT_FALSE(query::suitsExcerpt(flags({"--span", hex(1), "--by-time"})));
    EXPECT_FALSE(query::suitsExcerpt(flags({"--where", "service.name=shop"})));
}

} // namespace
} // namespace spanfire::test
