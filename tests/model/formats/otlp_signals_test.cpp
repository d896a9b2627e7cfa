#include "support/loaded.h"
#include "support/wire.h"

#include "model/data/attributes.h"
#include "model/formats/compression.h"
#include "model/formats/otlp/request.h"
#include "support/results.h"

#include <gmock/gmock.h>
#include <otlp_logs.pb.h>
#include <otlp_metrics.pb.h>
#include <otlp_traces.pb.h>

namespace spanfire::test {
namespace {

using formats::Compression;
using formats::otlp::Encoding;
using formats::otlp::Signal;
using testing::ElementsAre;
using testing::HasSubstr;

Wire typedValue(std::string_view key, const Wire& value) {
    return Wire().text({1, "key"}, key).message({2, "value"}, value);
}

/// Also proves that proto/ agrees with the numbers that the test states.
template <class Generated>
std::vector<std::string> everyEncodingOf(const Wire& request) {
    Generated message;
    EXPECT_TRUE(message.ParseFromString(request.binary()));
    return {request.binary(), request.json(), message.SerializeAsString()};
}

TEST(OtlpTraces, KeepEverythingASpanSays) {
    const auto items = Wire().messages(
        {1, "values[]"}, {Wire().flag({2, "boolValue"}), Wire().real({4, "doubleValue"}, 1.5), {}});
    const auto map =
        Wire().message({1, "values[]"}, typedValue("in", Wire().message({5, "arrayValue"}, items)));
    auto span = otlpSpan("pay", "ffffffffffffff85");
    span.id({4, "parentSpanId"}, "00000000000000a1")
        .varint({6, "kind"}, 3)
        .text({3, "traceState"}, "a=b");
    span.messages({9, "attributes[]"},
                  {typedValue("z", Wire().varint({3, "intValue"}, -9007199254740993)),
                   typedValue("map", Wire().message({6, "kvlistValue"}, map))});
    span.message({11, "events[]"}, Wire()
                                       .fixed({1, "timeUnixNano"}, 5)
                                       .text({2, "name"}, "retry")
                                       .message({3, "attributes[]"}, keyValue("n", "2")));
    span.message({13, "links[]"},
                 Wire().id({1, "traceId"}, kTraceHex).id({2, "spanId"}, "00000000000000b2"));
    span.message({15, "status"}, Wire().text({2, "message"}, "declined").varint({3, "code"}, 2));
    span.varint({12, "droppedEventsCount"}, 4).text({17, "type"}, "rpc");
    const auto scope = Wire().text({1, "name"}, "grpc").text({2, "version"}, "1.2");
    for (const auto& bytes :
         everyEncodingOf<wire::otlp::TracesData>(otlpRequest("Spans", "spans[]", {span}, scope))) {
        const auto loaded = load(bytes);
        const auto& got = loaded.batch().spans.at(0);
        EXPECT_EQ(
            std::tuple(toHex(got.trace), toHex(got.id), got.parent, got.startNs, got.durationNs()),
            std::tuple(kTraceHex, "ffffffffffffff85", SpanId{0xa1}, kTodayNs + 1, 1000));
        EXPECT_EQ(
            std::tuple(got.kind, got.status, loaded.text(got.statusMessage),
                       loaded.text(got.traceState), got.droppedEvents),
            std::tuple(data::SpanKind::Client, data::StatusCode::Error, "declined", "a=b", 4U));
        EXPECT_EQ(loaded.describe(got.attributes),
                  R"(map={"in":[true,1.5,null]}, otel.span.type=rpc, z=-9007199254740993)");
        EXPECT_EQ(loaded.text(got.events.at(0).name), "retry");
        EXPECT_EQ(loaded.describe(got.events.at(0).attributes), "n=2");
        EXPECT_EQ(got.links.at(0).span, SpanId{0xb2});
        EXPECT_EQ(loaded.text(loaded.batch().dictionary[got.scope].version), "1.2");
        EXPECT_EQ(loaded.batch().original, "");
    }
}

TEST(OtlpTraces, ResourcesKeepTheirEntityRefs) {
    const auto ref = Wire().text({2, "type"}, "service").text({3, "idKeys[]"}, "service.name");
    const auto scopes = Wire().message({2, "spans[]"}, otlpSpan("a", "00000000000000a1"));
    const auto resource = Wire()
                              .message({2, "scopeSpans[]"}, scopes)
                              .message({1, "resource"}, Wire().message({3, "entityRefs[]"}, ref))
                              .text({3, "schemaUrl"}, "schema");
    for (const auto& bytes : Wire().message({1, "resourceSpans[]"}, resource).both()) {
        const auto loaded = load(bytes);
        const auto& dictionary = loaded.batch().dictionary;
        const auto& got = dictionary[loaded.batch().spans.at(0).resource];
        ASSERT_EQ(dictionary[got.entityRefs].size(), 1U);
        EXPECT_EQ(loaded.text(dictionary[got.entityRefs][0].type), "service");
        EXPECT_EQ(loaded.describe(dictionary[got.entityRefs][0].idKeys), "service.name=");
        EXPECT_EQ(loaded.text(got.schemaUrl), "schema");
    }
}

TEST(OtlpTraces, EveryWayOfWritingJsonReadsAlike) {
    const auto wrap = [](std::string_view span) {
        return fmt::format(R"({{"resourceSpans":[{{"scopeSpans":[{{"spans":[{{{}}}]}}]}}]}})",
                           span);
    };
    const std::string end = R"("endTimeUnixNano":"1790000000000000002",)";
    const std::string plain =
        end +
        R"("traceId":"5b8efff798038103d269b633813fc60c","spanId":"eee19b7ec3c1b174","kind":2,)"
        R"("startTimeUnixNano":"1790000000000000001")";
    const auto expected = load(wrap(plain)).batch().spans;
    ASSERT_EQ(expected.at(0).startNs, kTodayNs + 1);
    const std::string snakeCase =
        R"({"resource_spans":[{"scope_spans":[{"spans":[{"kind":2,"span_id":"eee19b7ec3c1b174",)"
        R"("trace_id":"5b8efff798038103d269b633813fc60c","end_time_unix_nano":1790000000000000002,)"
        R"("start_time_unix_nano":"1790000000000000001"}]}]}]})";
    const std::string cases[] = {
        wrap(end + R"("traceId":"5B8EFFF798038103D269B633813FC60C","spanId":"EEE19B7EC3C1B174",)"
                   R"("kind":"2","startTimeUnixNano":1790000000000000001)"),
        wrap(end +
             R"("traceId":"W47/95gDgQPSabYzgT/GDA==","spanId":"7uGbfsPBsXQ=","parentSpanId":"",)"
             R"("kind":"SPAN_KIND_SERVER","startTimeUnixNano":"1790000000000000001")"),
        wrap(plain + R"(,"status":null,"events":[],"news":{"a":[1]})"),
        snakeCase,
        R"({"batches":[{"instrumentationLibrarySpans":[{"spans":[{)" + plain + "}]}]}]}",
        R"({"trace":)" + wrap(plain) + "}",
        R"({"result":)" + wrap(plain) + "}",
        "[" + wrap(plain) + "]",
    };
    for (const auto& text : cases)
        EXPECT_EQ(load(text).batch().spans, expected) << text;
}

TEST(OtlpTraces, AnInvalidSpanIsRejectedAlone) {
    const auto request = otlpRequest("Spans", "spans[]",
                                     {otlpSpan("zero", "0000000000000000"), otlpSpan("short", "a1"),
                                      otlpSpan("good", "00000000000000a1")});
    for (const auto& bytes : request.both()) {
        const auto loaded = must(tryLoad(bytes));
        EXPECT_THAT(loaded.spanNames(), ElementsAre("good"));
        EXPECT_EQ(loaded.batch().rejected, 2);
        EXPECT_THAT(loaded.warnings,
                    ElementsAre(HasSubstr("span 1: its span id"), HasSubstr("span 2")));
    }
    EXPECT_THAT(refusalOf(traceRequest("only", "a1").json()), HasSubstr("span 1: its span id"));
}

TEST(OtlpRequests, EmptyOnesAreFineAndWrongOnesSayWhy) {
    for (const auto signal : {Signal::Traces, Signal::Profiles, Signal::Logs, Signal::Metrics}) {
        EXPECT_TRUE(decodeRequest(signal, Encoding::Protobuf, ""));
        EXPECT_TRUE(decodeRequest(signal, Encoding::Json, "{}"));
        EXPECT_FALSE(decodeRequest(signal, Encoding::Protobuf, "\x0a\x7f"));
        EXPECT_FALSE(decodeRequest(signal, Encoding::Json, "[]"));
    }
    const auto traces = traceRequest("a");
    EXPECT_EQ(errorOf(decodeRequest(Signal::Logs, Encoding::Json, traces.json())),
              "expected logs, found traces");
    EXPECT_THAT(errorOf(decodeRequest(Signal::Logs, Encoding::Protobuf, traces.binary())),
                HasSubstr("log record 1: protobuf field 1 should be a number"));
    EXPECT_THAT(errorOf(decodeRequest(Signal::Traces, Encoding::Json, R"({"resourceSpans":[7]})")),
                HasSubstr("resourceSpans: expected an object, found a number"));
}

TEST(OtlpLogs, KeepEverythingARecordSays) {
    const auto record = Wire()
                            .varint({2, "severityNumber"}, 17)
                            .text({3, "severityText"}, "ERROR")
                            .message({5, "body"}, Wire().text({1, "stringValue"}, "declined"))
                            .message({6, "attributes[]"}, keyValue("card", "visa"))
                            .id({9, "traceId"}, kTraceHex)
                            .id({10, "spanId"}, "00000000000000a1")
                            .fixed({11, "observedTimeUnixNano"}, kTodayNs)
                            .text({12, "eventName"}, "pay");
    for (const auto& bytes :
         everyEncodingOf<wire::otlp::LogsData>(otlpRequest("Logs", "logRecords[]", {record}))) {
        const auto loaded = load(bytes);
        const auto& log = loaded.batch().logs.at(0);
        EXPECT_EQ(std::tuple(log.bestTimeNs(), log.severity, loaded.text(log.severityText),
                             loaded.text(log.body.text), loaded.describe(log.attributes),
                             toHex(log.trace), log.span, loaded.text(log.eventName)),
                  std::tuple(kTodayNs, 17, "ERROR", "declined", "card=visa", kTraceHex,
                             SpanId{0xa1}, "pay"));
    }
    const auto named = Wire().text({2, "severityNumber"}, "SEVERITY_NUMBER_WARN3");
    EXPECT_EQ(load(otlpRequest("Logs", "logRecords[]", {named}).json()).batch().logs.at(0).severity,
              15);
}

TEST(OtlpLogs, MayCarryAPprofFile) {
    // gzip, in base64, of a profile without types: a sample of "main" whose only label is span_id.
    const std::string body = "H4sIAAAAAAACAxPi5GJklGLhYBJgVmLjYFRi4mDUYuFgFGA0YjBiyU3MzDNiLy5IzIvPT"
                             "DESMEABiYYAu2hf0zwAAAA=";
    const auto record = [](std::string_view text) {
        return Wire()
            .fixed({1, "timeUnixNano"}, kTodayNs)
            .message({5, "body"}, Wire().text({1, "stringValue"}, text))
            .message({6, "attributes[]"}, keyValue("profiling.data.format", "pprof-gzip-base64"));
    };
    for (const auto& bytes :
         otlpRequest("Logs", "logRecords[]", {record("AAAA"), record(body)}).both()) {
        const auto loaded = must(tryLoad(bytes));
        EXPECT_EQ(loaded.stacks("samples:count"), (Stacks{{"main", 1}}));
        EXPECT_EQ(loaded.bySpan(), (Stacks{{"00000000000000a1", 1}}));
        EXPECT_EQ(serviceName(loaded.batch().dictionary, loaded.profile().resource), "shop");
        EXPECT_EQ(loaded.profile().timeNs, kTodayNs);
        EXPECT_TRUE(loaded.batch().logs.empty());
        EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("log record 1: the pprof file")));
    }
}

