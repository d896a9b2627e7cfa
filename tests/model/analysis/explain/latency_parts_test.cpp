#include "model/analysis/dice.h"
#include "model/analysis/explain/measure/folding.h"
#include "model/analysis/explain/measure/latency_parts.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <map>

namespace spanfire::analysis::diagnosis {
namespace {

using data::SpanKind;
using test::kMs;

/// Holds the data that its parts refer to.
struct SplitStory {
    explicit SplitStory(const test::Story& story)
        : data(test::datasetOf({story.batch()})),
          latency(test::must(splitLatency(test::must(scopeOf(*data, {}, {}, {}))))) {}

    /// The milliseconds on the first request's critical path, by operation and peer.
    std::map<std::string, double> criticalMs() const {
        std::map<std::string, double> byName;
        for (const auto& time : latency.timesOf(latency.requests.at(0))) {
            const auto& part = latency.parts[time.part];
            byName[part.operation + (part.isCall() ? ">" + latency.peerOf(time.part).name : "")] +=
                std::round(time.criticalNs / kMs);
        }
        return byName;
    }

    std::shared_ptr<const query::Dataset> data;
    LatencyParts latency;
};

TEST(LatencyParts, TellCallsOfOneNameApartByTheirPeer) {
    test::Story story;
    story.service("shop").span({1, 0, "GET /cart", 0, 100 * kMs, 1, SpanKind::Server});
    story.span(
        {2, 1, "GET", 10 * kMs, 20 * kMs, 1, SpanKind::Client, {}, {{"peer.service", "tax"}}});
    story.span({3, 1, "GET", 40 * kMs, 40 * kMs, 1, SpanKind::Client});
    story.span({4, 1, "render", 90 * kMs, 10 * kMs});
    // Its clock is a minute ahead.
    story.service("pricing").span(
        {5, 3, "GET /quote", 60'000 * kMs, 34 * kMs, 1, SpanKind::Server});
    const SplitStory split(story);
    EXPECT_EQ(split.criticalMs(),
              (std::map<std::string, double>{
                  {"GET /cart", 30}, {"GET>tax", 20}, {"GET>pricing", 40}, {"render", 10}}));
    ASSERT_EQ(split.latency.hops.size(), 1U);
    EXPECT_NEAR(split.latency.hops[0].crossings.at(0).timeNs, 6 * kMs, 1);
}

TEST(LatencyParts, AddUpToTheLatencyHoweverSpansOverlap) {
    test::Dice dice(1);
    test::Story story;
    story.service("shop");
    for (std::uint64_t trace = 1, id = 0; trace <= 300; ++trace) {
        const auto root = ++id;
        story.span(
            {root, 0, "GET /", 20 * kMs, (1 + dice.below(100)) * kMs, trace, SpanKind::Server});
        for (auto left = dice.below(12); left > 0; --left, ++id)
            story.span({id + 1, root + dice.below(id + 1 - root), fmt::format("step{}", left % 3),
                        dice.below(130) * kMs, dice.below(60) * kMs, trace,
                        dice.chance(0.5) ? SpanKind::Client : SpanKind::Internal});
    }
    const SplitStory split(story);
    ASSERT_EQ(split.latency.requests.size(), 300U);
    for (const auto& request : split.latency.requests) {
        double sumNs = 0;
        for (const auto& time : split.latency.timesOf(request)) {
            EXPECT_GE(time.criticalNs, 0);
            sumNs += time.criticalNs;
        }
        EXPECT_NEAR(sumNs, request.durationNs, 100);
    }
}

TEST(Folding, TakesOutIdsAndLiterals) {
    EXPECT_EQ(foldIds("GET /v2/users/42/orders/123e4567-e89b-12d3-a456-426614174000"),
              "GET /v2/users/{id}/orders/{id}");
    EXPECT_EQ(
        foldStatement("SELECT * /* traceparent='00-1' */ FROM t2\n WHERE id IN (1, 'b''c', $3)"),
        "SELECT * FROM t2 WHERE id IN (?)");
    EXPECT_EQ(foldStatement("HGET presence user:17"), "");
    EXPECT_EQ(splitUrl("https://ann:secret@pay.example:8443/charge?card=1").host,
              "pay.example:8443");
}

} // namespace
} // namespace spanfire::analysis::diagnosis
