#pragma once

#include "net/socket/port.h"
#include "support/waiting.h"

#include <functional>
#include <string>
#include <thread>

namespace spanfire::test {

/// A TCP connection to IPv4 loopback, for what no well-behaved client would send.
class RawConnection {
public:
    explicit RawConnection(const reception::Address& address);
    explicit RawConnection(net::Descriptor socket) : socket_(std::move(socket)) {}

    void write(const std::string& bytes) const;
    /// What came up to and including the text, or up to the connection's end. Throws on silence.
    std::string readUntil(const std::string& text);
    std::string readToEnd() { return readUntil({}); }

private:
    net::Descriptor socket_;
    std::string unread_;
};

/// Answers one HTTP request at a time on a free loopback port.
class WebServer {
public:
    /// From a request's head to the whole response. It runs on the server's thread.
    using Handler = std::function<std::string(const std::string& head)>;

    explicit WebServer(Handler handler);

    std::string url() const { return "http://" + port_.address.text(); }
    static std::string response(int status, const std::string& body,
                                const std::string& headers = {});

private:
    net::Port port_;
    std::jthread thread_;
};

} // namespace spanfire::test
