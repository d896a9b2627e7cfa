#include "model/analysis/service_map.h"

#include "model/analysis/explain/findings.h"
#include "model/analysis/span_profile.h"
#include "model/query/samples/samples.h"
#include "model/query/spans/spans.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

namespace spanfire::analysis {
namespace {

using data::SpanKind;
using test::kMs;
using test::must;
using testing::ElementsAre;

/// 20 requests in 10 s. `web` calls `cart` at an address, and the last call never arrives there.
/// Each time `cart` queries a database and calls `stock`, which is silent; `cron` calls it once.
std::shared_ptr<const query::Dataset> shopWithACart() {
    test::Story story;
    for (std::uint64_t trace = 1; trace <= 20; ++trace) {
        const auto start = static_cast<std::int64_t>(trace - 1) * 500 * kMs;
        const auto id = trace * 10;
        const bool arrives = trace < 20;
        const auto status = arrives ? data::StatusCode::Unset : data::StatusCode::Error;
        story.service("web");
        story.span({id, 0, "GET /", start, 500 * kMs, trace, SpanKind::Server});
        story.span({id + 1,
                    id,
                    "GET",
                    start,
                    (100 + std::int64_t(trace)) * kMs,
                    trace,
                    SpanKind::Client,
                    status,
                    {{"server.address", "10.0.0.7"}}});
        if (!arrives)
            continue;
        story.service("cart");
        story.span({id + 2, id + 1, "GET /cart", start, 50 * kMs, trace, SpanKind::Server});
        story.span({id + 3,
                    id + 2,
                    "SELECT",
                    start,
                    10 * kMs,
                    trace,
                    SpanKind::Client,
                    {},
                    {{"db.system", "postgresql"}}});
        story.span({id + 4,
                    id + 2,
                    "GET",
                    start + 10 * kMs,
                    30 * kMs,
                    trace,
                    SpanKind::Client,
                    {},
                    {{"peer.service", "stock"}}});
    }
    story.service("cron").span({900, 0, "tick", 0, 9 * kMs, 90});
    story.service("cart").span({901, 900, "GET /cart", 0, 7 * kMs, 90, SpanKind::Server});
    return test::datasetOf({story.batch()});
}

std::vector<std::string> linesOfMap(const ServiceMap& map) {
    std::vector<std::string> lines;
    lines.reserve(map.nodes.size() + map.calls.size());
    for (const auto& node : map.nodes)
        lines.push_back(fmt::format("{} {}: {}", nameOf(node.kind), node.label(),
                                    describeTraffic(node.traffic, "request")));
    for (const auto& call : map.calls)
        lines.push_back(fmt::format("{} > {}: {}", map.nodes[call.from].name,
                                    map.nodes[call.to].name,
                                    describeTraffic(call.traffic, "call")));
    return lines;
}

TEST(ServiceMap, CountsServicesStoresSilentPeersAndCallsThatNeverArrived) {
    EXPECT_THAT(linesOfMap(must(serviceMap(*shopWithACart(), {}))),
                ElementsAre("service cart: 20 requests (2/s), none failed, p95 50.0 ms",
                            "service cron: 1 request (0.1/s), none failed, p95 9.00 ms",
                            "store postgresql: 19 requests (1.9/s), none failed, p95 10.0 ms",
                            "silent stock: 19 requests (1.9/s), none failed, p95 30.0 ms",
                            "service web: 20 requests (2/s), none failed, p95 500 ms",
                            "cart > postgresql: 19 calls (1.9/s), none failed, p95 10.0 ms",
                            "cart > stock: 19 calls (1.9/s), none failed, p95 30.0 ms",
                            "cron > cart: 1 call (0.1/s), none failed, p95 7.00 ms",
                            "web > cart: 20 calls (2/s), 1 failed (5.0%), p95 119 ms"));
}

TEST(ServiceMap, ACallsMatchersSelectThatCallAlone) {
    const auto data = shopWithACart();
    std::vector<std::size_t> counts;
    for (const auto& call : must(serviceMap(*data, {})).calls)
        counts.push_back(must(query::selectSpans(*data, {.where = call.matchers})).size());
    EXPECT_THAT(counts, ElementsAre(19, 19, 1, 3 * 19));
}

TEST(ServiceMap, OneTraceHasNoRate) {
    EXPECT_THAT(linesOfMap(must(serviceMap(*shopWithACart(), {.trace = TraceId{.low = 90}}))),
                ElementsAre("service cart: 1 request, none failed, p95 7.00 ms",
                            "service cron: 1 request, none failed, p95 9.00 ms",
                            "cron > cart: 1 call, none failed, p95 7.00 ms"));
}

TEST(ServiceMap, TheCalleeIsBlamedBeforeTheServiceAndABlindSpotBlamesNobody) {
    Finding finding;
    finding.service = "web";
    EXPECT_EQ(blameOf({&finding, 1}).service, "web");
    finding.callee = "cart";
    EXPECT_EQ(blameOf({&finding, 1}).service, "cart");
    finding.kind = Finding::Kind::BlindSpot;
    EXPECT_EQ(blameOf({&finding, 1}), Blame{});
}

TEST(ServiceMap, RoundingHidesNeitherAnErrorNorASuccess) {
    EXPECT_EQ(query::errorShareText({.count = 100'000, .errors = 1}), "<0.1%");
    EXPECT_EQ(query::errorShareText({.count = 1000, .errors = 999}), "99%");
    EXPECT_EQ(query::rateText({.perSecond = 0.05}), "0.050/s");
    EXPECT_EQ(query::rateText({.perSecond = 1e-5}), "<0.001/s");
}

/// Each path with its self time in milliseconds and its number of spans.
std::vector<std::string> foldedSpans(const query::Dataset& data,
                                     const query::Selection& selection) {
    const auto made = must(spanProfile(data, selection));
    const auto tree = must(query::selectSamples(*made.data, made.selection)).tree;
    std::vector<std::string> lines;
    for (query::Node node = 1; node < tree.size(); ++node) {
        std::string path;
        for (const auto frame : query::pathTo(tree, node))
            path += std::string(made.data->frames().label(frame)) + ";";
        lines.push_back(
            fmt::format("{} {} {}", path, tree.self[node].value / kMs, tree.self[node].samples));
    }
    return lines;
}

TEST(SpanProfile, MergesSpansByPathWithTheirSelfTime) {
    const auto data = shopWithACart();
    EXPECT_THAT(foldedSpans(*data, {.operation = "GET /cart"}),
                testing::UnorderedElementsAre("cart: GET /cart; 197 20",
                                              "cart: GET /cart;cart: SELECT; 190 19",
                                              "cart: GET /cart;cart: GET; 570 19"));
    EXPECT_THAT(foldedSpans(*data, {.trace = TraceId{.low = 90}}),
                ElementsAre("cron: tick; 2 1", "cron: tick;cart: GET /cart; 7 1"));
    EXPECT_THAT(foldedSpans(*data, {.operation = "none"}), testing::IsEmpty());
}

} // namespace
} // namespace spanfire::analysis
