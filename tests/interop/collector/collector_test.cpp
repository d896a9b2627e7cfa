#include "interop/prepared_peer.h"
#include "model/reception/sender_setup.h"
#include "net/harness/client.h"
#include "net/harness/every_field.h"
#include "net/harness/keys.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "net/harness/sockets.h"
#include "support/datasets.h"
#include "support/output.h"

#include <gmock/gmock.h>

#include <csignal>
#include <sstream>

namespace spanfire::test {
namespace {

constexpr std::int64_t kCount = 50;

std::string replaced(std::string text, const std::string& old, const std::string& with) {
    if (text.find(old) == text.npos)
        throw std::runtime_error("no '" + old + "' in:\n" + text);
    for (auto at = text.find(old); at != text.npos; at = text.find(old, at + with.size()))
        text.replace(at, old.size(), with);
    return text;
}

/// The real Collector, started as the configuration's first line says, but on free ports.
class Collector {
public:
    explicit Collector(const std::string& configuration, const Environment& environment = {})
        : process_(commandFor(configuration), environment) {
        endpoints_ = {addressIn(process_.waitForLine("Starting GRPC server")),
                      addressIn(process_.waitForLine("Starting HTTP server"))};
        process_.waitForLine("Everything is ready");
    }

    void send(Signal signal, const std::string& body) const {
        EXPECT_EQ(Client(Transport::Http, endpoints_).send(signal, body).status, 200);
    }

    /// The flags with which `send` reaches it, or else `serve`.
    std::vector<std::string> flagsFor(const std::string& protocol, bool forwarding = false) const {
        const auto& address = protocol == "grpc" ? endpoints_.grpc : endpoints_.http;
        return {forwarding ? "--forward" : "--to", "http://" + address->text(),
                forwarding ? "--forward-protocol" : "--protocol", protocol};
    }

    void sendEverySignal() const {
        for (const auto signal : reception::kSignals)
            send(signal, requestOf(signal, {.count = kCount}));
    }

    /// The Collector empties its queues first.
    void stop() {
        process_.signal(SIGTERM);
        const auto finished = process_.wait();
        EXPECT_EQ(finished.status, 0);
        // gRPC itself warns when the shutdown closes a connection that was still being opened.
        std::istringstream log(finished.err);
        for (std::string line; std::getline(log, line);)
            if (line.find(R"("grpc_log": true)") == line.npos) {
                EXPECT_THAT(line, testing::Not(testing::ContainsRegex("\t(warn|error)\t")));
            }
    }

private:
    std::vector<std::string> commandFor(const std::string& configuration) const {
        const auto file =
            folder_.write("spanfire.yaml", replaced(replaced(configuration, ":14317\n", ":0\n"),
                                                    ":14318\n", ":0\n"));
        const auto gate = configuration.find("--feature-gates");
        return {preparedPeer("collector") / "peer", "--config", file,
                configuration.substr(gate, configuration.find('\n') - gate)};
    }

    static reception::Address addressIn(const std::string& line) {
        const auto start = line.find("127.0.0.1:");
        return *must(reception::parseAddress(line.substr(start, line.find('"', start) - start)));
    }

    TempDir folder_;
    Process process_;
    reception::Endpoints endpoints_;
};

void expectEverySignal(const query::Dataset& data) {
    const auto services = query::coverage(data);
    ASSERT_EQ(services.size(), 1U) << "a signal lost its resource";
    EXPECT_EQ(services[0].service, "shop");
    EXPECT_EQ(services[0].linkedSamples, kCount);
    EXPECT_EQ(totalsOf(data), (Totals{kCount, kCount, kCount, kCount}));
    EXPECT_EQ(query::overview(data).types.at(0).total, kCount * kSampleValue);
}

class RealCollector : public testing::Test {
protected:
    /// What the manual shows and the window copies, with more lines for the exporter.
    static std::string configurationFor(const Served& served, Transport transport,
                                        const std::string& exporterLines = {},
                                        reception::Settings settings = {}) {
        settings.endpoints = served.endpoints;
        if (transport == Transport::Http)
            settings.endpoints.grpc.reset();
        return replaced(reception::collectorConfiguration(settings),
                        "    timeout:", exporterLines + "    timeout:");
    }

