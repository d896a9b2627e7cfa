#pragma once

#include "model/analysis/explain/measure/conventions.h"
#include "model/analysis/explain/measure/latency_parts.h"

#include <absl/container/flat_hash_map.h>

#include <deque>

namespace spanfire::analysis::diagnosis {

/// Gives each span its route or its part, and adds those that are new to `LatencyParts`.
class PartCatalog {
public:
    PartCatalog(const Scope& scope, LatencyParts& latency);

    /// Call it for every request before the first `routeOf`, which tells routes apart by their
    /// paths only where those recur.
    void countPath(query::SpanIndex request);
    Index routeOf(query::SpanIndex request);

    /// The request's own span goes by the name of its route.
    Index ownPart(Index route);
    Index ownPart(query::SpanIndex span);
    /// `answer` is the server span, if there is one.
    Index callPart(query::SpanIndex call, const SpanFacts& facts, query::SpanIndex answer);
    /// Equal for the parts of one call's attempts, whether or not a server answered them.
    Index attemptsOf(Index part) const { return attempts_[part]; }

    /// Gives unanswered calls the peer of the answered calls to their address.
    void finish();

    Conventions& conventions() { return conventions_; }

private:
    /// A position in `texts_`; 0 is the empty text.
    using Text = Index;
    using Folded = Memo<std::optional<Text>>;
    /// The service, the span's name and the path.
    using RouteKey = std::array<Index, 3>;
    /// The service, the span's name, the endpoint, the statement and the callee's route.
    using PartKey = std::array<Index, 5>;

    Text intern(std::string_view text);
    Text fold(Folded& known, data::StringId id, std::string (*how)(std::string_view));
    RouteKey routeKey(query::SpanIndex request, const SpanFacts& facts);
    Text endpointOf(const SpanFacts& facts);
    std::string peerName(const SpanFacts& facts, Text endpoint) const;
    Index peerAt(Index caller, Text endpoint, const SpanFacts& facts);
    Index tracedPeer(Index service);
    /// Returns the part, and whether it is new.
    std::pair<Index, bool> findPart(const PartKey& key, std::string_view name);

    const Scope& scope_;
    const data::Dictionary& dictionary_;
    LatencyParts& latency_;
    Conventions conventions_;

    std::deque<std::string> texts_{""};
    absl::flat_hash_map<std::string_view, Text> textIds_{{"", 0}};
    Folded names_;
    Folded paths_;
    Folded statements_;
    absl::flat_hash_map<std::tuple<data::StringId, std::int64_t, data::StringId>, Text> endpoints_;

    absl::flat_hash_map<RouteKey, std::size_t> pathCounts_;
    absl::flat_hash_map<RouteKey, Index> routes_;
    absl::flat_hash_map<PartKey, Index> parts_;
    absl::flat_hash_map<PartKey, Index> firstAttempts_;
    std::vector<Index> attempts_;
    absl::flat_hash_map<std::pair<Index, Text>, Index> peers_; ///< By service or by endpoint.
    absl::flat_hash_map<Index, Index> answeringPeers_;
};

} // namespace spanfire::analysis::diagnosis
