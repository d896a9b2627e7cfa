#include "model/query/asking.h"

#include <gmock/gmock.h>

#include <random>

namespace spanfire::test {
namespace {

/// Everything that the span tree and the links say, as numbers.
std::vector<std::uint32_t> indexesOf(const query::Dataset& data) {
    std::vector<std::uint32_t> facts;
    const auto& spans = data.spans();
    for (const auto span : spans.all()) {
        facts.insert(facts.end(), {raw(span), raw(spans.parent(span)), raw(spans.requestOf(span)),
                                   spans.depth(span), raw(spans.find(spans[span].id)),
                                   static_cast<std::uint32_t>(spans.subtree(span).size()),
                                   raw(spans.trace(spans[span].trace).front())});
        for (const auto run : data.links().runsOf(span))
            facts.insert(facts.end(), {run.profile, run.link, raw(data.links().resourceOf(run))});
    }
    for (const auto run : data.links().unresolved())
        facts.insert(facts.end(), {run.profile, run.link, raw(data.links().spanOf(run))});
    return facts;
}

/// Traces of two spans, with samples of some that have not arrived. `late` spans belong to any
/// earlier trace, as a new child or as the parent that its first span names.
data::Batch arrivals(std::mt19937& random, std::uint64_t first, std::uint64_t end, int late) {
    const auto startOf = [](std::uint64_t trace) { return static_cast<std::int64_t>(trace) * kMs; };
    const auto idOf = [](std::uint64_t trace) { return trace * 0x9E3779B97F4A7C15; };
    Story story;
    story.service("shop");
    for (auto trace = first; trace < end; ++trace)
        for (const std::uint64_t span : {1, 2})
            story.span({.id = 4 * trace + span,
                        .parent = 4 * trace + span - 1,
                        .startNs = startOf(trace),
                        .trace = idOf(trace)});
    for (int count = 0; count < late; ++count) {
        const auto trace = 1 + random() % (end - 1);
        const bool isRoot = random() % 2 == 0;
        story.span({.id = 4 * trace + (isRoot ? 0 : 3),
                    .parent = isRoot ? 0 : 4 * trace + 1,
                    .startNs = isRoot ? 0 : startOf(trace),
                    .trace = idOf(trace)});
    }
    std::vector<SampleSpec> samples(50);
    for (auto& sample : samples) {
        const auto trace = 1 + random() % (end + 2000);
        sample = {.stack = "main", .span = 4 * trace + random() % 4, .localRoot = 4 * trace + 1};
    }
    if (random() % 2 == 0)
        story.resource({});
    story.profile(samples, {.startNs = startOf(first)});
    return story.batch();
}

TEST(Refresh, ExtendedIndexesAreThoseOfAFreshRead) {
    std::mt19937 random(1);
    const auto workspace = must(store::Workspace::temporary());
    std::unique_ptr<query::Dataset> earlier;
    std::uint64_t first = 1;
    const std::pair<std::uint64_t, int> rounds[] = {{query::SpanTree::kStretchTraces + 100, 0},
                                                    {500, 0},
                                                    {query::SpanTree::kStretchTraces, 0},
                                                    {100, 1},
                                                    {0, 0},
                                                    {300, 20},
                                                    {300, 0}};
    for (const auto& [traces, late] : rounds) {
        storeBatches(workspace, {arrivals(random, first, first + traces, late)});
        first += traces;
        const auto snapshot = must(workspace->snapshot());
        ASSERT_TRUE(!earlier || snapshot->lineage == earlier->snapshot().lineage);
        auto extended = std::make_unique<query::Dataset>(snapshot);
        extended->warm(earlier.get());
        ASSERT_TRUE(indexesOf(*extended) == indexesOf(query::Dataset(snapshot))) << first;
        earlier = std::move(extended);
    }
}

} // namespace
} // namespace spanfire::test
