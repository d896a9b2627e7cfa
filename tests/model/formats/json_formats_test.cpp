// V8's profiles, speedscope, Jaeger and Zipkin.
#include "support/loaded.h"

#include "model/data/attributes.h"
#include "support/results.h"

#include <gmock/gmock.h>

#include <sstream>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string cpuprofileWith(std::string_view rest) {
    return fmt::format(R"js({{"nodes":[
        {{"id":1,"callFrame":{{"functionName":"(root)"}},"children":[7]}},
        {{"id":7,"hitCount":4,"callFrame":{{"functionName":"main","url":"a.js"}}}},
        {{"id":3,"hitCount":2,"parent":7,
          "callFrame":{{"functionName":"","url":"file:///app/a.js","lineNumber":9}}}}],
        "startTime":1000,"endTime":1100{}}})js",
                       rest);
}

TEST(Cpuprofile, ASampleLastsUntilTheNextInTime) {
    const auto loaded = load(cpuprofileWith(R"(,"samples":[7,3,7,3],"timeDeltas":[10,20,-5,45])"));
    EXPECT_EQ(loaded.stacks("samples:count"),
              (Stacks{{"main", 2}, {"main;(anonymous a.js:10)", 2}}));
    EXPECT_THAT(loaded.profile().samples.values[1], ElementsAre(15'000, 5'000, 40'000, 30'000));
    EXPECT_EQ(loaded.stacks("wall:nanoseconds")["main"], 20'000);
    EXPECT_THAT(loaded.profile().samples.timeNs,
                ElementsAre(1'010'000, 1'025'000, 1'030'000, 1'070'000));
}

TEST(Cpuprofile, HitCountsServeWhereThereAreNoSamples) {
    EXPECT_EQ(load(R"({"profile":)" + cpuprofileWith("") + "}").stacks(),
              (Stacks{{"main", 4}, {"main;(anonymous a.js:10)", 2}}));
}

TEST(Cpuprofile, TheNestedFormsAreRead) {
    EXPECT_EQ(load(R"js({"head":{"id":1,"functionName":"(root)","children":[
        {"id":2,"functionName":"f","children":[]}]},
        "startTime":1,"endTime":2,"samples":[2],"timestamps":[1500000]})js")
                  .stacks("wall:nanoseconds"),
              (Stacks{{"f", 500'000'000}}));
    EXPECT_EQ(load(R"js({"head":{"selfSize":0,"callFrame":{"functionName":"(root)"},"children":[
        {"selfSize":64,"callFrame":{"functionName":"f"}}]}})js")
                  .stacks("inuse_space:bytes"),
              (Stacks{{"f", 64}}));
}

