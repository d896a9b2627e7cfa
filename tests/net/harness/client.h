#pragma once

#include "model/reception/address.h"
#include "model/reception/status.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace spanfire::test {

using reception::Signal;
using reception::Transport;

struct Answered {
    /// gRPC's status over gRPC, else HTTP's; -1 if no reply came.
    int status = -1;
    std::string body;
    std::map<std::string, std::string> headers; ///< And trailers, by lower-case name.
    bool reusedConnection = false;
};

/// A sender made of libcurl, which shares no code with the servers under test.
class Client {
public:
    Client(Transport transport, const reception::Endpoints& endpoints);

    /// Uses TLS, with a client certificate if one is given.
    Client& tls(const std::string& authority, const std::string& certificate = {},
                const std::string& key = {});
    /// "Name: value", for every later request.
    Client& header(std::string line);
    /// Over gRPC, this also marks the messages as compressed.
    Client& encoding(const std::string& name);
    Client& bearer(const std::string& token) { return header("Authorization: Bearer " + token); }

    Answered send(Signal signal, const std::string& body);
    /// A gRPC call, or an HTTP request with protobuf as its type unless a header says otherwise.
    Answered request(const std::string& path, const std::string& body,
                     const std::string& method = "POST");

private:
    bool grpc_;
    bool secure_ = false;
    bool compressed_ = false;
    std::string address_;
    std::vector<std::string> headers_;
    std::shared_ptr<void> curl_;
};

/// The statuses of the OTLP specification, as `Answered` has them.
struct Statuses {
    int ok, invalid, tooLarge, unavailable, unauthenticated, unknown;
};

constexpr Statuses statusesOf(Transport transport) {
    return transport == Transport::Grpc ? Statuses{0, 3, 8, 14, 16, 12}
                                        : Statuses{200, 400, 413, 503, 401, 404};
}

} // namespace spanfire::test
