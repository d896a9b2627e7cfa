#include "net/receiver/receiver_fixture.h"

#include "model/formats/compression.h"
#include "model/formats/otlp/request.h"

#include <otlp_replies.pb.h>

#include <future>

namespace spanfire::test {
namespace {

using formats::Compression;

class Export : public TransportFixture {};
ON_BOTH_TRANSPORTS(Export);

TEST_P(Export, EverySignalIsStoredByTheTimeItIsAcknowledged) {
    listen();
    Totals expected{};
    for (const auto signal : reception::kSignals) {
        const auto answered = client().send(signal, requestOf(signal, {.count = 3}));
        EXPECT_EQ(answered.status, status.ok);
        EXPECT_EQ(answered.body, "") << "a full success leaves partial_success unset";
        expected[static_cast<std::size_t>(signal)] = 3;
        EXPECT_EQ(totals(), expected);
    }
    for (const auto& source : query::overview(dataset()).sources)
        EXPECT_EQ(source.name, "receiver");
}

TEST_P(Export, WhatIsSentAgainOrRebatchedCountsOnce) {
    listen();
    const auto profile = requestOf(Signal::Profiles, {.count = 4});
    EXPECT_EQ(client().send(Signal::Profiles, profile).status, status.ok);
    EXPECT_EQ(client().send(Signal::Profiles, profile).status, status.ok);
    for (const std::uint64_t first : {2, 1})
        client().send(Signal::Traces, requestOf(Signal::Traces, {.first = first, .count = 2}));

    EXPECT_EQ(totals(), (Totals{3, 4, 0, 0}));
    EXPECT_EQ(query::coverage(dataset()).at(0).linkedSamples, 3) << "the spans came later";
    const auto seen = receiver->status();
    EXPECT_EQ(seen.of(Signal::Traces).added, 3);
    EXPECT_EQ(seen.of(Signal::Traces).repeated, 1);
    EXPECT_EQ(seen.of(Signal::Profiles).requests, 2);
    EXPECT_EQ(seen.of(Signal::Profiles).repeated, 4);
    EXPECT_THAT(seen.of(Signal::Profiles).revisions, testing::ElementsAre("1.10"));
    EXPECT_EQ(seen.accepted.front().sender.agent, "test-sender");
    EXPECT_THAT(seen.accepted.front().sender.address, testing::StartsWith("127.0.0.1:"));
}

TEST_P(Export, ProfilesAlsoArriveOnTheExperimentalPath) {
    listen();
    const auto* path =
        GetParam() == Transport::Http
            ? "/v1experimental/profiles"
            : "/opentelemetry.proto.collector.profiles.v1experimental.ProfilesService/Export";
    EXPECT_EQ(client().request(path, requestOf(Signal::Profiles)).status, status.ok);
    EXPECT_EQ(totals(), (Totals{0, 1, 0, 0}));
}

TEST_P(Export, TheRevisionOfRealProfilersIsDetected) {
    SKIP_WITHOUT_CORPUS();
    listen();
    for (const auto* name : {"v1.5-ebpf-offcpu", "v1.7-ebpf", "v1.10-ebpf"}) {
        const auto body = readAll(corpusDir() / "otlp-profiles" / (name + std::string(".pb")));
        EXPECT_EQ(client().send(Signal::Profiles, body).status, status.ok) << name;
    }
    EXPECT_THAT(receiver->status().of(Signal::Profiles).revisions,
                testing::UnorderedElementsAre("1.5", "1.7", "1.10"));
}

/// That gRPC passes on a message whose encoding it does not know is no promise of its.
TEST_P(Export, EachCompressionIsRead) {
    listen();
    std::vector<std::pair<std::string, Compression>> encodings{
        {"gzip", Compression::Gzip},
        {"deflate", Compression::Zlib},
        {"zstd", Compression::Zstd},
        {"lz4", Compression::Lz4},
        {"snappy", Compression::SnappyFramed}};
    if (GetParam() == Transport::Http)
        encodings.insert(encodings.end(), {{"snappy", Compression::SnappyBlock},
                                           {"x-snappy-framed", Compression::SnappyFramed},
                                           {"zlib", Compression::Zlib},
                                           {"GZIP", Compression::Gzip}});
    std::uint64_t sent = 0;
    for (const auto& [name, compression] : encodings) {
        const auto body = compress(compression, requestOf(Signal::Traces, {.first = ++sent}));
        EXPECT_EQ(client().encoding(name).send(Signal::Traces, body).status, status.ok) << name;
    }
    EXPECT_EQ(totals()[0], std::ssize(encodings));
}

TEST_P(Export, AnEmptyRequestSucceedsAndLeavesNoTrace) {
    listen();
    for (const auto signal : reception::kSignals)
        EXPECT_EQ(client().send(signal, "").status, status.ok);
    EXPECT_THAT(query::overview(dataset()).sources, testing::IsEmpty());
}

TEST_P(Export, InvalidRecordsMakeAPartialSuccess) {
    listen();
    const auto answered =
        client().send(Signal::Traces, requestOf(Signal::Traces, {.first = 0, .count = 3}));
    EXPECT_EQ(answered.status, status.ok);
    wire::otlp::ExportResponse response;
    ASSERT_TRUE(response.ParseFromString(answered.body));
    EXPECT_EQ(response.partial_success().rejected(), 1);
    EXPECT_THAT(response.partial_success().error_message(), HasSubstr("id"));
    EXPECT_EQ(totals()[0], 2);
    EXPECT_EQ(receiver->status().of(Signal::Traces).rejected, 1);
}

TEST_P(Export, ADamagedRequestIsRefusedWholeAndTheNextIsTaken) {
    listen();
    const auto body = requestOf(Signal::Traces, {.count = 5});
    const auto zipped = compress(Compression::Gzip, body);
    EXPECT_EQ(client().send(Signal::Traces, body.substr(0, body.size() - 3)).status,
              status.invalid);
    EXPECT_EQ(client().encoding("gzip").send(Signal::Traces, zipped.substr(0, 40)).status,
              status.invalid);
    EXPECT_EQ(totals(), Totals{});

    const auto seen = receiver->status();
    EXPECT_EQ(seen.of(Signal::Traces).refused, 2);
    EXPECT_EQ(seen.refusals.front().sender.transport, GetParam());
    EXPECT_NE(seen.refusals.front().reason, "");
    EXPECT_EQ(sendSpan(client()), status.ok);
}

TEST_P(Export, TheSizeLimitHoldsAsSentAndOnceInflated) {
    const auto fits = requestOf(Signal::Traces, {.paddingBytes = 50'000});
    const auto over = requestOf(Signal::Traces, {.paddingBytes = 50'001});
    settings.maxRequestBytes = fits.size();
    listen();
    EXPECT_EQ(client().send(Signal::Traces, over).status, status.tooLarge);
    EXPECT_THAT(lastRefusal(), HasSubstr("--max-request-size"));
    EXPECT_EQ(
        client().encoding("zstd").send(Signal::Traces, compress(Compression::Zstd, over)).status,
        status.tooLarge);
    EXPECT_THAT(lastRefusal(), HasSubstr("once inflated"));
    EXPECT_EQ(totals(), Totals{});
    EXPECT_EQ(client().send(Signal::Traces, fits).status, status.ok);
}

TEST_P(Export, ARequestAboveGrpcsUsualFourMebibytesIsTaken) {
    listen();
    const auto body = requestOf(Signal::Traces, {.count = 5, .paddingBytes = 1'000'000});
    EXPECT_EQ(client().send(Signal::Traces, body).status, status.ok);
    EXPECT_EQ(totals()[0], 5);
}

TEST_P(Export, AnUnknownPathIsNotFound) {
    listen();
    EXPECT_EQ(client().request("/no.such.Service/Export", "").status, status.unknown);
    EXPECT_THAT(lastRefusal(), HasSubstr("/no.such.Service/Export"));
}

TEST_P(Export, HealthNeedsNoToken) {
    settings.tokenFile = folder.write("token", "secret");
    listen();
    const bool grpc = GetParam() == Transport::Grpc;
    const auto answered = grpc ? client().request("/grpc.health.v1.Health/Check", "")
                               : client().request("/health", "", "GET");
    EXPECT_EQ(answered.status, status.ok);
    EXPECT_EQ(answered.body, grpc ? "\x08\x01" : R"({"status":"SERVING"})");
}

TEST_F(ReceiverFixture, AStoppedReceiverLeavesNoSizeLimitBehind) {
    settings.maxWorkspaceBytes = 1 << 20;
    listen();
    receiver->stop();
    constexpr std::uint64_t kRequests = 30;
    for (std::uint64_t number = 1; number <= kRequests; ++number) {
        const auto body = requestOf(Signal::Traces, {.first = number, .paddingBytes = 100'000});
        must(ingest->offer(must(formats::otlp::decodeRequest(
                               Signal::Traces, formats::otlp::Encoding::Protobuf, body)),
                           {}));
        ingest->drain();
    }
    EXPECT_EQ(totals()[0], kRequests);
}

/// Keeps the writer's thread from committing anything more, for as long as it lives.
class StalledWriter {
public:
    explicit StalledWriter(ingest::Ingest& ingest) {
        const auto entered = std::make_shared<std::promise<void>>();
        must(ingest.push({}, [entered, released = release_.get_future().share()](const auto&) {
            entered->set_value();
            released.wait();
        }));
        entered->get_future().wait();
    }

private:
    std::promise<void> release_;
};

class Backlog : public TransportFixture {
protected:
    /// Sends two requests to a stalled writer whose queue has room for one, and waits until the
    /// other has been turned away.
    void overfill() {
        listen(150'000);
        stall.emplace(*ingest);
        for (const std::uint64_t first : {1, 2})
            answers.push_back(std::async(std::launch::async, [this, first] {
                return client().send(Signal::Traces,
                                     requestOf(Signal::Traces, {first, 1, "shop", 100'000}));
            }));
        waitUntil([&] { return isAnswered(answers[0]) || isAnswered(answers[1]); });
        if (!isAnswered(answers[0]))
            std::swap(answers[0], answers[1]);
    }

    static bool isAnswered(const std::future<Answered>& answer) {
        return answer.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }

    std::vector<std::future<Answered>> answers; ///< The one turned away, then the one queued.
    std::optional<StalledWriter> stall;
};
ON_BOTH_TRANSPORTS(Backlog);

TEST_P(Backlog, AFullQueueAsksToTryAgainAndNothingIsAcknowledgedBeforeItsCommit) {
    overfill();
    auto turnedAway = answers[0].get();
    EXPECT_EQ(turnedAway.status, status.unavailable);
    if (GetParam() == Transport::Http) {
        EXPECT_EQ(turnedAway.headers["retry-after"], "1");
        EXPECT_THAT(turnedAway.body, HasSubstr("google.rpc.RetryInfo"));
    } else {
        EXPECT_NE(turnedAway.headers["grpc-status-details-bin"], "");
    }
    EXPECT_FALSE(isAnswered(answers[1]));

    stall.reset();
    EXPECT_EQ(answers[1].get().status, status.ok);
    EXPECT_EQ(totals()[0], 1);
}

TEST_P(Backlog, StoppingAnswersWhatWasAcceptedAndTurnsTheRestAway) {
    overfill();
    // The ports stay open: libcurl 7.88 drops gRPC's trailers if a GOAWAY follows them closely.
    auto stopped = std::async(std::launch::async, [this] { receiver->stop(); });
    waitUntil([&] { return client().send(Signal::Logs, "").status == status.unavailable; });

    stall.reset();
    EXPECT_EQ(answers[1].get().status, status.ok);
    stopped.get();
    EXPECT_EQ(totals()[0], 1);
}

} // namespace
} // namespace spanfire::test
