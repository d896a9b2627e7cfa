#pragma once

#include "model/query/entities/traffic.h"

#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace spanfire::analysis {

struct Finding;

/// Who calls whom.
struct ServiceMap {
    struct Node {
        std::string name;
        std::string space; ///< Its `service.namespace`, only if another service has its name.
        query::Peer::Kind kind = query::Peer::Kind::Service;
        std::vector<query::Matcher> matchers; ///< They select its spans, or else the calls to it.
        /// The requests that it served; if it sends no spans, the calls to it.
        query::Traffic traffic;
        bool sendsSpans = false;

        /// "cart", or "shop/cart" if the name is not enough.
        std::string label() const { return space.empty() ? name : space + "/" + name; }
    };

    struct Call {
        std::size_t from = 0; ///< Positions in `nodes`.
        std::size_t to = 0;
        /// They select the requests that answered these calls or, if most had no answer, the calls.
        std::vector<query::Matcher> matchers;
        /// As the caller saw them, where it recorded a client span. A call failed if either end
        /// did.
        query::Traffic traffic;
    };

    std::vector<Node> nodes; ///< By name.
    std::vector<Call> calls; ///< By caller, then by callee.
};

/// The services of the selected spans and their descendants, with the calls to and from them.
Result<ServiceMap> serviceMap(const query::Dataset& data, const query::Selection& selection,
                              std::stop_token stop = {});

/// The selection without the parts that a map only highlights: a service or a call, and a span, a
/// trace or an operation.
query::Selection mapContext(query::Selection selection);

/// The service that the first finding blames.
struct Blame {
    std::string service; ///< Empty if none is to blame.
    std::string reason;  ///< The finding's title.

    bool operator==(const Blame&) const = default;
};

/// An improvement or a blind spot is no fault, and blames nobody.
Blame blameOf(std::span<const Finding> findings);

} // namespace spanfire::analysis
