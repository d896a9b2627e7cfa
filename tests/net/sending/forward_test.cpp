#include "model/data/attributes.h"
#include "net/harness/client.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "net/harness/sockets.h"
#include "net/sending/forwarder.h"
#include "net/sending/reserved_port.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <csignal>

namespace spanfire::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Forward : public testing::TestWithParam<std::string> {
protected:
    Served startRelay(std::vector<std::string> flags = {}) const {
        flags.insert(flags.end(), {"--forward", port.url(), "--forward-protocol", GetParam()});
        return Served(relay, flags);
    }
    Served startBackend(const std::filesystem::path& path,
                        std::vector<std::string> flags = {}) const {
        flags.insert(flags.end(), {GetParam() == "grpc" ? "--grpc" : "--http", port.address});
        return Served(path, flags);
    }

    static void sendEverySignal(const Served& to, std::uint64_t first, std::uint64_t count) {
        for (const auto signal : reception::kSignals)
            ASSERT_EQ(Client(Transport::Http, to.endpoints)
                          .send(signal, requestOf(signal, {first, count}))
                          .status,
                      200);
    }
    static void awaitEach(const std::filesystem::path& path, std::int64_t count) {
        waitUntil([&] { return totalsOf(datasetIn(path)) == Totals{count, count, count, count}; });
    }

    TempDir folder;
    const ReservedPort port;
    const std::filesystem::path relay = folder / "relay.spanfire";
    const std::filesystem::path backend = folder / "backend.spanfire";
};

TEST_P(Forward, WhatWasReceivedIsSentBeforeTheEndAndOnlyOnce) {
    ASSERT_EQ(run(spanfireCommand({"import", "-w", relay, demoDir()})).status, 0);
    for (std::uint64_t round = 0; round < 2; ++round) {
        // A new backend each time would show whatever was sent again, or was only imported.
        const auto path = folder / fmt::format("backend{}.spanfire", round);
        const auto behind = startBackend(path);
        auto front = startRelay();
        sendEverySignal(front, 1 + 10 * round, 4);
        awaitEach(path, 4);
        sendEverySignal(front, 5 + 10 * round, 3);
        EXPECT_EQ(front.stop().err, "");
        EXPECT_EQ(totalsOf(datasetIn(path)), (Totals{7, 7, 7, 7}));
    }
}

TEST_P(Forward, ARenewedTokenIsSentWithoutARestart) {
    const auto behind = startBackend(backend, {"--token-file", folder.write("wanted", "new")});
    auto front = startRelay({"--forward-token-file", folder.write("sent", "old")});
    sendEverySignal(front, 1, 2);
    front.process.waitForLine("wrong bearer token");
    folder.write("sent", "new");
    awaitEach(backend, 2);
}

TEST_P(Forward, ItResumesAfterAKillAndOnceTheBackendIsBack) {
    {
        auto killed = startRelay();
        sendEverySignal(killed, 1, 5);
        killed.process.waitForLine("logs wait in the workspace: " + port.url() +
                                   ": cannot connect");
        killed.process.signal(SIGKILL);
        killed.process.wait();
    }
    EXPECT_THAT(
        startRelay().stop().err,
        HasSubstr("for the next start: 5 spans, 5 sample records, 5 log records, 5 data points"));
    auto front = startRelay();
    sendEverySignal(front, 6, 5);
    front.process.waitForLine("traces wait in the workspace");
    const auto behind = startBackend(backend);
    awaitEach(backend, 10);
    front.process.waitForLine("traces get through again");
    EXPECT_THAT(front.stop().err, Not(HasSubstr("next start")));
}

TEST_P(Forward, ABackendThatHangsHoldsUpNeitherSendersNorTheEnd) {
    const auto behind = startBackend(backend);
    behind.process.signal(SIGSTOP);
    auto front = startRelay({"--forward-timeout", "24h"});
    for (std::uint64_t first = 1; first <= 20; ++first)
        sendEverySignal(front, first, 1);
    const auto done = front.stop();
    EXPECT_EQ(done.status, 0);
    EXPECT_THAT(done.err, HasSubstr("for the next start: 20 spans"));
}

TEST_P(Forward, AWrongTokenLosesNothingAndNoSecretIsKept) {
    const std::string right = folder.write("right", "right-secret");
    const auto behind = startBackend(backend, {"--token-file", right});
    auto wrong = startRelay({"--forward-token-file", folder.write("wrong", "wrong-secret")});
    sendEverySignal(wrong, 1, 2);
    wrong.process.waitForLine("wrong bearer token");
    auto said = wrong.stop().err;
    auto mended = startRelay({"--forward-token-file", right});
    awaitEach(backend, 2);
    said += mended.stop().err;
    EXPECT_THAT(said + readAll(relay), Not(HasSubstr("-secret")));
}

INSTANTIATE_TEST_SUITE_P(Over, Forward, testing::Values("grpc", "http/protobuf"),
                         [](const auto& each) {
                             return each.param.substr(each.param.find('/') + 1);
                         });