TEST(OtlpLogs, SplunksPythonProfilesStartWithAKeyAndDropLeadingZeros) {
    const auto sample = Wire()
                            .packed(1, {1})
                            .message(3, Wire().varint(3, kTodayNs / 1'000'000))
                            .message(3, Wire().varint(1, 1).varint(2, 4))
                            .message(3, Wire().varint(1, 2).varint(2, 5));
    const auto profile = Wire()
                             .message(2, sample)
                             .message(4, Wire().varint(1, 1).message(4, Wire().varint(1, 1)))
                             .message(5, Wire().varint(1, 1).varint(2, 3))
                             .texts(6, {"source.event.time", "trace_id", "span_id", "main",
                                        std::string(31, 'b'), "a00000000000001"});
    const auto record = Wire()
                            .message(5, Wire().text(7, profile.binary()))
                            .message(6, keyValue("profiling.data.format", "pprof-gzip-base64"));
    const auto bytes = otlpRequest("Logs", "logRecords[]", {record}).binary();
    const Loaded loaded{{must(formats::otlp::decodeRequest(
        formats::otlp::Signal::Logs, formats::otlp::Encoding::Protobuf, bytes))}};
    const auto& samples = loaded.profile().samples;
    EXPECT_EQ(loaded.stacks(), (Stacks{{"main", 1}}));
    EXPECT_EQ(loaded.bySpan(), (Stacks{{"0a00000000000001", 1}}));
    EXPECT_EQ(toHex(loaded.profile().links[samples.link[0]].trace), "0" + std::string(31, 'b'));
    EXPECT_EQ(samples.timeOf(0), kTodayNs);
    for (const auto& function : loaded.batch().dictionary.table<data::FunctionId>().items)
        EXPECT_EQ(loaded.text(function.file), "");
}

