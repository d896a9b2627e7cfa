#include "net/harness/client.h"
#include "net/harness/keys.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "support/files.h"

#include <gmock/gmock.h>

#include <csignal>

namespace spanfire::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Serve : public testing::Test {
protected:
    Finished serveWith(std::vector<std::string> flags) const {
        flags.insert(flags.begin(), {"serve", "-w", workspace, "--grpc", "0", "--http", "0"});
        return run(spanfireCommand(flags));
    }

    TempDir folder;
    const std::filesystem::path workspace = folder / "live.spanfire";
};

TEST_F(Serve, PrintsOneLineAndEndsCleanlyOnEitherSignal) {
    std::int64_t spans = 0;
    for (const int signal : {SIGINT, SIGTERM}) {
        Served served(workspace, {"--grpc", "off"});
        const auto request = requestOf(Signal::Traces, {.count = std::uint64_t(++spans)});
        EXPECT_EQ(Client(Transport::Http, served.endpoints).send(Signal::Traces, request).status,
                  200);
        served.process.signal(signal);
        const auto finished = served.process.wait();
        EXPECT_EQ(finished.status, 0);
        EXPECT_EQ(finished.out, "listening grpc=off http=" + served.endpoints.http->text() + "\n");
        EXPECT_EQ(finished.err, "");
        EXPECT_EQ(totalsOf(datasetIn(workspace))[0], spans);
    }
}

TEST_F(Serve, ABusyPortFailsBeforeAWorkspaceIsCreated) {
    const Served first(folder / "first.spanfire");
    for (const auto& [flag, address] :
         {std::pair{"--grpc", first.endpoints.grpc}, {"--http", first.endpoints.http}}) {
        const auto second = serveWith({flag, address->text()});
        EXPECT_EQ(second.status, 1);
        EXPECT_THAT(second.err, HasSubstr(address->text() + ": the port is in use"));
        EXPECT_FALSE(exists(workspace));
    }
}

TEST_F(Serve, AWorkspaceHasOneWriter) {
    const Served first(workspace);
    const auto second = serveWith({});
    EXPECT_EQ(second.status, 1);
    EXPECT_THAT(second.err, HasSubstr("live.spanfire"));
    EXPECT_EQ(second.out, "");
}

TEST_F(Serve, WrongFlagsAreWrongUsage) {
    const std::pair<std::vector<std::string>, std::string> cases[] = {
        {{"--http", "localhost"}, "not HOST:PORT"},
        {{"--grpc", "off", "--http", "off"}, "both off"},
        {{"--tls-cert", "a.pem"}, "go together"},
        {{"--token-file", ""}, "empty"},
        {{"--oidc-issuer", "issuer", "--oidc-audience", "a"}, "not an http or https URL"},
        {{"--max-size", "lots"}, "lots"},
        {{"--max-age", "5ms"}, "less than a second"},
        {{"--memory", "1MiB"}, "128MiB"},
    };
    for (const auto& [flags, message] : cases) {
        const auto finished = serveWith(flags);
        EXPECT_EQ(finished.status, 2) << message;
        EXPECT_THAT(finished.err, HasSubstr(message));
    }
}

TEST_F(Serve, RefusalsAreToldOnceAndSecretsReachNeitherOutputNorWorkspace) {
    const Identity server(folder, "server");
    Served served(workspace, {"--token-file", folder.write("token", "right-secret"), "--tls-cert",
                              server.certificateFile, "--tls-key", server.keyFile});
    for (const auto transport : {Transport::Http, Transport::Grpc})
        for (const auto* token : {"wrong-secret", "right-secret"})
            Client(transport, served.endpoints)
                .tls(server.certificateFile)
                .bearer(token)
                .send(Signal::Logs, requestOf(Signal::Logs));
    const auto finished = served.stop();
    EXPECT_THAT(finished.err,
                testing::MatchesRegex("spanfire: refused logs over HTTP from 127.0.0.1:[0-9]+ "
                                      ".test-sender.: wrong bearer token or password\n"
                                      "spanfire: refused 1 more request, wholly or in part\n"));
    EXPECT_THAT(finished.out + readAll(workspace), Not(HasSubstr("-secret")));
    EXPECT_EQ(totalsOf(datasetIn(workspace))[2], 1);
}

TEST_F(Serve, MaxSizeDropsTheOldestAndSaysSo) {
    constexpr std::uint64_t kRequests = 100;
    constexpr std::uint64_t kSpans = 10;
    Served served(workspace, {"--max-size", "2MiB"});
    Client client(Transport::Http, served.endpoints);
    for (std::uint64_t sent = 0; sent < kRequests; ++sent) {
        const RequestSpec spec{.first = 1 + sent * kSpans, .count = kSpans, .paddingBytes = 8000};
        ASSERT_EQ(client.send(Signal::Traces, requestOf(Signal::Traces, spec)).status, 200);
    }
    EXPECT_THAT(served.stop().err, HasSubstr("dropped what was received until"));
    EXPECT_LE(file_size(workspace), 2U << 20);

    const auto data = datasetIn(workspace);
    const auto& spans = data.snapshot().spans;
    ASSERT_GT(spans.size(), 0U);
    for (std::size_t at = 0; at < spans.size(); ++at)
        ASSERT_EQ(spans[at].id, SpanId{kRequests * kSpans - spans.size() + 1 + at});
}

} // namespace
} // namespace spanfire::test
