#include "model/analysis/explain/explain_context.h"
#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/query/entities/entity_peers.h"

#include <algorithm>

namespace spanfire::analysis {
namespace {

using query::SpanIndex;

Finding silentFinding(const ExplainContext& context, const query::SilentPeer& peer) {
    const auto callers = query::callersIn(context.data, peer.calls);
    const auto& first = callers[0];
    Finding finding{
        .kind = Finding::Kind::BlindSpot,
        .rank = Finding::Rank::Standing,
        .title = peer.name + " is silent",
        .text = fmt::format("{} sends no telemetry, yet {} made {} to it ({}) and waited {} a call",
                            peer.name, first.service.empty() ? "the service" : first.service,
                            countOf(first.calls, "call"), first.operation,
                            formatDuration(first.waitNs / static_cast<double>(first.calls))),
        .service = peer.name,
        .operation = first.operation,
        .gap = "silent",
        .selection = narrowed(context.selection, {.where = {peer.matcher}}),
        .advice = howToTrace(peer.name, context.endpoint)};
    // Calls that run side by side, or outlast their request, make the share meaningless.
    if (first.requestNs >= first.waitNs && first.waitNs > 0)
        finding.text +=
            fmt::format(", {:.0f}% of its requests' time", 100 * first.waitNs / first.requestNs);
    finding.text += first.errors > 0 ? fmt::format("; {} failed.", formatCount(first.errors)) : ".";
    for (const auto& caller : callers)
        finding.costNs += caller.waitNs;
    if (callers.size() > 1)
        finding.text += fmt::format(" With {}, the wait is {} in all.",
                                    countOf(std::ssize(callers) - 1, "other operation"),
                                    formatDuration(finding.costNs));
    return finding;
}

/// The rows of profiles that could be linked: heap profiles, for one, never are.
struct Linkable {
    std::int64_t rows = 0;
    std::int64_t tagged = 0;
    std::int64_t linked = 0;
    std::int64_t taken = 0; ///< The samples behind the rows.

    Linkable& operator+=(const Linkable& more) {
        rows += more.rows;
        tagged += more.tagged;
        linked += more.linked;
        taken = query::saturatingAdd(taken, more.taken);
        return *this;
    }
};

/// By resource. A linked sample counts for its span's, since a profiler may name services its own
/// way.
std::vector<Linkable> linkableRows(const query::Dataset& data) {
    std::set<std::uint32_t> profiles;
    for (const auto& type : data.types().all())
        for (const auto& column : type.columns)
            if (type.isCpu || (type.nsPerUnit > 0 && column.kind == query::Kind::Delta))
                profiles.insert(column.profile);
    std::vector<Linkable> byResource(data.dictionary().count<data::ResourceId>());
    for (const auto profile : profiles) {

        for (std::uint32_t link = 0; link < data.linksOf(profile).size(); ++link) {
            const std::int64_t rows = data.rowsOf({profile, link}).size();
            const auto span = data.links().spanOf({profile, link});
            const auto taken = query::sampleCountsOf(data, {profile, link}).samples;
            if (span != query::kNoSpan)
                byResource[raw(data.spans()[span].resource)] += {rows, rows, rows, taken};
            else
                byResource[raw(data.links().resourceOf({profile, link}))] +=
                    {rows, link ? rows : 0, 0, taken};
        }
    }
    return byResource;
}

std::optional<Finding> gapFinding(const ExplainContext& context, const ServiceScope& scope,
                                  const std::vector<Linkable>& byResource) {
    const auto& dictionary = context.data.dictionary();
    Linkable samples;
    std::string language;
    for (const auto resource : scope.service.resources) {
        samples += byResource[raw(resource)];
        if (language.empty())
            language = data::attributeText(dictionary, dictionary[resource].attributes,
                                           "telemetry.sdk.language");
    }
    // With only one service, profiles that name no service and link to none must belong to it.
    if (samples.rows == 0 && context.services.size() == 1)
        samples = byResource[0];
    const bool onlyOtherTypes = samples.rows == 0 && scope.service.sent.samples > 0;
    if (scope.spans.empty() || scope.service.name.empty() || samples.linked > 0 || onlyOtherTypes)
        return std::nullopt;

    const auto& name = scope.service.name;
    Finding finding{.kind = Finding::Kind::BlindSpot,
                    .rank = Finding::Rank::Unobserved,
                    .service = name,
                    .selection = scope.selection};
    for (const auto selfNs : selfTimesNs(context.data.spans(), scope.spans))
        finding.costNs += static_cast<double>(selfNs);
    const auto spans = countOf(std::ssize(scope.spans), "span");
    if (samples.rows == 0) {
        finding.gap = "unprofiled";
        finding.title = name + " is not profiled";
        finding.text =
            fmt::format("{} is traced but not profiled: no code can be shown for the {} in its {}.",
                        name, formatDuration(finding.costNs), spans);
        finding.advice = howToProfile(language, context.endpoint);
        return finding;
    }
    finding.gap = "unlinked";
    finding.title = name + "'s profiles are not linked";
    finding.text =
        fmt::format("{} is traced and profiled, but none of its {} {}, so its {} have no "
                    "flame graphs of their own.",
                    name, countOf(samples.taken, "sample"),
                    samples.tagged == 0 ? "carries a span id" : "names a span that arrived", spans);
    finding.advice = howToLink(language);
    if (samples.tagged > 0)
        finding.advice[0] = {"The samples do carry span ids. Check that traces and profiles cover "
                             "the same time, and that trace sampling keeps those spans."};
    return finding;
}

} // namespace

Result<std::vector<Finding>> findBlindSpots(const ExplainContext& context) {
    std::vector<bool> selected(context.data.spans().size());
    for (const auto& scope : context.services)
        for (const auto span : scope.spans)
            selected[raw(span)] = true;
    std::vector<Finding> findings;
    for (auto& peer : query::silentPeers(context.data, context.activities)) {
        std::erase_if(peer.calls, [&](SpanIndex call) { return !selected[raw(call)]; });
        if (!peer.calls.empty())
            findings.push_back(silentFinding(context, peer));
    }
    const auto byResource = linkableRows(context.data);
    for (const auto& scope : context.services)
        if (auto finding = gapFinding(context, scope, byResource))
            findings.push_back(std::move(*finding));
    return findings;
}

} // namespace spanfire::analysis
