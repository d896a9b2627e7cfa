#include "interop/backends/stand_in.h"
#include "net/socket/port.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

std::string freeAddress() {
    return must(net::openPort({"127.0.0.1", 0})).address.text();
}

std::string firstFindingIn(const std::string& json) {
    formats::JsonParser parser;
    return parser.parse(json)["findings"].front().serialized();
}

/// The name keeps it out of `./dev test --interop`, since Jaeger takes ten minutes to compile.
class SlowerRealJaeger : public testing::Test, protected PullingUser {
protected:
    SlowerRealJaeger() {
        jaeger.waitForLine("Everything is ready");
        sent = spanfire({"send", demoDir(), "--to", "http://" + receiver});
    }

    const std::string query = freeAddress();
    const std::string receiver = freeAddress();
    const std::string configuration = folder.write("jaeger.yaml", R"(
extensions:
  jaeger_storage: {backends: {memory: {memory: {max_traces: 100000}}}}
  jaeger_query:
    storage: {traces: memory}
    http: {endpoint: "${env:QUERY}"}
    grpc: {endpoint: "127.0.0.1:0"}
receivers: {otlp: {protocols: {http: {endpoint: "${env:RECEIVER}"}}}}
exporters: {jaeger_storage_exporter: {trace_storage: memory}}
service:
  extensions: [jaeger_storage, jaeger_query]
  telemetry: {metrics: {level: none}}
  pipelines: {traces: {receivers: [otlp], exporters: [jaeger_storage_exporter]}}
)");
    Process jaeger{
        {preparedPeer("jaeger") / "peer", "--config", configuration},
        {{"QUERY", query}, {"RECEIVER", receiver}, {"OTEL_TRACES_SAMPLER", "always_off"}}};
    Finished sent;
    const Words demoDay{"--jaeger", "http://" + query,     "--from", "2026-12-25T00:00:00Z",
                        "--to",     "2026-12-26T00:00:00Z"};
};

TEST_F(SlowerRealJaeger, GivesTheDemoBackWithItsFirstFinding) {
    EXPECT_THAT(sent.out, HasSubstr("6,080 spans"));
    EXPECT_EQ(sent.err,
              "spanfire: http://" + receiver +
                  " takes no profiles, logs, metrics; leave them out with --signals traces\n");
    pull(demoDay + Words{"--limit", "0"});
    const Words spans{
        "sql", "--csv", "--query", "SELECT * FROM span ORDER BY trace_id, span_id", "--limit", "0"};
    EXPECT_EQ(info("spans"), 6080);
    EXPECT_TRUE(output(spans + Words{workspace}) == output(spans + Words{demoDir()}));

    Words whatJaegerLacks{"explain", "--json", workspace};
    for (const auto& file : std::filesystem::directory_iterator(demoDir()))
        if (file.path().filename().string().find(".traces.") == std::string::npos)
            whatJaegerLacks.push_back(file.path());
    formats::JsonParser parser;
    const auto textOf = [&](const Words& words) {
        return std::string(parser.parse(firstFindingIn(output(words)))["text"].text());
    };
    EXPECT_EQ(textOf(whatJaegerLacks), textOf({"explain", "--json", demoDir()}));
}

TEST_F(SlowerRealJaeger, ASampleGrowsIntoTheWhole) {
    EXPECT_THAT(pull(demoDay + Words{"--limit", "200"}), HasSubstr("are a sample"));
    EXPECT_EQ(info("traces"), 200);
    EXPECT_THAT(output({"explain", workspace}), HasSubstr("applyPricing"));
    EXPECT_THAT(pull(demoDay + Words{"--limit", "1000"}), testing::Not(HasSubstr("are a sample")));
    EXPECT_EQ(info("spans"), 6080);
    const auto link = "http://" + query + "/trace/" + sql("SELECT min(trace_id) FROM span");
    EXPECT_EQ(numberAt(output({"info", link, "--json"}), "spans"), 8);
    EXPECT_THAT(tryPull({"--jaeger", "http://" + query, "--trace", "abc"}).err,
                HasSubstr("it has no trace"));
}

} // namespace
} // namespace spanfire::test
