#include "model/analysis/service_map.h"

#include "model/analysis/explain/findings.h"
#include "model/analysis/requests.h"
#include "model/query/selection/filter.h"

#include <algorithm>
#include <map>
#include <set>

namespace spanfire::analysis {
namespace {

using query::Peer;

class ServiceMapBuilder {
public:
    ServiceMapBuilder(const query::Dataset& data, std::span<const query::Activity> activities,
                      std::span<const query::SpanIndex> selected)
        : tree_(data.spans()), selected_(tree_.size()),
          nodeOfResource_(data.dictionary().count<data::ResourceId>()) {
        nodes_.push_back({{.name = "(no service name)",
                           .matchers = {{"service.name", query::Matcher::Op::NotMatches, ".+"}},
                           .sendsSpans = true}});
        for (auto& service : query::services(data.dictionary(), activities)) {
            for (const auto resource : service.resources)
                nodeOfResource_[raw(resource)] = nodes_.size();
            const bool isAmbiguous = service.matchers.size() > 1;
            byName_.try_emplace(service.name, nodes_.size());
            nodes_.push_back({{.name = std::move(service.name),
                               .space = isAmbiguous ? service.space : "",
                               .matchers = std::move(service.matchers),
                               .sendsSpans = service.sent.spans > 0}});
        }
        for (const auto span : selected)
            selected_[raw(span)] = true;
    }

    /// A request counts if it is selected, or the span that made it is.
    void addRequests() {
        for (std::uint32_t at = 0; at < tree_.size(); ++at) {
            const query::SpanIndex span{at};
            const auto caller = tree_.parent(span);
            if (selected_[at])
                nodes_[nodeOf(span)].isShown = true;
            if (!tree_.isRequest(span) || !(selected_[at] || isSelected(caller)))
                continue;
            nodes_[nodeOf(span)].tally.add(tree_[span]);
            if (caller != query::kNoSpan && nodeOf(caller) != nodeOf(span))
                addAnswer(caller, span);
        }
    }

    void addUnanswered(const Peer& peer) {
        const auto [known, isNew] = byName_.try_emplace(peer.name, nodes_.size());
        const auto callee = known->second;
        if (isNew)
            nodes_.push_back({{.name = peer.name, .kind = peer.kind, .matchers = {peer.matcher}}});
        for (const auto call : peer.calls) {
            if (!isSelected(call) || nodeOf(call) == callee)
                continue;
            auto& gathered = calls_[{nodeOf(call), callee}];
            gathered.tally.add(tree_[call]);
            if (gathered.unanswered++ == 0)
                gathered.peerMatcher = peer.matcher;
            if (!nodes_[callee].node.sendsSpans)
                nodes_[callee].tally.add(tree_[call]);
        }
    }

    ServiceMap finish(std::int64_t windowNs) && {
        for (const auto& [ends, gathered] : calls_)
            nodes_[ends.first].isShown = nodes_[ends.second].isShown = true;
        std::set<std::pair<std::string, std::size_t>> byLabel;
        for (std::size_t at = 0; at < nodes_.size(); ++at)
            if (nodes_[at].isShown)
                byLabel.emplace(nodes_[at].node.label(), at);
        ServiceMap map;
        std::vector<std::size_t> places(nodes_.size());
        for (const auto& [label, at] : byLabel) {
            places[at] = map.nodes.size();
            map.nodes.emplace_back(nodes_[at].node).traffic = nodes_[at].tally.over(windowNs);
        }
        for (auto& [ends, gathered] : calls_)
            map.calls.push_back({places[ends.first], places[ends.second],
                                 matchersOf(ends.first, ends.second, gathered),
                                 gathered.tally.over(windowNs)});
        std::ranges::sort(map.calls, {}, [](auto& call) { return std::pair(call.from, call.to); });
        return map;
    }

private:
    struct GatheredNode {
        ServiceMap::Node node;
        query::TrafficTally tally;
        bool isShown = false;
    };
    struct GatheredCalls {
        query::TrafficTally tally;
        std::size_t unanswered = 0;
        query::Matcher peerMatcher;
    };

    bool isSelected(query::SpanIndex span) const {
        return span != query::kNoSpan && selected_[raw(span)];
    }
    std::size_t nodeOf(query::SpanIndex span) const {
        return nodeOfResource_[raw(tree_[span].resource)];
    }

    void addAnswer(query::SpanIndex caller, query::SpanIndex request) {
        // A client span with several answers is no measure of any one of them.
        const bool isItsCall = tree_[caller].kind == data::SpanKind::Client &&
                               tree_.subtree(caller).size() == tree_.subtree(request).size() + 1;
        const auto& seen = tree_[isItsCall ? caller : request];
        calls_[{nodeOf(caller), nodeOf(request)}].tally.add(
            seen.durationNs(), seen.status == data::StatusCode::Error ||
                                   tree_[request].status == data::StatusCode::Error);
    }

    std::vector<query::Matcher> matchersOf(std::size_t from, std::size_t to,
                                           const GatheredCalls& gathered) const {
        const bool byCaller = 2 * gathered.unanswered > gathered.tally.size();
        auto matchers = nodes_[byCaller ? from : to].node.matchers;
        if (byCaller)
            matchers.push_back(gathered.peerMatcher);
        else if (from != 0)
            matchers.push_back({std::string(query::kCallerKey), {}, nodes_[from].node.name});
        return matchers;
    }

    const query::SpanTree& tree_;
    std::vector<bool> selected_;
    std::vector<std::size_t> nodeOfResource_;
    std::vector<GatheredNode> nodes_; ///< Node 0 is for resources that name no service.
    std::map<std::string, std::size_t> byName_;
    std::map<std::pair<std::size_t, std::size_t>, GatheredCalls> calls_;
};

} // namespace

Result<ServiceMap> serviceMap(const query::Dataset& data, const query::Selection& selection,
                              std::stop_token stop) {
    const auto spans = spansInScope(data, selection, {}, stop);
    SPANFIRE_TRY(spans);
    const auto activities = query::activities(data);
    ServiceMapBuilder builder(data, activities, *spans);
    builder.addRequests();
    if (stop.stop_requested())
        return cancelled();
    for (const auto& peer : query::unansweredCalls(data, activities))
        builder.addUnanswered(peer);
    return std::move(builder).finish(query::rateWindowNs(data, selection));
}

query::Selection mapContext(query::Selection selection) {
    const auto dropped = std::erase_if(selection.where, [](const query::Matcher& each) {
        return each.key == "service.name" || each.key == "service.namespace" ||
               each.key == query::kCallerKey || query::isPeerKey(each.key);
    });
    // A band means the requests of the service or the spans of the operation, and goes with them.
    if (dropped > 0 || !selection.operation.empty())
        selection.minDurationNs = selection.maxDurationNs = std::nullopt;
    return {.type = selection.type,
            .minDurationNs = selection.minDurationNs,
            .maxDurationNs = selection.maxDurationNs,
            .fromNs = selection.fromNs,
            .toNs = selection.toNs,
            .where = std::move(selection.where)};
}

Blame blameOf(std::span<const Finding> findings) {
    if (findings.empty() || findings[0].kind == Finding::Kind::BlindSpot ||
        findings[0].rank == Finding::Rank::Improvement)
        return {};
    const auto& first = findings[0];
    return {first.callee.empty() ? first.service : first.callee, first.title};
}

} // namespace spanfire::analysis