Wire metricOf(Wire::Key kind, const Wire& point, const Wire& more = {}) {
    return Wire()
        .text({1, "name"}, "latency")
        .text({3, "unit"}, "ms")
        .message(kind, Wire(more).message({1, "dataPoints[]"}, point));
}

TEST(OtlpMetrics, EveryKindOfPointIsRead) {
    const auto route = keyValue("route", "/pay");
    const auto exemplar = Wire()
                              .real({3, "asDouble"}, 9.5)
                              .id({4, "spanId"}, "00000000000000a1")
                              .id({5, "traceId"}, kTraceHex);
    const auto at = Wire().fixed({2, "startTimeUnixNano"}, 1).fixed({3, "timeUnixNano"}, kTodayNs);
    const auto counted = Wire(at).fixed({4, "count"}, 3).real({5, "sum"}, 12.5);
    const auto request = otlpRequest(
        "Metrics", "metrics[]",
        {metricOf({5, "gauge"},
                  Wire(at).real({4, "asDouble"}, 0.25).message({7, "attributes[]"}, route)),
         metricOf({7, "sum"},
                  Wire(at)
                      .fixed({6, "asInt"}, -4)
                      .message({5, "exemplars[]"}, exemplar)
                      .message({7, "attributes[]"}, route),
                  Wire().varint({2, "aggregationTemporality"}, 2).flag({3, "isMonotonic"})),
         metricOf({9, "histogram"}, Wire(counted)
                                        .packedFixed({6, "bucketCounts"}, {1, 2})
                                        .real({7, "explicitBounds[]"}, 5)
                                        .message({8, "exemplars[]"}, exemplar)
                                        .message({9, "attributes[]"}, route)
                                        .real({12, "max"}, 9.5)),
         metricOf({10, "exponentialHistogram"},
                  Wire(counted)
                      .message({1, "attributes[]"}, route)
                      .fixed({7, "zeroCount"}, 1)
                      .message({8, "positive"}, Wire().packed({2, "bucketCounts"}, {0, 2}))
                      .message({11, "exemplars[]"}, exemplar)),
         metricOf({11, "summary"},
                  Wire(counted)
                      .message({6, "quantileValues[]"},
                               Wire().real({1, "quantile"}, 0.5).real({2, "value"}, 4))
                      .message({7, "attributes[]"}, route))});
    for (const auto& bytes : everyEncodingOf<wire::otlp::MetricsData>(request)) {
        const auto loaded = load(bytes);
        const auto& points = loaded.batch().metrics;
        ASSERT_EQ(points.size(), 5U);
        for (std::uint8_t kind = 0; const auto& point : points) {
            EXPECT_EQ(
                std::tuple(point.kind, loaded.text(point.name), loaded.text(point.unit),
                           point.startNs, point.timeNs, loaded.describe(point.attributes)),
                std::tuple(data::MetricKind{kind++}, "latency", "ms", 1, kTodayNs, "route=/pay"));
        }
        EXPECT_EQ(points[0].value.asDouble(), 0.25);
        EXPECT_EQ(std::tuple(points[1].value.number, points[1].temporality, points[1].monotonic),
                  std::tuple(-4, data::Temporality::Cumulative, true));
        for (const auto& point : std::span(points).subspan(1, 3))
            EXPECT_EQ(std::tuple(point.exemplars.at(0).span, toHex(point.exemplars.at(0).trace)),
                      std::tuple(SpanId{0xa1}, kTraceHex));
        EXPECT_THAT(points[2].bucketCounts, ElementsAre(1, 2));
        EXPECT_THAT(points[2].bounds, ElementsAre(5));
        EXPECT_EQ(std::tuple(points[2].count, points[2].value.asDouble(), points[2].min.kind,
                             points[2].max.asDouble()),
                  std::tuple(3U, 12.5, data::ValueKind::Empty, 9.5));
        EXPECT_THAT(points[3].positive.counts, ElementsAre(0, 2));
        EXPECT_EQ(points[3].zeroCount, 1U);
        EXPECT_THAT(points[4].quantiles, ElementsAre(data::Quantile{0.5, 4}));
    }
}

