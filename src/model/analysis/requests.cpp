#include "model/analysis/requests.h"

#include "model/data/attributes.h"
#include "model/query/spans/spans.h"

#include <algorithm>

namespace spanfire::analysis {
namespace {

using query::SpanIndex;

bool holdsSpan(const query::SpanTree& tree, SpanIndex outer, SpanIndex inner) {
    return tree.position(inner) - tree.position(outer) < tree.subtree(outer).size();
}

bool inSeveralServices(const query::Dataset& data, std::span<const SpanIndex> spans) {
    std::vector<bool> seen(data.dictionary().count<data::ResourceId>());
    std::optional<std::string_view> service;
    for (const auto span : spans) {
        const auto resource = data.spans()[span].resource;
        if (seen[raw(resource)])
            continue;
        seen[raw(resource)] = true;
        const auto name = data::serviceName(data.dictionary(), resource);
        if (service.value_or(name) != name)
            return true;
        service = name;
    }
    return false;
}

/// The members of `spans` that are one of `tops` or a descendant of one. Both come depth first.
std::vector<SpanIndex> atOrUnder(const query::SpanTree& tree, std::span<const SpanIndex> tops,
                                 std::span<const SpanIndex> spans) {
    std::vector<SpanIndex> kept;
    auto at = spans.begin();
    for (const auto top : tops) {
        at = std::ranges::lower_bound(at, spans.end(), tree.position(top), {},
                                      [&](SpanIndex span) { return tree.position(span); });
        for (; at != spans.end() && holdsSpan(tree, top, *at); ++at)
            kept.push_back(*at);
    }
    return kept;
}

} // namespace

Requests::Requests(const query::Dataset& data, std::span<const SpanIndex> spans)
    : spans_(spans.begin(), spans.end()) {
    const auto& tree = data.spans();
    const bool byTrace = inSeveralServices(data, spans);
    for (const auto span : spans) {
        const auto request = tree.requestOf(span);
        const auto root = request == query::kNoSpan ? span : request;
        const auto kind = request == query::kNoSpan ? kNoRequest : raw(tree[root].name);
        const bool continues =
            !roots_.empty() && (byTrace ? tree[roots_.back()].trace == tree[span].trace
                                        : holdsSpan(tree, roots_.back(), span));
        if (!continues) {
            roots_.push_back(root);
            kinds_.push_back(kind);
            bounds_.push_back(bounds_.back());
        } else if (kinds_.back() == kNoRequest && kind != kNoRequest) {
            roots_.back() = root;
            kinds_.back() = kind;
        }
        ++bounds_.back();
    }
}

std::size_t Requests::count() const {
    return kinds_.size() - std::ranges::count(kinds_, kNoRequest);
}

Result<std::vector<SpanIndex>> spansInScope(const query::Dataset& data,
                                            const query::Selection& selection,
                                            std::string_view within, std::stop_token stop) {
    const auto& tree = data.spans();
    auto spans = query::selectSpans(data, selection, stop);
    SPANFIRE_TRY(spans);
    query::Selection anyDepth{.type = selection.type, .where = selection.where};
    const bool onSpans = std::erase_if(anyDepth.where, [](const query::Matcher& each) {
                             return each.key.starts_with("span.");
                         }) != 0;
    if (!selection.own && (onSpans || selection.picksSpans())) {
        const auto allowed = query::selectSpans(data, anyDepth, stop);
        SPANFIRE_TRY(allowed);
        *spans = atOrUnder(tree, *spans, *allowed);
    }
    // A request belongs to the range that it starts in, so that neighbouring ranges share none.
    if (selection.hasTimeRange() && !selection.hasBand())
        std::erase_if(*spans, [&, range = selection.timeRange()](SpanIndex span) {
            const auto request = tree.requestOf(span);
            return request != query::kNoSpan && !range.contains(tree[request].startNs);
        });
    if (within.empty())
        return spans;
    auto named = *spans;
    std::erase_if(named,
                  [&](SpanIndex span) { return data.dictionary()[tree[span].name] != within; });
    return atOrUnder(tree, named, *spans);
}

std::vector<std::int64_t> selfTimesNs(const query::SpanTree& tree,
                                      std::span<const SpanIndex> spans) {
    struct Open {
        std::size_t at;
        std::int64_t coveredUntilNs; ///< Siblings come in order of start.
    };
    std::vector<std::int64_t> self(spans.size());
    std::vector<Open> open;
    for (std::size_t at = 0; at < spans.size(); ++at) {
        const auto& span = tree[spans[at]];
        while (!open.empty() && !holdsSpan(tree, spans[open.back().at], spans[at]))
            open.pop_back();
        self[at] = span.durationNs();
        if (!open.empty() && spans[open.back().at] == tree.parent(spans[at]) &&
            self[open.back().at] > 0) {
            auto& [parent, untilNs] = open.back();
            const auto fromNs = std::max(span.startNs, untilNs);
            const auto toNs = std::min(span.startNs + self[at], tree[spans[parent]].endNs);
            if (toNs > fromNs) {
                self[parent] -= toNs - fromNs;
                untilNs = toNs;
            }
        }
        open.push_back({at, span.startNs});
    }
    return self;
}

} // namespace spanfire::analysis