TEST(ForwardCommand, WhatTheSizeLimitDropsUnsentIsCountedExactly) {
    constexpr std::int64_t kSpans = 600;
    const TempDir folder;
    const ReservedPort port;
    const std::vector<std::string> flags{"--forward", port.url(), "--max-size", "2MiB"};
    Served front(folder / "relay.spanfire", flags);
    Client client(Transport::Http, front.endpoints);
    for (std::uint64_t first = 1; first <= kSpans; first += 10)
        client.send(Signal::Traces, requestOf(Signal::Traces, {first, 10, "shop", 8000}));
    const auto said = front.stop().err;
    const auto kept = totalsOf(datasetIn(folder / "relay.spanfire"))[0];
    ASSERT_LT(kept, kSpans);
    EXPECT_THAT(said, HasSubstr(fmt::format("never forwarded: {} spans so far", kSpans - kept)));
    EXPECT_THAT(said, HasSubstr(fmt::format("for the next start: {} spans", kept)));

    const Served behind(folder / "backend.spanfire", {"--http", port.address});
    const Served again(folder / "relay.spanfire", flags);
    waitUntil([&] { return totalsOf(datasetIn(folder / "backend.spanfire"))[0] == kept; });
}

TEST(ForwardCommand, ASetupThatCannotWorkIsRefusedBeforeAWorkspaceIsCreated) {
    const TempDir folder;
    const ReservedPort port;
    const std::pair<std::vector<std::string>, std::string> cases[] = {
        {{"--forward", port.url()}, "forward to itself"},
        {{"--forward-protocol", "grpc"}, "need --forward URL"},
        {{"--forward", port.url() + "?key=1"}, "secrets go in"},
        {{"--forward", port.url(), "--forward-token-file", folder / "none"}, "none: No such file"}};
    for (auto [flags, message] : cases) {
        flags.insert(flags.begin(),
                     {"serve", "-w", folder / "w", "--grpc", "off", "--http", port.address});
        const auto done = run(spanfireCommand(flags));
        EXPECT_NE(done.status, 0);
        EXPECT_THAT(done.err, HasSubstr(message));
        EXPECT_TRUE(is_empty(folder.path()));
    }
}

/// A forwarder in this process, fed without a receiver.
class Forwarding : public testing::Test {
protected:
    void receive(const Story& story) {
        must(queue.offer(story.batch(), {}));
        queue.drain();
    }
    void forwardTo(const std::string& url) {
        const auto none = [](const std::string&) { return std::string(); };
        forwarder = must(net::Forwarder::start(must(net::resolveTargets({url}, none)), *workspace));
    }
    reception::Delivery of(Signal signal) const { return forwarder->status().at(signal); }

    TempDir folder;
    std::shared_ptr<store::Workspace> workspace = must(store::Workspace::temporary());
    ingest::Ingest queue{workspace};
    std::unique_ptr<net::Forwarder> forwarder;
};

TEST_F(Forwarding, ProfilesTakeTraceIdsAndResourcesFromTheSpansAroundThem) {
    Story earlier;
    earlier.service("shop").span({.id = 1, .trace = 11});
    Story profiles;
    profiles.profile({{"agreed", 1, 1}, {"unlinked", 2}});
    profiles.profile({{"one", 4, 1}, {"other", 8, 2}, {"unknown", 16, 3}});
    Story later;
    later.service("stock").span({.id = 2, .trace = 22});
    for (const auto* story : {&earlier, &profiles, &later})
        receive(*story);
    const Served behind(folder / "backend.spanfire");
    forwardTo("http://" + behind.endpoints.http->text());
    waitUntil([&] { return of(Signal::Profiles).sent == 5; });

    const auto arrived = datasetIn(folder / "backend.spanfire");
    std::vector<std::string> rows;
    for (std::uint32_t at = 0; at < arrived.profileCount(); ++at) {
        const auto profile = store::readProfile(arrived.snapshot(), at);
        for (std::size_t row = 0; row < profile.samples.size(); ++row)
            rows.push_back(fmt::format("{} {} {}", profile.samples.values[0][row],
                                       data::serviceName(arrived.dictionary(), profile.resource),
                                       profile.links[profile.samples.link[row]].trace.low));
    }
    EXPECT_THAT(rows, testing::UnorderedElementsAre("1 shop 11", "2 shop 0", "4 shop 11",
                                                    "8 stock 22", "16  0"));
}

TEST_F(Forwarding, ASignalThatIsNotTakenWaitsAndABadRequestIsPassedOver) {
    const WebServer server([](const std::string& head) {
        return WebServer::response(head.starts_with("POST /v1/traces") ? 200
                                   : head.starts_with("POST /v1/logs") ? 400
                                                                       : 404,
                                   "");
    });
    Story story;
    story.profile({{"main"}});
    story.log(0, "bad");
    story.span({.id = 1});
    receive(story);
    forwardTo(server.url());
    waitUntil([&] {
        return of(Signal::Traces).sent == 1 && of(Signal::Logs).refused == 1 &&
               !of(Signal::Profiles).obstacle.empty();
    });
    forwarder->finish();
    EXPECT_EQ(listRecords(forwarder->status(), &reception::Delivery::waiting), "1 sample record");
    EXPECT_THAT(of(Signal::Profiles).obstacle, HasSubstr("HTTP 404"));
    EXPECT_THAT(lossesOf(forwarder->status())["logs refused"], HasSubstr("1 log record: HTTP 400"));
}

} // namespace
} // namespace spanfire::test
