#pragma once

#include "model/reception/settings.h"
#include "model/reception/status.h"
#include "net/socket/port.h"

#include <chrono>
#include <functional>
#include <list>
#include <string>
#include <thread>

namespace spanfire::net {

/// Accepts connections for either transport on a thread of its own, and bounds their number.
///
/// It hands a connection over once the first bytes show the expected protocol, so that a sender
/// with the wrong port or the wrong idea of TLS gets a reason in the receiver's status. It keeps a
/// duplicate of the socket to see it end: whoever takes one must shut it down, not just close it.
class Listener {
public:
    /// Called on the listener's thread.
    struct Events {
        std::function<void(Descriptor socket, const std::string& peer)> opened;
        std::function<void(const std::string& peer, std::string reason)> refused;
        std::function<void(const std::string& peer)> closed; ///< Optional.
    };

    Listener(Port port, reception::Transport transport, reception::Settings settings,
             Events events);
    /// Frees the port. Connections that were handed over stay open.
    ~Listener();

private:
    using Clock = std::chrono::steady_clock;

    struct Connection {
        Descriptor socket;
        std::string peer;
        Clock::time_point since;
        bool handedOver = false;
    };

    void run(const std::stop_token& stop);
    void acceptWaiting();
    /// Whether the connection lives on.
    bool attend(Connection& connection, bool ready) const;

    Port port_;
    reception::Transport transport_;
    reception::Settings settings_;
    Events events_;
    std::list<Connection> connections_;
    std::jthread thread_;
};

} // namespace spanfire::net
