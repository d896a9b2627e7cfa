#include "model/store/workspace.h"
#include "net/harness/client.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "support/files.h"
#include "support/output.h"
#include "support/results.h"
#include "support/story.h"
#include "support/waiting.h"

#include <gmock/gmock.h>

#include <csignal>
#include <future>
#include <random>
#include <set>

/// Random things are done to a workspace by the real program. After each, the file must hold what
/// a simple model says.
namespace spanfire::test {
namespace {

namespace fs = std::filesystem;

/// A span, log record or metric point by its number; a profile by that of its first sample.
using RecordId = std::pair<Signal, std::int64_t>;

struct Message {
    Signal signal{};
    std::string body;
    std::vector<RecordId> records;
};

std::multiset<RecordId> recordsIn(const store::Snapshot& snapshot) {
    std::multiset<RecordId> found;
    const auto add = [&](Signal signal, std::int64_t timeNs) {
        found.emplace(signal, (timeNs - kEpochNs) / kMs);
    };
    for (const auto& span : snapshot.spans)
        add(Signal::Traces, span.startNs);
    for (const auto& stored : snapshot.profiles)
        add(Signal::Profiles, stored.profile->timeNs);
    for (const auto& log : snapshot.logs)
        add(Signal::Logs, log.timeNs);
    for (const auto& point : snapshot.metrics)
        add(Signal::Metrics, point.timeNs);
    return found;
}

/// Imported records stay. Received ones stay too, except that a size limit drops the oldest.
struct WorkspaceModel {
    void receive(const Message& message) {
        for (const auto& record : message.records)
            if (!imported.contains(record) && std::ranges::count(received, record) == 0)
                received.push_back(record);
    }

    void import(const Message& message) {
        for (const auto& record : message.records) {
            imported.insert(record);
            alsoImported += std::erase(received, record);
        }
    }

    void dropOldestThatAreNotIn(const std::multiset<RecordId>& stored) {
        const auto kept =
            std::ranges::find_if(received, [&](auto id) { return stored.contains(id); });
        dropped += kept - received.begin();
        received.erase(received.begin(), kept);
    }

    std::multiset<RecordId> records() const {
        std::multiset<RecordId> all(imported.begin(), imported.end());
        all.insert(received.begin(), received.end());
        return all;
    }

    std::set<RecordId> imported;
    std::vector<RecordId> received; ///< Oldest first.
    std::size_t alsoImported = 0;
    std::size_t dropped = 0;
};

class RandomUse : public testing::TestWithParam<int> {
protected:
    /// From few numbers, so that messages overlap and repeat.
    Message anyMessage() {
        constexpr std::uint64_t kCount = 6;
        const auto signal = reception::kSignals[random_() % reception::kSignals.size()];
        const auto first = 1 + 3 * (random_() % 12);
        Message message{signal, requestOf(signal, {.first = first, .count = kCount})};
        for (auto number = first; number < first + (signal == Signal::Profiles ? 1 : kCount);
             ++number)
            message.records.emplace_back(signal, number);
        return message;
    }

    int post(const Message& message) {
        const auto transport = random_() % 2 == 0 ? Transport::Http : Transport::Grpc;
        return Client(transport, served_->endpoints).send(message.signal, message.body).status -
               statusesOf(transport).ok;
    }

    void receive(const Message& message) {
        if (!served_)
            served_.emplace(path);
        ASSERT_EQ(post(message), 0);
        model.receive(message);
    }

    void stop() {
        if (served_) {
            EXPECT_EQ(served_->stop().status, 0);
        }
        served_.reset();
    }

    void import() {
        stop();
        // Often what was received a moment ago.
        const auto message = random_() % 2 == 0 && !recent_.body.empty() ? recent_ : anyMessage();
        outputOf(
            spanfireCommand({"import", "-w", path,
                             folder.write(fmt::format("file-{}", random_() % 3), message.body)}));
        model.import(message);
    }

    /// With a request under way, which is then stored whole or not at all.
    void kill() {
        receive(anyMessage());
        const auto message = anyMessage();
        const auto delay = std::chrono::microseconds(random_() % 4000);
        auto refusal = std::async(std::launch::async, [&] { return post(message); });
        std::this_thread::sleep_for(delay);
        served_->process.signal(SIGKILL);
        const bool acknowledged = refusal.get() == 0;
        served_->process.wait();
        served_.reset();
        if (acknowledged || stored(path) != model.records())
            model.receive(message);
    }

    /// Goes on with a copy of the main file alone.
    void copy() {
        const auto to = nextPath();
        if (served_)
            waitUntil([&] { return fs::file_size(path.string() + "-wal") == 0; });
        else
            outputOf(spanfireCommand({"info", path}));
        fs::copy_file(path, to);
        stop();
        path = to;
    }

    /// Goes on with what the window would save after opening it.
    void save() {
        const auto to = nextPath();
        must(must(must(store::Workspace::open(path, store::Access::Read))->temporaryCopy())
                 ->saveAs(to));
        stop();
        path = to;
    }

    void retain() {
        stop();
        served_.emplace(path, std::vector<std::string>{"--max-size", "1MiB"});
        for (auto left = 2 + random_() % 8; left > 0; --left) {
            const auto number = nextLarge_++;
            receive({Signal::Traces,
                     requestOf(Signal::Traces, {.first = number, .paddingBytes = 200'000}),
                     {{Signal::Traces, number}}});
            const auto now = stored(path);
            EXPECT_TRUE(now.contains({Signal::Traces, number}));
            model.dropOldestThatAreNotIn(now);
        }
        stop();
    }

    void rebuild() {
        stop();
        EXPECT_THAT(outputOf(spanfireCommand({"rebuild", "-w", path, "--json"})),
                    testing::HasSubstr(R"("removed":0,"added":0)"));
    }

    void doSomething() {
        switch (random_() % 12) {
        case 0:
        case 1:
        case 2:
            return import();
        case 3:
            return kill();
        case 4:
            return copy();
        case 5:
            return save();
        case 6:
        case 7:
            return retain();
        case 8:
            return rebuild();
        default:
            receive(anyMessage());
            return receive(recent_ = anyMessage());
        }
    }

    static std::multiset<RecordId> stored(const fs::path& file) {
        return recordsIn(datasetIn(file).snapshot());
    }

    TempDir folder;
    fs::path path = folder / "0.spanfire";
    WorkspaceModel model;

private:
    fs::path nextPath() { return folder / fmt::format("{}.spanfire", ++files_); }

    std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
    std::optional<Served> served_;
    Message recent_;
    std::uint64_t nextLarge_ = 1000;
    int files_ = 0;
};

TEST_P(RandomUse, TheWorkspaceHoldsWhatTheModelSays) {
    receive(anyMessage());
    for (int step = 0; step < 60; ++step) {
        doSomething();
        ASSERT_THAT(stored(path), testing::ContainerEq(model.records())) << "after step " << step;
    }
    EXPECT_GT(model.dropped, 0U);
    EXPECT_GT(model.alsoImported, 0U);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomUse, testing::Values(1, 2, 3));

} // namespace
} // namespace spanfire::test
