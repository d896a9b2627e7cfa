// What backends and SDKs export besides their main formats, and the formats that are only named.
#include "model/data/attributes.h"
#include "support/loaded.h"
#include "support/results.h"
#include "support/wire.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string flamebearerOf(std::string_view levels, std::string_view metadata, int ticks = 10) {
    return fmt::format(
        R"({{"flamebearer":{{"names":["total","a","b","c"],"levels":{},"numTicks":{}}},"metadata":{{{}}}}})",
        levels, ticks, metadata);
}

TEST(Flamebearer, ABarsParentIsTheBarAboveIt) {
    constexpr std::string_view kLevels = "[[0,10,0,0],[0,4,3,1,0,6,2,2],[3,1,1,3,2,4,4,3]]";
    EXPECT_EQ(load(flamebearerOf(kLevels, R"("units":"bytes","name":"shop.alloc_space{}")"))
                  .stacks("alloc_space:bytes"),
              (Stacks{{"a", 3}, {"a;c", 1}, {"b", 2}, {"b;c", 4}}));
    const std::pair<std::string_view, Stacks> measures[] = {
        {R"("units":"samples","sampleRate":1000000000,"name":"cpu")", {{"cpu:nanoseconds", 10}}},
        {R"("units":"samples","sampleRate":100,"name":"shop.cpu")",
         {{"cpu:nanoseconds", 100'000'000}}},
        {R"("units":"samples","sampleRate":100,"name":"stacks.txt")", {{"samples:count", 10}}}};
    for (const auto& [metadata, totals] : measures)
        EXPECT_EQ(load(flamebearerOf(kLevels, metadata)).totals(), totals);
    EXPECT_THAT(must(tryLoad(flamebearerOf(kLevels, "", 12))).warnings,
                ElementsAre("its bars add up to 10, but it states 12"));
    EXPECT_EQ(refusalOf(flamebearerOf("[[0,10,0,0],[8,4,4,1]]", "")),
              "line 1: level 2: the bar at 8 has no bar above it");
}

TEST(Flamebearer, AComparisonGivesTwoTypes) {
    const auto loaded = must(
        tryLoad(flamebearerOf("[[0,3,0,0,7,0,0],[0,3,3,0,0,0,1,0,0,0,0,7,2,2],[3,0,0,2,5,5,3]]",
                              R"("format":"double")")));
    EXPECT_EQ(loaded.stacks("samples:count"), (Stacks{{"a", 0}, {"b", 2}, {"b;c", 5}}));
    EXPECT_EQ(loaded.totals().at("base_samples:count"), 3);
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("compares two profiles")));
}

constexpr std::string_view kConsoleSpan = R"({
    "name": "price",
    "context": {"trace_id": "0x5b8efff798038103d269b633813fc60c", "span_id": "0x00000000000000a2"},
    "kind": "SpanKind.SERVER",
    "parent_id": "0x00000000000000a1",
    "start_time": "2026-09-21T10:00:00.100000Z", "end_time": "2026-09-21T10:00:00.200001Z",
    "status": {"status_code": "ERROR", "description": "no stock"},
    "attributes": {"sizes": [1, 2]},
    "events": [{"name": "exception", "timestamp": "2026-09-21T10:00:00.150000Z", "attributes": {}}],
    "resource": {"attributes": {"service.name": "shop"}, "schema_url": ""}
}
)";

TEST(PythonConsole, ASpanKeepsItsFields) {
    const auto loaded = load(kConsoleSpan);
    const auto& span = loaded.batch().spans.at(0);
    EXPECT_EQ(toHex(span.trace), kTraceHex);
    EXPECT_EQ(std::tuple(span.id, span.parent, span.durationNs(), span.kind, span.status),
              std::tuple(SpanId{0xa2}, SpanId{0xa1}, 100'001'000, data::SpanKind::Server,
                         data::StatusCode::Error));
    EXPECT_EQ(loaded.describe(span.attributes), "sizes=[1,2]");
    EXPECT_EQ(span.events.at(0).timeNs - span.startNs, 50'000'000);
    EXPECT_EQ(data::serviceName(loaded.batch().dictionary, span.resource), "shop");
}

TEST(PythonConsole, TheProgramsOwnOutputIsReportedAndPassedOver) {
    const auto loaded = must(tryLoad("Serving on port 80\n" + std::string(kConsoleSpan)));
    EXPECT_THAT(loaded.spanNames(), ElementsAre("price"));
    EXPECT_THAT(loaded.errors, ElementsAre(HasSubstr("line 1: expected a JSON document")));
}

TEST(TraceWrappers, JaegersMayHoldOneTrace) {
    EXPECT_THAT(load(R"({"data":{"traceID":"1","processes":{},"spans":[
        {"spanID":"2","operationName":"price","startTime":1790000000000000,"duration":5}]}})")
                    .spanNames(),
                ElementsAre("price"));
}

TEST(TraceWrappers, TemposReplySaysWhenItIsPartial) {
    auto reply = Wire().message(1, traceRequest("price")).message(2, Wire().varint(1, 99));
    EXPECT_THAT(load(reply.binary()).spanNames(), ElementsAre("price"));
    EXPECT_THAT(refusalOf(reply.binary().substr(0, reply.binary().size() - 9)),
                HasSubstr("cut short"));
    EXPECT_THAT(must(tryLoad(reply.varint(3, 1).text(4, "too large").binary())).warnings,
                ElementsAre("Tempo sent only a part of the trace: too large"));
}

TEST(UnreadFormats, AreNamedWithTheWayToConvertThem) {
    using namespace std::string_literals;
    const auto packet = Wire().message(6, Wire().varint(2, 6)).varint(10, 1);
    const std::pair<std::string, std::string_view> cases[] = {
        {"Nettrace\x14\0\0\0!FastSerialization.1"s,
         "`dotnet-trace convert --format Speedscope input`"},
        {Wire().message(1, packet).message(1, packet).binary(),
         "`traceconv json input trace.json`"},
        {"<?xml version=\"1.0\"?>\n<trace-query-result>", "`inferno-collapse-xctrace input"},
        {"Weight\tSelf Weight\t\tSymbol Name\r\n", "copied from Instruments"},
        {"memray\0\x0b"s, "`memray transform speedscope input`"},
        {"desc: (none)\ncmd: ./shop\ntime_unit: i\n", "Massif"},
        {"go 1.23 trace\0\0\0"s, "`go tool trace -pprof=sched input"},
        {R"({"snapshot":{"meta":{"node_fields":[)", "a V8 heap snapshot"}};
    for (const auto& [bytes, message] : cases)
        EXPECT_THAT(refusalOf(bytes), HasSubstr(message));
}

} // namespace
} // namespace spanfire::test