TEST(OtlpMetrics, ScalesAreZigzagOnlyOnTheWire) {
    const auto request = [](int scale) {
        const auto point = Wire()
                               .varint({6, "scale"}, scale)
                               .message({9, "negative"}, Wire().varint({1, "offset"}, scale));
        return otlpRequest("Metrics", "metrics[]", {metricOf({10, "exponentialHistogram"}, point)});
    };
    for (const auto& bytes : {request(5).binary(), request(-3).json()}) {
        const auto point = load(bytes).batch().metrics.at(0);
        EXPECT_EQ(std::tuple(point.scale, point.negative.offset), std::tuple(-3, -3));
    }
}

TEST(CollectorFiles, EveryFramingGivesABatchARecord) {
    const auto a = traceRequest("a");
    const auto b = traceRequest("b", "00000000000000b2");
    const auto zstd = [](std::string_view bytes) { return compress(Compression::Zstd, bytes); };
    const std::string files[] = {
        a.json() + "\n" + b.json() + "\n",
        withLength(a.binary()) + withLength("") + withLength(b.binary()),
        withLength(zstd(a.binary())) + withLength(zstd(b.binary())),
        withLength(zstd(a.json())) + withLength(zstd(b.json())),
        zstd(a.json() + "\n") + zstd(b.json() + "\n"),
        zstd(withLength(a.binary()) + withLength(b.binary())),
    };
    for (const auto& file : files) {
        const auto loaded = load(file);
        EXPECT_EQ(loaded.batches.size(), 2U);
        EXPECT_THAT(loaded.spanNames(), ElementsAre("a", "b"));
    }
}

