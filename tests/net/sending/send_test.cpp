#include "model/data/attributes.h"
#include "net/harness/every_field.h"
#include "net/harness/keys.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "net/harness/sockets.h"
#include "net/sending/reserved_port.h"
#include "support/datasets.h"
#include "support/output.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <atomic>
#include <csignal>

namespace spanfire::test {
namespace {

using reception::Signal;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

std::string answersOf(const std::string& source) {
    std::string all;
    for (const Words& question : {Words{"top", "--where", "service.name=checkout"},
                                  {"top", "--type", "wall"},
                                  {"spans"},
                                  {"logs"}}) {
        auto words = question;
        words.insert(words.end(), {source, "--json", "--limit", "0"});
        all += outputOf(spanfireCommand(words));
    }
    return all;
}

class Send : public testing::TestWithParam<std::string> {
protected:
    std::string urlOf(const Served& served, const std::string& scheme = "http") const {
        const auto& [grpc, http] = served.endpoints;
        return scheme + "://" + (GetParam() == "grpc" ? grpc : http)->text();
    }

    Words sending(const std::string& source, const std::string& url, Words flags = {}) const {
        flags.insert(flags.begin(), {"send", source, "--to", url, "--protocol", GetParam()});
        return spanfireCommand(flags);
    }

    std::string workspaceOf(data::Batch batch) const {
        const auto path = folder / "source.spanfire";
        storeBatches(must(store::Workspace::open(path, store::Access::Write)), {std::move(batch)});
        return path;
    }