TEST(Cpuprofile, BlemishesAreRepaired) {
    const auto extra = must(tryLoad(cpuprofileWith(R"(,"samples":[7,3],"timeDeltas":[10,20,30])")));
    EXPECT_THAT(extra.profile().samples.values[1], ElementsAre(20'000, 70'000));
    EXPECT_THAT(extra.warnings, ElementsAre(HasSubstr("2 samples and 3 times")));
    const auto lacking =
        must(tryLoad(cpuprofileWith(R"(,"samples":[7,3,7],"timeDeltas":[10,30])")));
    EXPECT_THAT(lacking.profile().samples.values[1], ElementsAre(30'000, 30'000, 30'000));
    EXPECT_THAT(lacking.warnings, ElementsAre(HasSubstr("3 samples and 2 times")));
    const auto undefined = must(tryLoad(cpuprofileWith(R"(,"samples":[7,9,7])")));
    EXPECT_EQ(undefined.stacks(), (Stacks{{"main", 2}, {"(unknown)", 1}}));
    EXPECT_THAT(undefined.warnings, ElementsAre(HasSubstr("sample 2: its node is never defined")));
}

TEST(Cpuprofile, RefusalsSayWhy) {
    EXPECT_THAT(refusalOf(cpuprofileWith(R"(,"samples":[9])")), HasSubstr("never defined"));
    EXPECT_THAT(refusalOf(R"({"head":{"selfSize":9223372036854775808,"callFrame":{}}})"),
                HasSubstr("does not fit"));
    EXPECT_THAT(refusalOf(R"({"nodes":[{"id":1,"callFrame":{},"children":[1]}],"samples":[1]})"),
                HasSubstr("its own ancestor"));
}

std::string speedscopeWith(std::string_view profile) {
    return fmt::format(
        R"({{"shared":{{"frames":[{{"name":"a"}},{{"name":"b"}}]}},"profiles":[{{{}}}]}})",
        profile);
}

TEST(Speedscope, WeightsAreExactInEveryUnit) {
    const struct {
        std::string unit, weight, type;
        std::int64_t value;
    } cases[] = {{"nanoseconds", "9007199254740993", "time:nanoseconds", 9007199254740993},
                 {"seconds", "0.07", "time:nanoseconds", 70'000'000},
                 {"milliseconds", "\"1.5\"", "time:nanoseconds", 1'500'000},
                 {"bytes", "-8", "size:bytes", -8},
                 {"none", "3.0", "samples:count", 3}};
    for (const auto& c : cases)
        EXPECT_EQ(load(speedscopeWith(fmt::format(
                           R"("type":"sampled","unit":"{}","samples":[[0,1]],"weights":[{}])",
                           c.unit, c.weight)))
                      .stacks(c.type),
                  (Stacks{{"a;b", c.value}}));
}

TEST(Speedscope, EventsBecomeSelfTimes) {
    EXPECT_EQ(load(speedscopeWith(R"("type":"evented","endValue":30,"events":[
        {"type":"O","frame":0,"at":1},{"type":"O","frame":1,"at":3},{"type":"C","frame":1,"at":7},
        {"type":"C","frame":0,"at":8},{"type":"O","frame":1,"at":20}])"))
                  .stacks(),
              (Stacks{{"a", 3}, {"a;b", 4}, {"b", 10}}));
}

/// "O0@1 C0@3" opens frame 0 at 1 and closes it at 3.
std::string eventedProfile(const std::string& events) {
    std::string list;
    std::istringstream words(events);
    for (std::string word; words >> word;)
        list += fmt::format(R"({}{{"type":"{}","frame":{},"at":{}}})", list.empty() ? "" : ",",
                            word[0], word[1], word.substr(3));
    return R"("type":"evented","events":[)" + list + "]";
}

TEST(Speedscope, BlemishesAreRepaired) {
    const struct {
        std::string profile;
        Stacks stacks;
        std::string warning;
    } cases[] = {
        {eventedProfile("O0@0 O1@10 C0@11 C1@30"),
         {{"a", 10}, {"a;b", 1}, {"b", 19}},
         "event 3: a frame closes before one inside it"},
        {eventedProfile("O0@0 O1@10 C0@30 O0@50 C0@51"),
         {{"a", 11}, {"a;b", 20}},
         "event 2: a frame is never closed"},
        {eventedProfile("O0@0 C1@5 C1@6 C0@9"),
         {{"a", 9}},
         "event 2 and 1 more: a frame that is not open"},
        {eventedProfile("O0@0 O1@10 C1@50 O1@49 C1@90 C0@100"),
         {{"a", 20}, {"a;b", 80}},
         "event 4: it is earlier"},
        {R"("type":"sampled","samples":[[0],[1]],"weights":[3])",
         {{"a", 3}},
         "sample 2: it has no weight"},
        {R"("type":"sampled","samples":[[0]],"weights":[3,4])", {{"a", 3}}, "more weights"},
        {R"("type":"sampled","samples":[[0],[0,7]],"weights":[3,4])",
         {{"a", 3}, {"a;(unknown)", 4}},
         "sample 2: a frame is never defined"},
        {R"("type":"sampled","samples":[[0]],"weights":[3]},{"type":"other")",
         {{"a", 3}},
         "profile 2: its type is 'other'"},
        {R"("type":"sampled","samples":[[0],[0],[0]],"weights":[0.4,0.4,0.2])",
         {{"a", 1}},
         "rounded"},
        {eventedProfile("O0@0 C0@0.4 O0@1 C0@1.4 O0@2.1 C0@2.3"), {{"a", 1}}, "rounded"},
    };
    for (const auto& c : cases) {
        SCOPED_TRACE(c.profile);
        const auto loaded = must(tryLoad(speedscopeWith(c.profile)));
        EXPECT_EQ(loaded.stacks(), c.stacks);
        EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr(c.warning)));
    }
}

