#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// What a receiver is told and what it reports, as plain values that the network layer, the command
/// line and the window share.
namespace spanfire::reception {

struct Address {
    std::string host; ///< A name or a numeric address, without brackets.
    std::uint16_t port = 0;

    /// "127.0.0.1:4317", "[::1]:4317".
    std::string text() const;
    bool operator==(const Address&) const = default;
};

/// "HOST:PORT", "[IPV6]:PORT" or a bare port, which is on loopback. "off" is no address.
Result<std::optional<Address>> parseAddress(std::string_view text);

/// The inverse of `parseAddress`.
std::string textOf(const std::optional<Address>& address);

/// Whether only this machine can reach the host. No name is looked up.
bool isLoopback(std::string_view host);

/// Where each transport listens; nothing for one that is off.
struct Endpoints {
    std::optional<Address> grpc = Address{"127.0.0.1", 4317};
    std::optional<Address> http = Address{"127.0.0.1", 4318};

    bool operator==(const Endpoints&) const = default;
};

} // namespace spanfire::reception
