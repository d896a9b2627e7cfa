#include "interop/prepared_peer.h"
#include "model/reception/sender_setup.h"
#include "net/harness/keys.h"
#include "net/harness/served.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

class NodeSdk : public testing::Test {
protected:
    /// Runs the program in a shell into which the window's lines were pasted.
    void expectDelivery(const reception::Settings& settings, const std::string& moreLines = {},
                        Environment environment = {}) const {
        environment["NODE_PATH"] = preparedProject("examples/node") / "node_modules";
        const auto script = reception::sdkEnvironment(settings) + moreLines;
        SCOPED_TRACE(script);
        const auto before = totalsOf(datasetIn(workspace));
        const auto finished = run(
            {"sh", "-c", script + "exec node \"$0\"", sourceDir() / "tests/interop/sdk/signals.js"},
            environment);
        EXPECT_EQ(finished.status, 0);
        EXPECT_EQ(finished.out + finished.err, "") << "the SDK complains";

        const auto data = datasetIn(workspace);
        EXPECT_EQ(totalsOf(data), (Totals{before[0] + 40, 0, before[2] + 20, before[3] + 1}));
        EXPECT_THAT(query::overview(data).services, testing::ElementsAre("node-shop"));
        EXPECT_EQ(query::overview(data).traces * 2, before[0] + 40);
    }

    TempDir folder;
    const std::filesystem::path workspace = folder / "live.spanfire";
};

TEST_F(NodeSdk, ExportsWithEachProtocol) {
    Served served(workspace);
    const reception::Settings http{.endpoints = served.endpoints};
    const reception::Settings grpc{.endpoints = {served.endpoints.grpc, std::nullopt}};
    const std::string gzip = "export OTEL_EXPORTER_OTLP_COMPRESSION=gzip\n";
    expectDelivery(http);
    expectDelivery(http, "export OTEL_EXPORTER_OTLP_PROTOCOL=http/json\n" + gzip);
    expectDelivery(grpc, gzip);
    EXPECT_EQ(served.stop().err, "");
    EXPECT_THAT(run(spanfireCommand({"spans", workspace, "--limit", "0"})).out,
                testing::HasSubstr("prüfen ✓"));
}

TEST_F(NodeSdk, ExportsWithMutualTlsAndAToken) {
    const Identity authority(folder, "authority");
    const Identity server(folder, "server", &authority);
    const Identity member(folder, "member", &authority);
    reception::Settings settings{.tlsCert = server.certificateFile,
                                 .tlsClientCa = authority.certificateFile,
                                 .tokenFile = folder.write("token", "secret")};
    const Served served(workspace, {"--tls-cert", settings.tlsCert, "--tls-key", server.keyFile,
                                    "--tls-client-ca", settings.tlsClientCa, "--token-file",
                                    settings.tokenFile});
    const Environment secrets{{"SPANFIRE_CA_FILE", authority.certificateFile},
                              {"SPANFIRE_CLIENT_CERT_FILE", member.certificateFile},
                              {"SPANFIRE_CLIENT_KEY_FILE", member.keyFile},
                              {"SPANFIRE_TOKEN", "secret"}};
    settings.endpoints = served.endpoints;
    expectDelivery(settings, "", secrets);
    // Node objects to an address as a TLS server name, which gRPC would make of it.
    settings.endpoints = {reception::Address{"localhost", served.endpoints.grpc->port}, {}};
    expectDelivery(settings, "", secrets);
}

} // namespace
} // namespace spanfire::test