TEST(Speedscope, DotnetsPseudoFramesAreNoFunctions) {
    const auto loaded = load(fmt::format(
        R"js({{"shared":{{"frames":[{{"name":"Process64 shop (12) Args: "}},{{"name":"Thread (7)"}},
        {{"name":"Shop!Price()"}},{{"name":"CPU_TIME"}},{{"name":"UNMANAGED_CODE_TIME"}}]}},
        "profiles":[{{{}}}]}})js",
        eventedProfile("O0@0 O1@0 O2@0 O3@0 C3@70 O4@70 C4@95 C2@95 O4@95 C4@100 C1@100 C0@100")));
    EXPECT_EQ(loaded.stacks(), (Stacks{{"Shop!Price()", 95}, {"UNMANAGED_CODE_TIME", 5}}));
    EXPECT_EQ(loaded.byAttribute("thread.state"),
              (Stacks{{"CPU_TIME", 70}, {"UNMANAGED_CODE_TIME", 30}}));
}

TEST(Speedscope, RefusalsSayWhy) {
    const std::pair<std::string, std::string> cases[] = {
        {R"("type":"sampled","samples":[[2]],"weights":[1])",
         "profile 1: 1 of its 1 samples use a frame"},
        {R"("type":"sampled","samples":[[0]],"weights":[])", "more samples than weights"},
        {eventedProfile("O0@5 C0@1"), "event 2: its events are not in order"}};
    for (const auto& [profile, message] : cases)
        EXPECT_THAT(refusalOf(speedscopeWith(profile)), HasSubstr(message));
}

TEST(Jaeger, TagsReferencesAndLogsFindTheirFields) {
    const auto loaded = must(tryLoad(R"({"data":[{"traceID":"AB",
      "processes":{"p1":{"serviceName":"shop","tags":[{"key":"host.name","value":"h"}]}},
      "spans":[{"spanID":"zz"},{"traceID":"AB","spanID":"c3","operationName":"pay","processID":"p1",
        "startTime":"1790000000000001","duration":5,
        "references":[{"refType":"FOLLOWS_FROM","traceID":"ab","spanID":"b2"},
                      {"refType":"CHILD_OF","traceID":"ab","spanID":"a1"}],
        "tags":[{"key":"span.kind","type":"string","value":"client"},
                {"key":"error","type":"bool","value":true},
                {"key":"otel.scope.name","type":"string","value":"grpc"},
                {"key":"n","type":"int64","value":"9007199254740993"}],
        "logs":[{"timestamp":7,"fields":[{"key":"event","value":"retry"},{"key":"k","value":1}]}]}]}]})"));
    const auto& dictionary = loaded.batch().dictionary;
    const auto& span = loaded.batch().spans.at(0);
    EXPECT_EQ(std::tuple(span.trace, span.id, span.parent, span.startNs, span.durationNs()),
              std::tuple(TraceId{0, 0xab}, SpanId{0xc3}, SpanId{0xa1}, 1790000000000001000, 5000));
    EXPECT_EQ(std::tuple(span.kind, span.status, loaded.text(dictionary[span.scope].name)),
              std::tuple(data::SpanKind::Client, data::StatusCode::Error, "grpc"));
    EXPECT_EQ(loaded.describe(span.attributes), "error=true, n=9007199254740993");
    EXPECT_EQ(findAttribute(dictionary, span.attributes, "n")->value.kind, data::ValueKind::Int);
    EXPECT_EQ(loaded.describe(dictionary[span.resource].attributes),
              "host.name=h, service.name=shop");
    EXPECT_THAT(span.links, ElementsAre(data::SpanLink{span.trace, SpanId{0xb2}}));
    EXPECT_EQ(std::tuple(loaded.text(span.events.at(0).name),
                         loaded.describe(span.events.at(0).attributes)),
              std::tuple("retry", "k=1"));
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("span 1: expected an id")));
}