    TempDir folder;
    const std::filesystem::path backend = folder / "backend.spanfire";
    const std::string spans = folder.write("spans", requestOf(Signal::Traces, {.count = 3}));
};

TEST_P(Send, TheIncidentArrivesWholeWithRealResourcesAndLinks) {
    const Served served(backend);
    const auto done = run(sending(demoDir(), urlOf(served)));
    EXPECT_EQ(done.err, "");
    EXPECT_THAT(done.out,
                HasSubstr(": 6,080 spans, 116,996 samples, 37 log records, 56 data points"));
    EXPECT_TRUE(answersOf(backend) == answersOf(demoDir()));
    const auto arrived = datasetIn(backend);
    EXPECT_EQ(recordHashes(arrived.snapshot()), recordHashes(demoDataset().snapshot()));
    for (const auto& stored : arrived.snapshot().profiles)
        EXPECT_NE(stored.profile->resource, data::ResourceId{});
}

TEST_P(Send, EveryFieldArrivesAndALinkGainsItsTraceId) {
    const Served served(backend);
    const auto source = workspaceOf(everyField());
    Story story;
    story.profile({{"main;work", 5, /*span=*/2}});
    workspaceOf(story.batch());
    ASSERT_EQ(run(sending(source, urlOf(served), {"--compression", "none"})).err, "");
    const auto arrived = datasetIn(backend);
    EXPECT_EQ(recordHashes(arrived.snapshot()), recordHashes(datasetIn(source).snapshot()));
    EXPECT_THAT(arrived.linksOf(0), testing::Contains(data::Link{SpanId{2}, {0, 1}}));
    EXPECT_EQ(data::serviceName(arrived.dictionary(), arrived.profile(0).resource), "shop");
}

TEST_P(Send, RequestsFitTheGivenLimitOrElseShrinkToTheBackends) {
    for (const Words& limit : {Words{"--max-request-size", "60000"}, Words{}}) {
        const TempDir own;
        Served served(own / "w.spanfire", {"--max-request-size", "60000"});
        EXPECT_EQ(run(sending(demoDir(), urlOf(served), limit)).status, 0);
        EXPECT_EQ(served.stop().err.find("larger than") != std::string::npos, limit.empty());
        const auto arrived = datasetIn(own / "w.spanfire");
        EXPECT_EQ(totalsOf(arrived), totalsOf(demoDataset()));
        EXPECT_GT(arrived.snapshot().profiles.size(), demoDataset().snapshot().profiles.size());
        EXPECT_EQ(query::overview(arrived).types[0].total,
                  query::overview(demoDataset()).types[0].total);
    }
}

TEST_P(Send, ARecordThatIsTooLargeAloneIsReportedAndTheRestIsSent) {
    const Served served(backend, {"--max-request-size", "20000"});
    folder.write("spans", requestOf(Signal::Traces, {.count = 300}) +
                              requestOf(Signal::Traces, {.first = 301, .paddingBytes = 50'000}) +
                              requestOf(Signal::Traces, {.first = 302, .count = 300}));
    const auto done = run(sending(spans, urlOf(served), {"--json"}));
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.err, HasSubstr("the backend refused 1 span: too large even alone"));
    EXPECT_THAT(done.out, HasSubstr(R"("sent":600,"rejected":0,"refused":1,"unsent":0)"));
    EXPECT_EQ(totalsOf(datasetIn(backend))[0], 600);
}

TEST_P(Send, APartialSuccessIsReportedAndNotSentAgain) {
    const Served served(backend);
    Story story;
    story.span({.id = 1});
    story.span({.id = 0});
    const auto done = run(sending(workspaceOf(story.batch()), urlOf(served), {"--json"}));
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.err, testing::ContainsRegex("took the traces but for 1 span: .*id"));
    EXPECT_THAT(done.out, HasSubstr(R"("requests":1,"sent":2,"rejected":1)"));
}

TEST_P(Send, ItWaitsForABackendThatIsDownAndThenBusy) {
    const ReservedPort port;
    EXPECT_THAT(run(sending(spans, port.url(), {"--retry-for", "0"})).err,
                HasSubstr(port.url() + ": cannot connect\nspanfire: not sent: 3 spans"));

    Process sender(sending(spans, port.url(), {"--retry-for", "5m"}));
    sender.waitForLine("cannot connect; trying again in");
    sender.signal(SIGSTOP);
    const Served served(backend, {GetParam() == "grpc" ? "--grpc" : "--http", port.address});
    served.limitFileSize(4096);
    sender.signal(SIGCONT);
    sender.waitForLine(GetParam() == "grpc" ? "UNAVAILABLE: " : "HTTP 503: ");
    served.limitFileSize(std::nullopt);
    EXPECT_EQ(sender.wait().status, 0);
    EXPECT_EQ(totalsOf(datasetIn(backend))[0], 3);
}

TEST_P(Send, MutualTlsAndATokenComeFromFlagsOrFromVariables) {
    const Identity authority(folder, "authority");
    const Identity stranger(folder, "stranger");
    const Identity server(folder, "server", &authority);
    const Identity member(folder, "member", &authority);
    const std::string token = folder.write("token", "right-secret\n");
    const Served served(backend,
                        {"--tls-cert", server.certificateFile, "--tls-key", server.keyFile,
                         "--tls-client-ca", authority.certificateFile, "--token-file", token});
    const Environment variables{
        {"OTEL_EXPORTER_OTLP_CERTIFICATE", authority.certificateFile},
        {"OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", member.certificateFile},
        {"OTEL_EXPORTER_OTLP_CLIENT_KEY", member.keyFile},
        {"OTEL_EXPORTER_OTLP_HEADERS", "authorization=Bearer%20right-secret"}};
    const auto url = urlOf(served, "https");
    const std::pair<Words, std::string> wrong[] = {
        {{"--tls-ca", stranger.certificateFile}, "certificate"},
        {{"--tls-cert", stranger.certificateFile, "--tls-key", stranger.keyFile, "--retry-for",
          "0"},
         url},
        {{"--tls-key", stranger.keyFile}, "does not belong to the certificate"},
        {{"--token-file", folder.write("other", "wrong-secret")}, "wrong bearer token"}};
    for (const auto& [flags, message] : wrong) {
        const auto done = run(sending(spans, url, flags), variables);
        EXPECT_EQ(done.status, 1);
        EXPECT_THAT(done.err, testing::AllOf(HasSubstr(message), Not(HasSubstr("-secret")),
                                             Not(HasSubstr("trying again"))));
    }
    EXPECT_EQ(totalsOf(datasetIn(backend))[0], 0);
    EXPECT_EQ(run(sending(spans, url), variables).err, "");
    EXPECT_EQ(
        run(sending(spans, url,
                    {"--tls-ca", authority.certificateFile, "--tls-cert", member.certificateFile,
                     "--tls-key", member.keyFile, "--token-file", token}))
            .err,
        "");
    EXPECT_EQ(totalsOf(datasetIn(backend))[0], 3);
}

INSTANTIATE_TEST_SUITE_P(Over, Send, testing::Values("grpc", "http/protobuf", "http/json"),
                         [](const auto& each) {
                             return each.param.substr(each.param.find('/') + 1);
                         });

class SendCommand : public testing::Test {
protected:
    Finished sendSpansTo(const WebServer& server, const Environment& variables = {}) const {
        return run(spanfireCommand({"send", folder.write("spans", requestOf(Signal::Traces)),
                                    "--to", server.url(), "--protocol", "http/protobuf"}),
                   variables);
    }