    static void expectForwarding(Transport transport, const std::string& exporterLines) {
        SCOPED_TRACE(exporterLines);
        const TempDir own;
        Served served(own / "live.spanfire");
        Collector collector(configurationFor(served, transport, exporterLines));
        collector.sendEverySignal();
        collector.stop();
        EXPECT_EQ(served.stop().err, "");
        expectEverySignal(datasetIn(own / "live.spanfire"));
    }

    TempDir folder;
};

TEST_F(RealCollector, ForwardsEverySignalWithTheManualsConfiguration) {
    expectForwarding(Transport::Grpc, "");
}

TEST_F(RealCollector, ForwardsOverGrpcWithEachCompression) {
    for (const auto* name : {"none", "gzip", "zstd", "snappy"})
        expectForwarding(Transport::Grpc, fmt::format("    compression: {}\n", name));
}

TEST_F(RealCollector, ForwardsOverHttpWithEachCompressionAndEncoding) {
    for (const auto* encoding : {"proto", "json"})
        for (const auto* name :
             {"none", "gzip", "zstd", "snappy", "x-snappy-framed", "deflate", "zlib", "lz4"})
            expectForwarding(Transport::Http, fmt::format("    compression: {}\n    encoding: {}\n",
                                                          name, encoding));
}

TEST_F(RealCollector, ForwardsWithMutualTlsAndAToken) {
    const Identity authority(folder, "authority");
    const Identity server(folder, "server", &authority);
    const Identity member(folder, "member", &authority);
    const reception::Settings settings{.tlsCert = server.certificateFile,
                                       .tlsClientCa = authority.certificateFile,
                                       .tokenFile = folder.write("token", "secret")};
    for (const auto transport : {Transport::Grpc, Transport::Http}) {
        const TempDir own;
        Served served(own / "live.spanfire",
                      {"--tls-cert", settings.tlsCert, "--tls-key", server.keyFile,
                       "--tls-client-ca", settings.tlsClientCa, "--token-file",
                       settings.tokenFile});
        Collector collector(configurationFor(served, transport, "", settings),
                            {{"SPANFIRE_CA_FILE", authority.certificateFile},
                             {"SPANFIRE_CLIENT_CERT_FILE", member.certificateFile},
                             {"SPANFIRE_CLIENT_KEY_FILE", member.keyFile},
                             {"SPANFIRE_TOKEN", "secret"}});
        collector.sendEverySignal();
        collector.stop();
        expectEverySignal(datasetIn(own / "live.spanfire"));
    }
}

TEST_F(RealCollector, KeepsItsDataWhileOurDiskIsFull) {
    for (const auto transport : {Transport::Grpc, Transport::Http}) {
        const TempDir own;
        Served served(own / "live.spanfire");
        Collector collector(configurationFor(served, transport));
        served.limitFileSize(4096);
        collector.sendEverySignal();
        served.process.waitForLine("refused");
        served.limitFileSize(std::nullopt);
        waitUntil([&] {
            return totalsOf(datasetIn(own / "live.spanfire")) ==
                   Totals{kCount, kCount, kCount, kCount};
        });
    }
}

TEST_F(RealCollector, PassesOnARealProfileUnchanged) {
    SKIP_WITHOUT_CORPUS();
    const auto file = corpusDir() / "otlp-profiles/v1.10-ebpf.pb";
    Served served(folder / "live.spanfire");
    Collector collector(configurationFor(served, Transport::Grpc));
    collector.send(Signal::Profiles, readAll(file));
    collector.stop();
    const auto top = [](const std::string& source) {
        return run(spanfireCommand({"top", source, "--json", "--limit", "0"})).out;
    };
    EXPECT_THAT(top(file), testing::HasSubstr("\"self\""));
    EXPECT_EQ(top(folder / "live.spanfire"), top(file));
}

TEST_F(RealCollector, ReadsWhatWeExport) {
    Served served(folder / "live.spanfire");
    Collector collector(configurationFor(served, Transport::Grpc));
    const auto exported = [](const char* format) {
        return outputOf(spanfireCommand({"export", demoDir(), "--format", format, "-o", "-"}));
    };
    collector.send(Signal::Profiles, exported("otlp"));
    collector.send(Signal::Traces, exported("otlp-traces"));
    collector.stop();
    for (const auto* command : {"top", "spans"}) {
        const auto answer = [&](const std::string& source) {
            return outputOf(spanfireCommand({command, source, "--json", "--limit", "0"}));
        };
        EXPECT_TRUE(answer(folder / "live.spanfire") == answer(demoDir())) << command;
    }
}

TEST_F(RealCollector, TakesWhatWeSendAndWeFindItsLimits) {
    const auto fields = folder / "fields.spanfire";
    storeBatches(must(store::Workspace::open(fields, store::Access::Write)), {everyField()});
    // Past the limits that are set below, as one request.
    const auto large = folder.write(
        "large", requestOf(Signal::Traces, {.first = 100, .count = 300, .paddingBytes = 10'000}));
    const auto all = folder / "all.spanfire";
    outputOf(spanfireCommand({"import", "-w", all, fields, large, demoDir()}));
    const auto answers = [](const std::string& source) {
        const auto top = outputOf(spanfireCommand(
            {"top", source, "--json", "--limit", "0", "--where", "service.version=4.2.0"}));
        // Only the functions, since a profile that was cut counts as several.
        return top.substr(top.find(R"("functions")")) +
               outputOf(spanfireCommand({"spans", source, "--json", "--limit", "0"}));
    };
    for (const std::string protocol : {"grpc", "http/protobuf", "http/json"}) {
        SCOPED_TRACE(protocol);
        const TempDir own;
        Served served(own / "live.spanfire");
        Collector collector(replaced(
            replaced(configurationFor(served, Transport::Grpc), "size_mib: 64", "size_mib: 1"),
            "67108864", "1048576"));
        auto words = collector.flagsFor(protocol);
        words.insert(words.begin(), {"send", all});
        const auto sent = run(spanfireCommand(words));
        EXPECT_EQ(sent.status, 0);
        EXPECT_EQ(sent.err, "");
        collector.stop();
        EXPECT_EQ(recordHashes(datasetIn(own / "live.spanfire").snapshot()),
                  recordHashes(datasetIn(all).snapshot()));
        EXPECT_TRUE(answers(own / "live.spanfire") == answers(all));
    }
}

TEST_F(RealCollector, TakesWhatWeForward) {
    for (const std::string protocol : {"grpc", "http/protobuf", "http/json"}) {
        const TempDir own;
        Served last(own / "last.spanfire");
        Collector collector(configurationFor(last, Transport::Grpc));
        Served first(own / "first.spanfire", collector.flagsFor(protocol, true));
        for (const auto signal : reception::kSignals)
            Client(Transport::Http, first.endpoints)
                .send(signal, requestOf(signal, {.count = kCount}));
        waitUntil([&] {
            return totalsOf(datasetIn(own / "last.spanfire")) ==
                   Totals{kCount, kCount, kCount, kCount};
        });
        EXPECT_EQ(first.stop().err, "");
        collector.stop();
        expectEverySignal(datasetIn(own / "last.spanfire"));
    }
}

TEST_F(RealCollector, WritesFilesThatOpen) {
    auto base = reception::collectorConfiguration({});
    const auto exporter = base.find("  otlp_grpc/spanfire:");
    base.replace(exporter, base.find("service:") - exporter, "EXPORTERS");
    for (const auto* layout : {"format: json", "format: proto", "format: json, compression: zstd",
                               "format: proto, compression: zstd"}) {
        SCOPED_TRACE(layout);
        const TempDir files;
        // A file for each signal, and one that holds all four.
        auto configuration = base;
        auto exporters =
            fmt::format("  file/all: {{path: '{}', {}}}\n", (folder / "all").string(), layout);
        for (const auto signal : reception::kSignals) {
            const auto name = nameOf(signal);
            exporters += fmt::format("  file/{}: {{path: '{}', {}}}\n", name,
                                     (files / name).string(), layout);
            configuration = replaced(
                configuration,
                fmt::format("{}: {{receivers: [otlp], exporters: [otlp_grpc/spanfire]", name),
                fmt::format("{0}: {{receivers: [otlp], exporters: [file/{0}, file/all]", name));
        }
        Collector collector(replaced(configuration, "EXPORTERS", exporters));
        collector.sendEverySignal();
        collector.stop();
        expectEverySignal(*datasetOfFile(files.path()));
        expectEverySignal(*datasetOfFile(folder / "all"));
    }
}

} // namespace
} // namespace spanfire::test
