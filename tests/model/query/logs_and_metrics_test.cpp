#include "model/query/asking.h"
#include "model/query/logs/logs.h"
#include "model/query/metrics/metrics.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using data::MetricKind;
using data::Temporality;
using testing::DoubleNear;
using testing::Pointwise;

TEST(Logs, FollowTheSelectionAsSamplesDo) {
    Story story;
    story.service("shop").span({1, 0, "request", 0, 100 * kMs, 1, {}, {}, {{"promo", "true"}}});
    story.span({2, 1, "step"});
    const auto add = [&](std::int64_t timeMs, const char* body, std::uint64_t span) -> auto& {
        auto& log = story.log(timeMs * kMs, body);
        log.trace = {0, span == 0 ? 0U : 1U};
        log.span = SpanId{span};
        return log;
    };
    add(30, "Slow step", 2).severityText = story.builder().intern("Warning");
    add(10, "accepted", 1).attributes = story.attributes({{"user", "Ada"}});
    add(40, "of a lost span", 9).severity = 17;
    add(20, "tick", 0);
    const auto data = datasetOf({story.batch()});
    const auto bodies = [&](const Words& words, const query::LogSearch& search = {}) {
        Words found;
        for (const auto at : must(query::selectLogs(*data, flags(words), search)))
            found.push_back(query::logBody(data->dictionary(), data->snapshot().logs[at]));
        return found;
    };
    EXPECT_EQ(bodies({}), (Words{"accepted", "tick", "Slow step", "of a lost span"}));
    EXPECT_EQ(bodies({"--trace", hex(1)}), (Words{"accepted", "Slow step", "of a lost span"}));
    EXPECT_EQ(bodies({"--span", hex(1), "--own"}), (Words{"accepted"}));
    EXPECT_EQ(bodies({"--where", "promo=true"}), (Words{"accepted", "Slow step"}));
    EXPECT_EQ(bodies({"--span", hex(2), "--by-time"}).size(), 4U);
    EXPECT_EQ(bodies({}, {"ADA"}), (Words{"accepted"}));
    EXPECT_EQ(bodies({}, {"", query::kWarnSeverity}), (Words{"Slow step", "of a lost span"}));
    EXPECT_EQ(query::severityName(data->dictionary(), data->snapshot().logs[2]), "ERROR");
}

/// A point every ten seconds, each changed by `shape` after it is made.
template <class Shape>
query::Chart chartOf(const std::vector<double>& values, const Shape& shape) {
    Story story;
    story.service("shop");
    for (std::size_t at = 0; at < values.size(); ++at) {
        auto& point =
            story.metric(static_cast<std::int64_t>(at + 1) * 10 * kSecondNs, "m", values[at]);
        point.startNs = kEpochNs;
        point.temporality = Temporality::Cumulative;
        shape(point, at);
    }
    return must(query::metricChart(*datasetOf({story.batch()}), {}, "m"));
}

std::vector<double> valuesOf(const query::ChartLine& line) {
    std::vector<double> values;
    values.reserve(line.points.size());
    for (const auto& point : line.points)
        values.push_back(point.value);
    return values;
}

TEST(Metrics, CountersBecomeRatesAndGaugesStay) {
    const auto sum = [](bool monotonic, Temporality temporality) {
        const auto chart = chartOf({10, 50, 20}, [&](data::MetricPoint& point, std::size_t) {
            point.kind = MetricKind::Sum;
            point.monotonic = monotonic;
            point.temporality = temporality;
        });
        return valuesOf(chart.lines.at(0));
    };
    // The fall from 50 to 20 is a restart.
    EXPECT_THAT(sum(true, Temporality::Cumulative), Pointwise(DoubleNear(1e-9), {1.0, 4.0, 2.0}));
    EXPECT_THAT(sum(true, Temporality::Delta), Pointwise(DoubleNear(1e-9), {1.0, 5.0, 2.0}));
    EXPECT_THAT(sum(false, Temporality::Cumulative), testing::ElementsAre(10, 50, 20));
}

TEST(Metrics, HistogramQuantilesAreThoseOfEachInterval) {
    const auto chart = chartOf({0, 0, 0}, [](data::MetricPoint& point, std::size_t at) {
        point.kind = MetricKind::Histogram;
        point.bounds = {10, 20};
        point.bucketCounts = {100, at > 0 ? 100U : 0U, at > 0 ? at - 1 : 0};
        point.count = 100 + 100 * at;
        point.exemplars = {{kEpochNs + 1, data::Value::ofDouble(7), {0, 1}, SpanId{2}}};
    });
    ASSERT_EQ(chart.lines.size(), 3U);
    EXPECT_EQ(chart.lines[1].label, "shop p95");
    EXPECT_THAT(valuesOf(chart.lines[0]), Pointwise(DoubleNear(1e-6), {5.0, 15.0, 20.0}));
    EXPECT_THAT(valuesOf(chart.lines[1]), Pointwise(DoubleNear(1e-6), {9.5, 19.5, 20.0}));
    ASSERT_EQ(chart.exemplars.size(), 1U);
    EXPECT_EQ(chart.exemplars[0].span, SpanId{2});
}

TEST(Metrics, AnExponentialHistogramMayLoseResolutionBetweenReadings) {
    const auto chart = chartOf({0, 0}, [](data::MetricPoint& point, std::size_t at) {
        point.kind = MetricKind::ExponentialHistogram;
        point.scale = at == 0 ? 0 : -1; // (1, 2] and (2, 4]; then (1, 4] and (4, 16].
        point.positive = {0, at == 0 ? std::vector<std::uint64_t>{5, 5}
                                     : std::vector<std::uint64_t>{10, 8}};
        point.count = at == 0 ? 10 : 18;
    });
    EXPECT_THAT(valuesOf(chart.lines.at(0)), Pointwise(DoubleNear(1e-6), {2.0, 10.0}));
}

TEST(Metrics, SeriesAreLabelledByWhatSetsThemApart) {
    Story story;
    story.service("shop");
    story.metric(0, "memory", 1).attributes = story.attributes({{"pool", "small"}, {"os", "x"}});
    story.metric(0, "memory", 9).attributes = story.attributes({{"pool", "large"}, {"os", "x"}});
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(must(query::metricChart(*data, {}, "memory")).lines.at(0).label, "shop pool=large");
    EXPECT_EQ(
        must(query::metricChart(*data, flags({"--where", "pool=small"}), "memory")).lines.size(),
        1U);
    EXPECT_EQ(query::metricCatalog(*data).at(0).points, 2);
}

} // namespace
} // namespace spanfire::test