TEST(CollectorFiles, AFileStillBeingWrittenGivesItsWholeRecordsAndAWarning) {
    const auto request = traceRequest("a");
    for (const auto& record : {request.json() + "\n", withLength(request.binary()),
                               compress(Compression::Zstd, request.json() + "\n"),
                               compress(Compression::Gzip, request.json() + "\n")}) {
        // The last bytes are a line end or a checksum, after which the record is whole.
        for (std::size_t size = 2; size + 12 < record.size(); size += 3) {
            const auto loaded = must(tryLoad(record + record.substr(0, size)));
            EXPECT_THAT(loaded.spanNames(), ElementsAre("a")) << size;
            EXPECT_THAT(loaded.errors, testing::IsEmpty()) << size;
            EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("cut short"))) << size;
            EXPECT_FALSE(tryLoad(record.substr(0, size))) << size;
        }
    }
}

TEST(CollectorFiles, ABadRecordInTheMiddleCostsOnlyItself) {
    const auto a = traceRequest("a");
    const auto b = traceRequest("b");
    const auto line = a.json();
    for (std::size_t size = 1; size < line.size(); ++size) {
        const auto loaded = must(
            tryLoad(fmt::format("{0}\n{1}\n{2}\n{2}\n", line, line.substr(0, size), b.json())));
        EXPECT_THAT(loaded.spanNames(), ElementsAre("a", "b", "b")) << size;
        EXPECT_THAT(loaded.errors, ElementsAre(testing::StartsWith("line 2: "))) << size;
    }
    const auto framed =
        must(tryLoad(withLength(a.binary()) + withLength("\x0a\x7f") + withLength(b.binary())));
    EXPECT_THAT(framed.spanNames(), ElementsAre("a", "b"));
    EXPECT_THAT(framed.errors, ElementsAre(testing::StartsWith("record 2: ")));
    const auto tailed = must(tryLoad(line.substr(40) + "\n" + b.json() + "\n"));
    EXPECT_THAT(tailed.spanNames(), ElementsAre("b"));
    EXPECT_THAT(tailed.errors, ElementsAre(testing::StartsWith("line 1: ")));
}

TEST(CollectorFiles, ACutSingleMessageGivesNothing) {
    for (const auto& whole : traceRequest("a").both())
        for (std::size_t size = 20; size < whole.size(); ++size)
            EXPECT_THAT(refusalOf(whole.substr(0, size)), HasSubstr("cut short at")) << size;
}

} // namespace
} // namespace spanfire::test
