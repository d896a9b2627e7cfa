#include "net/socket/port.h"

#include "model/base/text.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace spanfire::net {
namespace {

struct SocketName {
    sockaddr_storage storage{};
    socklen_t size = sizeof storage;

    sockaddr* raw() { return reinterpret_cast<sockaddr*>(&storage); }

    reception::Address address() {
        std::array<char, NI_MAXHOST> host{};
        std::array<char, NI_MAXSERV> port{};
        getnameinfo(raw(), size, host.data(), host.size(), port.data(), port.size(),
                    NI_NUMERICHOST | NI_NUMERICSERV);
        return {host.data(), parseInt<std::uint16_t>(port.data()).value_or(0)};
    }
};

void switchOn(const Descriptor& socket, int level, int option) {
    const int on = 1;
    setsockopt(socket.get(), level, option, &on, sizeof on);
}

/// A name such as localhost stands for both families, and more senders can reach IPv4.
const addrinfo* preferIpv4(const addrinfo* candidates) {
    for (const auto* each = candidates; each; each = each->ai_next)
        if (each->ai_family == AF_INET)
            return each;
    return candidates;
}

} // namespace

Result<Port> openPort(const reception::Address& address) {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    if (const int error =
            getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found))
        return fail(Errc::Io, "cannot listen on {}: {}", address.text(), gai_strerror(error));
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owned(found, freeaddrinfo);
    const auto* chosen = preferIpv4(found);

    Descriptor socket(::socket(chosen->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    // Lets a restart take the port at once. Unlike SO_REUSEPORT, it shares it with no one.
    if (socket)
        switchOn(socket, SOL_SOCKET, SO_REUSEADDR);
    SocketName name;
    if (socket && bind(socket.get(), chosen->ai_addr, chosen->ai_addrlen) == 0 &&
        listen(socket.get(), SOMAXCONN) == 0 &&
        getsockname(socket.get(), name.raw(), &name.size) == 0)
        return Port{std::move(socket), name.address()};
    const int error = errno;
    if (error == EADDRINUSE)
        return fail(Errc::Busy, "cannot listen on {}: the port is in use", address.text());
    return fail(Errc::Io, "cannot listen on {}: {}", address.text(), std::strerror(error));
}

std::optional<Accepted> acceptFrom(const Port& port) {
    SocketName name;
    Descriptor socket(
        accept4(port.socket.get(), name.raw(), &name.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket)
        return std::nullopt;
    switchOn(socket, IPPROTO_TCP, TCP_NODELAY);
    return Accepted{std::move(socket), name.address()};
}

} // namespace spanfire::net
