#pragma once

#include "net/sending/outcome.h"
#include "net/sending/target.h"

#include <memory>
#include <stop_token>
#include <string>

namespace spanfire::net {

/// A connection to a target, made when it is first needed and again after a failure. It is for one
/// thread at a time, and the target must outlive it.
class Channel {
public:
    virtual ~Channel() = default;

    /// One attempt at one request, which is not compressed yet. A stop ends it soon, as `Later`.
    virtual Outcome send(const std::string& body, std::stop_token stop) = 0;
};

/// Asks over HTTP for Pyroscope's version. Fails if the backend cannot answer for now.
tl::expected<bool, Outcome> askIfPyroscope(const Target& target, std::stop_token stop);

std::unique_ptr<Channel> openHttpChannel(const Target& target);
std::unique_ptr<Channel> openGrpcChannel(const Target& target);

} // namespace spanfire::net