    TempDir folder;
};

TEST_F(SendCommand, ToTakesATimeAsWellAndTheSelectionHolds) {
    const Served served(folder / "backend.spanfire");
    const auto url = "http://" + served.endpoints.http->text();
    const std::string source = folder.write("logs", requestOf(Signal::Logs, {.count = 10}));
    const auto end = formatTime(kEpochNs + 4 * kMs);
    EXPECT_THAT(outputOf(spanfireCommand({"send", "--to", url, source, "--to", end})),
                HasSubstr(": 4 log records"));
    const auto none = run(spanfireCommand({"send", source, "--to", url, "--signals", "traces"}));
    EXPECT_EQ(none.status, 1);
    EXPECT_THAT(none.err, HasSubstr("nothing to send"));
    for (const auto& wrong :
         {std::string("yesterday"), "http://me:secret@" + served.endpoints.http->text()}) {
        const auto done = run(spanfireCommand({"send", source, "--to", url, "--to", wrong}));
        EXPECT_EQ(done.status, 2);
        EXPECT_THAT(done.err, Not(HasSubstr("secret@")));
    }
}

TEST_F(SendCommand, EachSignalGoesWhereItsVariablesSay) {
    const Served first(folder / "first.spanfire");
    const Served second(folder / "second.spanfire");
    const auto done =
        run(spanfireCommand({"send", demoDir()}),
            {{"OTEL_EXPORTER_OTLP_ENDPOINT", ""},
             {"OTEL_EXPORTER_OTLP_METRICS_ENDPOINT", ""},
             {"OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"},
             {"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "http://" + first.endpoints.grpc->text()},
             {"OTEL_EXPORTER_OTLP_PROFILES_ENDPOINT", "http://" + second.endpoints.grpc->text()},
             {"OTEL_EXPORTER_OTLP_LOGS_PROTOCOL", "http/json"},
             {"OTEL_EXPORTER_OTLP_LOGS_ENDPOINT",
              "http://" + second.endpoints.http->text() + "/v1/logs"}});
    EXPECT_EQ(done.status, 0);
    EXPECT_EQ(done.err, "spanfire: warning: metrics are not sent, since they have no endpoint\n");
    const auto all = totalsOf(demoDataset());
    EXPECT_EQ(totalsOf(datasetIn(folder / "first.spanfire")), (Totals{all[0], 0, 0, 0}));
    EXPECT_EQ(totalsOf(datasetIn(folder / "second.spanfire")), (Totals{0, all[1], all[2], 0}));
}

TEST_F(SendCommand, APauseThatIsAskedForIsKeptEvenIfThatMeansGivingUp) {
    for (const auto* pause : {"3600", "Fri, 31 Dec 2100 23:59:59 GMT"}) {
        std::atomic<int> requests = 0;
        const WebServer server([&](const std::string&) {
            ++requests;
            return WebServer::response(429, "slow down", fmt::format("Retry-After: {}\r\n", pause));
        });
        const auto done = sendSpansTo(server);
        EXPECT_EQ(done.status, 1);
        EXPECT_THAT(done.err, HasSubstr("HTTP 429: slow down (it asks for a pause of"));
        EXPECT_EQ(requests, 1);
    }
}

TEST_F(SendCommand, ARefusalIsNotRetriedAndCannotEchoASecretOrControlTheTerminal) {
    std::atomic<int> requests = 0;
    const WebServer server([&](const std::string& head) {
        ++requests;
        return WebServer::response(400, "\x1b[2J" + head);
    });
    const auto done = sendSpansTo(server, {{"OTEL_EXPORTER_OTLP_HEADERS", "api-key=top-secret"}});
    EXPECT_EQ(done.status, 1);
    EXPECT_THAT(done.err, HasSubstr("refused 1 span: HTTP 400: \\x1b[2JPOST /v1/traces"));
    EXPECT_THAT(done.err, testing::AllOf(HasSubstr("api-key: ***"), HasSubstr("Encoding: gzip")));
    EXPECT_EQ(requests, 1);
}

} // namespace
} // namespace spanfire::test
