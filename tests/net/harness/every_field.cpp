#include "net/harness/every_field.h"

#include "model/data/fingerprints.h"
#include "support/story.h"

#include <algorithm>
#include <limits>

namespace spanfire::test {
namespace {

using data::Value;

data::AttributesId everyKindOfValue(Story& story) {
    auto& builder = story.builder();
    const auto list = builder.intern(
        std::vector<data::Attribute>{{.value = Value::ofInt(-1)}, {.value = Value::ofBool(false)}});
    std::vector<data::Attribute> all;
    for (const auto& value :
         {Value::ofString(builder.intern("größe \"quoted\"\n")), Value::ofBool(true),
          Value::ofInt(std::numeric_limits<std::int64_t>::min()), Value::ofDouble(0.1),
          Value::ofDouble(-std::numeric_limits<double>::infinity()),
          Value::ofBytes(builder.intern(std::string_view("\0\xff", 2))), Value::ofArray(list),
          Value::ofMap(story.attributes({{"inner", "text"}}))})
        all.push_back({builder.intern(fmt::format("key{}", all.size())), value});
    return builder.attributes(all);
}

void addMetrics(Story& story, data::AttributesId values) {
    using enum data::MetricKind;
    for (const auto kind : {Gauge, Sum, Histogram, ExponentialHistogram, Summary}) {
        for (int turn = 0; turn < 2; ++turn) {
            auto& point = story.metric(turn, fmt::format("metric{}", raw(kind)), 0);
            point.kind = kind;
            point.description = story.builder().intern("what it is");
            point.unit = story.builder().intern("ms");
            point.metadata = story.attributes({{"origin", "test"}});
            point.attributes = values;
            point.startNs = kEpochNs - kMs;
            point.monotonic = kind == Sum;
            point.value = turn == 0 && kind <= Sum ? Value::ofInt(0) : Value::ofDouble(2.5);
            point.flags = turn;
            if (kind != Gauge && kind != Summary)
                point.temporality = data::Temporality::Delta;
            if (kind != Summary)
                point.exemplars = {{kEpochNs, Value::ofInt(-7), {1, 2}, SpanId{3}, values},
                                   {kEpochNs, Value::ofDouble(0)}};
            if (kind >= Histogram)
                point.count = ~std::uint64_t{0};
            if (kind == Summary)
                point.quantiles = {{0, 0.5}, {0.99, 2}};
            if (kind == Histogram || kind == ExponentialHistogram) {
                point.min = Value::ofDouble(0);
                point.max = turn == 0 ? Value{} : Value::ofDouble(9);
            }
            if (kind == Histogram) {
                point.bounds = {0, 1e300};
                point.bucketCounts = {1, 0, ~std::uint64_t{0} - 1};
            }
            if (kind == ExponentialHistogram) {
                point.scale = -2;
                point.zeroCount = 4;
                point.zeroThreshold = 1e-9;
                point.positive = {3, {1, 0, 2}};
                point.negative = {-3, {4}};
            }
        }
    }
}

} // namespace

data::Batch everyField() {
    Story story;
    auto& builder = story.builder();
    const auto values = everyKindOfValue(story);
    story.service("shop");
    auto& span = story.span({.id = 2,
                             .parent = 1,
                             .kind = data::SpanKind::Consumer,
                             .status = data::StatusCode::Error});
    span.attributes = values;
    span.scope = builder.intern(data::Scope{builder.intern("library"), builder.intern("1.2"),
                                            values, builder.intern("schema"), 1});
    span.statusMessage = builder.intern("failed");
    span.traceState = builder.intern("a=b");
    span.flags = 257;
    span.droppedAttributes = 1;
    span.droppedEvents = 2;
    span.droppedLinks = 3;
    span.events = {{kEpochNs, builder.intern("retry"), values, 4}};
    span.links = {{{5, 6}, SpanId{7}, builder.intern("c=d"), values, 8, 256}};
    story.service("stock").span({.id = 1});

    story.log(0, "plain").body = {};
    auto& log = story.log(1, "");
    log.body = Value::ofMap(values);
    log.observedNs = kEpochNs + 2;
    log.severity = 17;
    log.severityText = builder.intern("ERROR");
    log.attributes = values;
    log.droppedAttributes = 1;
    log.flags = 1;
    log.trace = {0, 1};
    log.span = SpanId{2};
    log.eventName = builder.intern("event");
    addMetrics(story, values);
    return story.batch();
}

std::vector<std::uint64_t> recordHashes(const store::Snapshot& snapshot) {
    const data::Fingerprints fingerprints(snapshot.dictionary);
    std::vector<std::uint64_t> hashes;
    const auto add = [&](const auto& records) {
        for (const auto& record : records)
            hashes.push_back(fingerprints.of(record));
    };
    add(snapshot.spans);
    add(snapshot.logs);
    add(snapshot.metrics);
    std::ranges::sort(hashes);
    return hashes;
}

} // namespace spanfire::test
