#include "net/receiver/receiver_fixture.h"

#include "net/otlp/statistics.h"

namespace spanfire::test {
namespace {

class Concurrency : public ReceiverFixture {
protected:
    static constexpr std::uint64_t kSenders = 4;
    static constexpr std::uint64_t kRounds = 10;
    static constexpr std::uint64_t kRecords = 20;

    void sendAll(std::uint64_t sender) const {
        const auto transport = sender % 2 == 0 ? Transport::Grpc : Transport::Http;
        Client client(transport, endpoints);
        for (std::uint64_t round = 0; round < kRounds; ++round)
            for (const auto signal : reception::kSignals) {
                const RequestSpec spec{.first = 1 + (sender * kRounds + round) * kRecords,
                                       .count = kRecords,
                                       .service = fmt::format("service-{}", sender)};
                EXPECT_EQ(client.send(signal, requestOf(signal, spec)).status,
                          statusesOf(transport).ok);
            }
    }

    /// Both readers share each dataset, so that they race to build its indexes.
    void queryUntil(const std::stop_token& stop) const {
        for (std::int64_t samples = 0; !stop.stop_requested();) {
            const auto data = dataset();
            const std::jthread other([&] { query::coverage(data); });
            const auto all = query::overview(data);
            EXPECT_GE(all.samples, std::exchange(samples, all.samples));
            EXPECT_EQ(all.spans % kRecords, 0) << "a request is seen whole or not at all";
            EXPECT_EQ(all.types.empty() ? 0 : all.types[0].total, all.samples * kSampleValue);
            EXPECT_EQ(receiver->status().refused, 0);
        }
    }
};

/// The test that ThreadSanitizer has most to look at in.
TEST_F(Concurrency, QueriesSeeWholeRequestsWhileBothTransportsReceive) {
    listen();
    {
        const std::jthread reader([this](const std::stop_token& stop) { queryUntil(stop); });
        const std::jthread another([this](const std::stop_token& stop) { queryUntil(stop); });
        std::vector<std::jthread> senders;
        while (senders.size() < kSenders)
            senders.emplace_back([this, sender = senders.size()] { sendAll(sender); });
    }
    constexpr std::int64_t kEach = kSenders * kRounds * kRecords;
    EXPECT_EQ(totals(), (Totals{kEach, kEach, kEach, kEach}));
    for (const auto& service : query::coverage(dataset()))
        EXPECT_EQ(service.linkedSamples, kRounds * kRecords) << service.service;
}

TEST(Statistics, RatesLookBackTenSecondsAndListsStayShort) {
    using std::chrono::seconds;
    net::Statistics statistics;
    const net::Statistics::Clock::time_point start;
    statistics.record({.signal = Signal::Logs, .refused = true, .reason = "first"}, start);
    for (int second = 0; second < 100; ++second)
        statistics.record({.signal = Signal::Traces, .added = 7}, start + seconds(second));

    const auto status = statistics.status(start + seconds(99));
    EXPECT_EQ(status.of(Signal::Traces).added, 700);
    EXPECT_DOUBLE_EQ(status.of(Signal::Traces).perSecond, 7);
    EXPECT_EQ(status.of(Signal::Logs).refused, 1);
    EXPECT_EQ(status.accepted.size(), 50U);
    EXPECT_EQ(status.refusals.at(0).reason, "first");
    EXPECT_EQ(statistics.status(start + seconds(109)).of(Signal::Traces).perSecond, 0);
}

} // namespace
} // namespace spanfire::test
