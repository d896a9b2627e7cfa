#include "model/query/asking.h"

#include "model/query/selection/trace_scope.h"
#include "model/query/spans/trace_waterfall.h"

#include <gmock/gmock.h>

#include <random>

namespace spanfire::test {
namespace {

using data::SpanKind;

/// A call from web that api served twice, all under the id 2.
Story retriedCall() {
    Story story;
    story.service("web").span({1, 0, "page", 0, 100 * kMs});
    story.span({2, 1, "call", 10 * kMs, 80 * kMs, 1, SpanKind::Client});
    story.span({5, 2, "connect", 25 * kMs, kMs});
    story.service("api").span({2, 1, "first try", 20 * kMs, 20 * kMs, 1, SpanKind::Server});
    story.span({3, 2, "failed query", 30 * kMs, kMs});
    story.span({2, 1, "second try", 50 * kMs, 30 * kMs, 1, SpanKind::Server});
    story.span({4, 2, "query", 60 * kMs, kMs});
    return story;
}

TEST(SharedSpanIds, AServerHangsUnderItsClientAndChildrenFindTheirOwnSide) {
    auto batch = retriedCall().batch();
    std::mt19937 random(1);
    for (int order = 0; order < 20; ++order) {
        std::ranges::shuffle(batch.spans, random);
        const auto data = datasetOf({batch});
        std::string tree;
        for (const auto span : data->spans().all())
            tree += fmt::format("{} {}, ", data->spans().depth(span),
                                data->dictionary()[data->spans()[span].name]);
        EXPECT_EQ(tree, "0 page, 1 call, 2 first try, 3 failed query, 2 connect, 2 second try, "
                        "3 query, ");
    }
}

TEST(SharedSpanIds, SamplesAndLogsGoToTheSpanOfTheirOwnServiceAndCountOnce) {
    auto story = retriedCall();
    story.service("web").profile({{"send", 1, 2, 1}});
    story.service("api").profile({{"serve", 10, 2}}, {.startNs = 20 * kMs, .durationNs = 20 * kMs});
    auto& log = story.log(70 * kMs, "done");
    log.trace = {0, 1};
    log.span = SpanId{2};
    const auto data = datasetOf({story.batch()});
    std::string rows;
    const auto waterfall = must(query::waterfallOf(*data, {0, 1}, {}));
    for (const auto& row : waterfall.rows) {
        const auto& span = data->spans()[row.span];
        EXPECT_EQ(query::findSpan(data->spans(), query::refOf(span)), row.span);
        if (row.id == SpanId{2})
            rows += fmt::format("{} {} {}, ", data->dictionary()[span.name], row.own.value,
                                row.logs.size());
    }
    EXPECT_EQ(rows, "call 1 0, first try 10 0, second try 0 1, ");
    EXPECT_EQ(totalOf(*data, {"--span", hex(2)}), 11);
    EXPECT_EQ(totalOf(*data, {"--span", hex(2), "--own"}), 11);
}

TEST(MissingStart, ASpanWithOnlyAnEndHasNoDuration) {
    EXPECT_EQ((data::Span{.startNs = 0, .endNs = kEpochNs}).durationNs(), 0);
    EXPECT_EQ((data::Span{.startNs = 1, .endNs = kEpochNs}).durationNs(), 0);
    EXPECT_EQ((data::Span{.startNs = 0, .endNs = 5 * kMs}).durationNs(), 5 * kMs);
}

} // namespace
} // namespace spanfire::test
