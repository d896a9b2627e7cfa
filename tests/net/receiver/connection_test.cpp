#include "net/receiver/receiver_fixture.h"

#include <list>

namespace spanfire::test {
namespace {

using namespace std::chrono_literals;

std::string http2Frame(char type, char flags, char stream, const std::string& payload) {
    const auto size = payload.size();
    return std::string{
               0,     static_cast<char>(size >> 8), static_cast<char>(size), type, flags, 0, 0, 0,
               stream} +
           payload;
}

class Connections : public TransportFixture {
protected:
    static bool isGrpc() { return GetParam() == Transport::Grpc; }

    /// A connection that the server has answered on, with no request under way.
    RawConnection established() const {
        RawConnection connection(address());
        if (isGrpc()) {
            const auto settingsAck = http2Frame(4, 1, 0, "");
            connection.write("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + http2Frame(4, 0, 0, ""));
            connection.readUntil(settingsAck);
            connection.write(settingsAck);
        } else {
            connection.write("GET /health HTTP/1.1\r\nHost: x\r\n\r\n");
            connection.readUntil("}");
        }
        return connection;
    }

    /// The head of a request whose body never comes.
    static std::string unfinishedRequest() {
        if (!isGrpc())
            return "POST /v1/logs HTTP/1.1\r\nContent-Type: application/json\r\n"
                   "Content-Length: 100\r\n\r\n{";
        std::string fields;
        for (const auto& [name, value] : std::vector<std::pair<std::string, std::string>>{
                 {":method", "POST"},
                 {":scheme", "http"},
                 {":path", "/opentelemetry.proto.collector.logs.v1.LogsService/Export"},
                 {":authority", "x"},
                 {"content-type", "application/grpc"},
                 {"te", "trailers"}})
            fields += fmt::format("{}{}{}{}{}", '\0', static_cast<char>(name.size()), name,
                                  static_cast<char>(value.size()), value);
        return http2Frame(1, 4, 1, fields);
    }
};
ON_BOTH_TRANSPORTS(Connections);

TEST_P(Connections, OneThatNeverSpeaksIsClosed) {
    settings.requestTimeout = 100ms;
    listen();
    EXPECT_EQ(RawConnection(address()).readToEnd(), "");
}

TEST_P(Connections, AnIdleOneIsClosed) {
    settings.idleTimeout = 200ms;
    listen();
    EXPECT_NO_THROW(established().readToEnd());
}

TEST_P(Connections, ASlowRequestIsGivenUp) {
    settings.requestTimeout = 1s;
    listen();
    RawConnection connection(address());
    connection.write(
        (isGrpc() ? "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + http2Frame(4, 0, 0, "") : "") +
        unfinishedRequest());
    EXPECT_THAT(refusalNumber(1), HasSubstr("took too long"));
}

TEST_P(Connections, TheirNumberIsBoundedAndAClosedOneMakesRoom) {
    settings.maxConnections = 3;
    listen();
    std::list<RawConnection> open;
    while (open.size() < settings.maxConnections)
        open.push_back(established());
    EXPECT_EQ(sendSpan(client()), -1);
    EXPECT_THAT(refusalNumber(1), HasSubstr("--max-connections"));

    open.pop_back();
    // More than the limit, one after another, so that a slot which leaks would show.
    for (int round = 0; round < 5; ++round)
        waitUntil([&] { return sendSpan(client()) == status.ok; });
    EXPECT_EQ(totals()[0], 1);
}

TEST_P(Connections, OpenOnesDoNotKeepTheReceiverFromStoppingOrRestarting) {
    settings.requestTimeout = settings.idleTimeout = 1h;
    listen();
    auto idle = established();
    auto slow = established();
    slow.write(unfinishedRequest());
    receiver.reset();
    idle.readToEnd();
    slow.readToEnd();

    settings.endpoints = {{}, {}};
    (isGrpc() ? settings.endpoints.grpc : settings.endpoints.http) = address();
    listen();
    EXPECT_EQ(sendSpan(client()), status.ok);
}

TEST_P(Connections, TheOtherTransportsPortIsNamedAsTheMistake) {
    listen();
    EXPECT_EQ(sendSpan({GetParam(), {endpoints.http, endpoints.grpc}}), -1);
    EXPECT_THAT(refusalNumber(1), HasSubstr(isGrpc() ? "use the gRPC port" : "use the HTTP port"));
}

TEST_P(Connections, ABusyPortIsNamedAndAFreeOneIsOffered) {
    listen();
    auto other = settings;
    (isGrpc() ? other.endpoints.grpc : other.endpoints.http) = address();
    const auto second = core::Receiver::open(other);
    ASSERT_FALSE(second);
    EXPECT_EQ(second.error().code, Errc::Busy);
    EXPECT_THAT(second.error().message, HasSubstr(address().text()));

    const auto offered = core::withFreePorts(other.endpoints);
    EXPECT_NE(isGrpc() ? offered.grpc : offered.http, address());
    EXPECT_EQ((isGrpc() ? offered.http : offered.grpc)->port, 0) << "the other one was not busy";
}

} // namespace
} // namespace spanfire::test
