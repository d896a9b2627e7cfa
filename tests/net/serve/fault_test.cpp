#include "net/harness/client.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "net/harness/sockets.h"
#include "support/files.h"

#include <gmock/gmock.h>
#include <sqlite3.h>

#include <atomic>
#include <csignal>
#include <random>

namespace spanfire::test {
namespace {

std::string integrityOf(const std::filesystem::path& file) {
    sqlite3* database = nullptr;
    sqlite3_open(file.c_str(), &database);
    std::string verdict;
    const auto note = [](void* text, int /*columns*/, char** values, char** /*names*/) {
        static_cast<std::string*>(text)->append(values[0]);
        return 0;
    };
    sqlite3_exec(database, "PRAGMA integrity_check", note, &verdict, nullptr);
    sqlite3_close(database);
    return verdict;
}

/// Senders that, like real ones, repeat a request until it is acknowledged and then forget it.
class Fleet {
public:
    static constexpr std::uint64_t kRecords = 25;

    explicit Fleet(std::size_t size) {
        while (senders_.size() < size)
            senders_.emplace_back(
                [this, transport = senders_.size() % 2 == 0 ? Transport::Grpc : Transport::Http](
                    const std::stop_token& stop) { sendUntil(stop, transport); });
    }
    Fleet(const Fleet&) = delete;
    Fleet& operator=(const Fleet&) = delete;
    ~Fleet() { abandoned_ = true; }

    /// With nothing, senders wait: a dead receiver's port may soon be someone else's.
    void aimAt(const std::optional<reception::Endpoints>& endpoints) {
        const std::scoped_lock lock(mutex_);
        endpoints_ = endpoints;
    }

    /// Lets each sender get its last request through, and returns what was sent in all.
    Totals finish() {
        for (auto& sender : senders_)
            sender.request_stop();
        senders_.clear();
        return sent_;
    }

    std::atomic<int> acknowledged = 0;
    std::atomic<int> retried = 0;

private:
    void sendUntil(const std::stop_token& stop, Transport transport) {
        while (!stop.stop_requested()) {
            const auto number = nextRequest_++;
            const auto signal = reception::kSignals[number % reception::kSignals.size()];
            const auto body =
                requestOf(signal, {.first = 1 + number * kRecords, .count = kRecords});
            while (!abandoned_ && !deliver(transport, signal, body))
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
            const std::scoped_lock lock(mutex_);
            sent_[static_cast<std::size_t>(signal)] += kRecords;
            ++acknowledged;
        }
    }

    bool deliver(Transport transport, Signal signal, const std::string& body) {
        std::unique_lock lock(mutex_);
        const auto endpoints = endpoints_;
        lock.unlock();
        if (!endpoints)
            return false;
        const int status = Client(transport, *endpoints).send(signal, body).status;
        const auto known = statusesOf(transport);
        EXPECT_THAT(status, testing::AnyOf(known.ok, known.unavailable, -1));
        retried += status != known.ok;
        return status == known.ok;
    }

    std::mutex mutex_;
    std::optional<reception::Endpoints> endpoints_;
    Totals sent_{};
    std::atomic<std::uint64_t> nextRequest_ = 0;
    std::atomic<bool> abandoned_ = false;
    std::vector<std::jthread> senders_;
};

TEST(Faults, TwentyKillsUnderLoadLoseNothingAndDoubleNothing) {
    const TempDir folder;
    const auto workspace = folder / "live.spanfire";
    std::mt19937 random(1);
    Fleet fleet(8);
    for (int kill = 0; kill < 20; ++kill) {
        Served served(workspace);
        fleet.aimAt(served.endpoints);
        const int enough = fleet.acknowledged + 1 + static_cast<int>(random() % 30);
        waitUntil([&] { return fleet.acknowledged >= enough; });
        served.process.signal(SIGKILL);
        fleet.aimAt(std::nullopt);
        EXPECT_EQ(served.process.wait().status, 128 + SIGKILL);
    }
    Served served(workspace);
    fleet.aimAt(served.endpoints);
    const auto sent = fleet.finish();
    EXPECT_EQ(served.stop().status, 0);

    EXPECT_GT(fleet.retried, 0) << "no kill met a request";
    const auto data = datasetIn(workspace);
    EXPECT_EQ(totalsOf(data), sent);
    EXPECT_EQ(query::overview(data).types.at(0).total, sent[1] * kSampleValue);
    EXPECT_EQ(integrityOf(workspace), "ok");
}

TEST(Faults, GrpcMetadataPastTheLimitIsRefusedWithALogLine) {
    const TempDir folder;
    Served served(folder / "live.spanfire");
    const auto sent =
        run(spanfireCommand({"send", folder.write("spans", requestOf(Signal::Traces)), "--protocol",
                             "grpc", "--to", "http://" + served.endpoints.grpc->text()}),
            {{"OTEL_EXPORTER_OTLP_HEADERS", "authorization=" + std::string(70'000, 't')}});
    EXPECT_EQ(sent.status, 1);
    EXPECT_THAT(served.stop().err, testing::HasSubstr("metadata is larger than 64"));
}

TEST(Faults, AFullDiskAsksToTryAgainAndTheRetryIsStoredOnceThereIsRoom) {
    const TempDir folder;
    const auto workspace = folder / "live.spanfire";
    Served served(workspace);
    const auto send = [&](Transport transport, std::int64_t number) {
        const RequestSpec spec{.first = std::uint64_t(number), .paddingBytes = 100'000};
        return Client(transport, served.endpoints)
            .send(Signal::Traces, requestOf(Signal::Traces, spec))
            .status;
    };
    const auto health = [&] {
        return Client(Transport::Http, served.endpoints).request("/health", "", "GET").status;
    };
    // Less than a trial write, so that merging the log cannot make room.
    served.limitFileSize(400'000);
    std::int64_t stored = 0;
    while (stored < 100 && send(Transport::Http, stored + 1) == 200)
        ++stored;
    ASSERT_GT(stored, 0);
    EXPECT_EQ(send(Transport::Http, stored + 1), 503);
    EXPECT_EQ(send(Transport::Grpc, stored + 2), 14);
    EXPECT_EQ(totalsOf(datasetIn(workspace))[0], stored);
    EXPECT_EQ(health(), 503);
    EXPECT_EQ(
        Client(Transport::Grpc, served.endpoints).request("/grpc.health.v1.Health/Check", "").body,
        "\x08\x02");

    served.limitFileSize(std::nullopt);
    waitUntil([&] { return health() == 200; }); // With no sender trying.
    EXPECT_EQ(send(Transport::Http, stored + 1), 200);
    EXPECT_EQ(send(Transport::Grpc, stored + 2), 0);
    const auto finished = served.stop();
    EXPECT_EQ(finished.status, 0);
    EXPECT_THAT(finished.err, testing::HasSubstr("refused traces"));
    EXPECT_EQ(totalsOf(datasetIn(workspace))[0], stored + 2);
    EXPECT_EQ(integrityOf(workspace), "ok");
}

} // namespace
} // namespace spanfire::test