TEST(Spans, ThoseWithoutTimesOrOfUnknownKindAreKeptWithAWarning) {
    const auto otlp = [](std::string_view fields) {
        return fmt::format(R"({{"resourceSpans":[{{"scopeSpans":[{{"spans":[{{"name":"a",
            "traceId":"5b8efff798038103d269b633813fc60c","spanId":"00000000000000a1",{}}}]}}]}}]}})",
                           fields);
    };
    const auto jaeger = [](std::string_view fields) {
        return fmt::format(R"({{"spans":[{{"traceID":"1","spanID":"1","operationName":"a",{}}}]}})",
                           fields);
    };
    const auto zipkin = [](std::string_view fields) {
        return fmt::format(R"([{{"traceId":"1","id":"1","name":"a",{}}}])", fields);
    };
    const std::string start = R"("startTimeUnixNano":"1790000000000000000")";
    const std::string end = R"("endTimeUnixNano":"1790000000000000001")";
    const auto times = start + "," + end;
    const std::pair<std::string, std::string> cases[] = {
        {otlp(end), "no start time"},
        {otlp(R"("startTimeUnixNano":"11651379494838206464",)" + end), "no start time"},
        {otlp(start), "no end time"},
        {otlp(start + R"(,"endTimeUnixNano":5)"), "ends before it starts"},
        {otlp(times + R"(,"kind":9)"), "the span kind '9' is unknown"},
        {otlp(times + R"(,"kind":"SPAN_KIND_PROXY")"),
         "the span kind 'SPAN_KIND_PROXY' is unknown"},
        {otlp(times + R"(,"status":{"code":7})"), "the span status '7' is unknown"},
        {jaeger(R"("duration":1790000000000000)"), "no start time"},
        {jaeger(R"("startTime":-6795364578871345,"duration":5)"), "no start time"},
        {jaeger(R"("startTime":1790000000000000,"duration":-1790000000000000)"), "no end time"},
        {jaeger(R"("startTime":7,"tags":[{"key":"span.kind","value":"proxy"}])"), "kind 'proxy'"},
        {zipkin(R"("duration":1790000000000000)"), "no start time"},
        {zipkin(R"("timestamp":7,"kind":"PROXY")"), "kind 'proxy'"},
        {zipkin(R"("timestamp":7,"tags":{"otel.status_code":"BAD"})"), "status 'bad'"}};
    for (const auto& [text, warning] : cases) {
        SCOPED_TRACE(text);
        const auto loaded = must(tryLoad(text));
        EXPECT_THAT(loaded.spanNames(), ElementsAre("a"));
        EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr(warning)));
    }
}

TEST(Zipkin, AServerThatSharesItsClientsIdBecomesItsChild) {
    const auto loaded = load(R"([
{"traceId":"ab","id":"b2","parentId":"a1","name":"serve","kind":"SERVER","shared":true,"timestamp":11,"duration":5,"localEndpoint":{"serviceName":"back"}},
{"traceId":"ab","id":"b2","parentId":"a1","name":"call","kind":"CLIENT","timestamp":10,"duration":9,"localEndpoint":{"serviceName":"front"},"remoteEndpoint":{"serviceName":"back","port":80}},
{"traceId":"ab","id":"c3","parentId":"b2","name":"query","timestamp":12,"localEndpoint":{"serviceName":"back"}},
{"traceId":"ab","id":"c3","tags":{"error":"timeout"},"annotations":[{"timestamp":13,"value":"late"}]}
])");
    ASSERT_THAT(loaded.spanNames(), ElementsAre("serve", "call", "query"));
    const auto& spans = loaded.batch().spans;
    EXPECT_EQ(std::tuple(spans[1].id, spans[1].parent), std::tuple(SpanId{0xb2}, SpanId{0xa1}));
    EXPECT_EQ(std::tuple(spans[0].parent, spans[0].kind),
              std::tuple(spans[1].id, data::SpanKind::Server));
    EXPECT_NE(spans[0].id, spans[1].id);
    EXPECT_EQ(spans[2].parent, spans[0].id);
    EXPECT_EQ(loaded.describe(spans[1].attributes), "network.peer.port=80, peer.service=back");
    // The last line is a late piece of the span before it.
    EXPECT_EQ(std::tuple(spans[2].status, loaded.text(spans[2].statusMessage), spans[2].startNs,
                         loaded.text(spans[2].events.at(0).name),
                         serviceName(loaded.batch().dictionary, spans[2].resource)),
              std::tuple(data::StatusCode::Error, "timeout", 12'000, "late", "back"));
}

TEST(Zipkin, ListsOfTracesAreReadAndTheOldFormatIsNamed) {
    EXPECT_THAT(load(R"([[{"traceId":"1","id":"1","name":"a","timestamp":1}],
                 [{"traceId":"2","id":"1","name":"b","timestamp":2}]])")
                    .spanNames(),
                ElementsAre("a", "b"));
    EXPECT_THAT(refusalOf(R"([{"traceId":"1","id":"1","binaryAnnotations":[]}])"), HasSubstr("v1"));
}

} // namespace
} // namespace spanfire::test
