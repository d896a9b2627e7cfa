#pragma once

#include "model/query/entities/entity_activity.h"
#include "model/query/selection/selection.h"

#include <span>
#include <string>
#include <vector>

namespace spanfire::query {

/// A service that others call, but that sends nothing.
struct SilentPeer {
    std::string name;
    Matcher matcher; ///< Selects the calls to it.
    std::vector<SpanIndex> calls;
};

/// Sorted by name. Databases and queues are left out, since nobody expects spans from them.
std::vector<SilentPeer> silentPeers(const Dataset& data, std::span<const Activity> activities);

/// What a client span calls the other end: by name, else by address; empty if it does not say.
std::string peerNamedBy(const data::Dictionary& dictionary, data::AttributesId attributes);

/// The same, but a database or a queue without a name goes by its product: "postgresql".
std::string peerOrStoreNamedBy(const data::Dictionary& dictionary, data::AttributesId attributes);

/// Whether a call may name its peer by this attribute.
bool isPeerKey(std::string_view key);

/// The other end of calls that have no answer in their traces.
struct Peer {
    enum class Kind {
        Service, ///< It sends telemetry; these calls did not reach it, or its spans are missing.
        Silent,
        Store, ///< A database or a queue.
    };

    std::string name;
    Kind kind = Kind::Service;
    Matcher matcher; ///< Selects the calls to it.
    std::vector<SpanIndex> calls;
};

/// "service", "silent", "store".
std::string_view nameOf(Peer::Kind kind);

/// The unanswered calls that say whom they call. A peer that goes by several names or addresses is
/// listed for each.
std::vector<Peer> unansweredCalls(const Dataset& data, std::span<const Activity> activities);

/// The calls of one operation of one service.
struct Caller {
    std::string service;
    std::string operation;
    std::int64_t calls = 0;
    std::int64_t errors = 0;
    double waitNs = 0;    ///< Over all of the calls.
    double requestNs = 0; ///< The whole duration of the requests that made them.
};

/// The longest wait first.
std::vector<Caller> callersIn(const Dataset& data, std::span<const SpanIndex> calls);

} // namespace spanfire::query
