#include "model/analysis/explain/measure/scope.h"

#include "model/coverage/shortfalls.h"

#include "model/analysis/compare/sides.h"
#include "model/analysis/requests.h"
#include "model/data/attributes.h"

#include <algorithm>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

/// Of a service that is deployed often, only the latest deploys are of interest.
constexpr std::size_t kMostDeploys = 3;
constexpr std::int64_t kBriefNs = 60 * kSecondNs;
/// In a container, `host.name` is the pod's, so the node comes first.
constexpr std::string_view kHostKeys[] = {"k8s.node.name", "host.name", "host.id"};

void addService(Scope& scope, query::Service service) {
    const auto& dictionary = scope.data.dictionary();
    ServiceScope added{.selection = narrowed(scope.selection, {.where = service.matchers})};
    for (const auto resource : service.resources) {
        const auto text = [&](std::string_view key) {
            return data::attributeText(dictionary, dictionary[resource].attributes, key);
        };
        auto& process = scope.processes[raw(resource)];
        process = {static_cast<Index>(scope.services.size()), text(query::kVersionKey)};
        for (const auto key : kHostKeys)
            if (process.host.value.empty())
                process.host = {std::string(key), {}, text(key)};
        if (added.language.empty())
            added.language = text("telemetry.sdk.language");
    }
    added.service = std::move(service);
    scope.services.push_back(std::move(added));
}

void addServices(Scope& scope) {
    scope.processes.resize(scope.data.dictionary().count<data::ResourceId>());
    auto services = query::services(scope.data.dictionary(), scope.activities);
    if (services.empty()) {
        auto& unnamed = services.emplace_back();
        for (std::uint32_t at = 0; at < scope.processes.size(); ++at)
            unnamed.resources.push_back(data::ResourceId{at});
    }
    for (auto& service : services)
        addService(scope, std::move(service));
    // With only one service, profiles that name none must belong to it.
    if (scope.services.size() == 1)
        scope.processes[0].service = 0;
}

void keepSelected(Scope& scope, const std::set<data::ResourceId>& selected) {
    for (auto& each : scope.services) {
        auto& service = each.service;
        std::erase_if(service.resources, [&](auto id) { return !selected.contains(id); });

        std::set<std::string_view> versions;
        for (const auto resource : service.resources)
            versions.insert(scope.processOf(resource).version);
        std::erase_if(service.deploys, [&](const query::Deploy& deploy) {
            return !versions.contains(deploy.from) || !versions.contains(deploy.to);
        });
    }
}

void measureTimeRange(Scope& scope) {
    const auto& tree = scope.data.spans();
    // A span without a date must not stretch the time of those with one back to 1970.
    const bool dated = !tree.timeRange().empty();
    for (const auto span : scope.spans)
        if (const auto startNs = tree[span].startNs; dated ? isDate(startNs) : startNs >= 0)
            scope.time.include(startNs);
    if (scope.time.empty()) {
        const auto wanted = scope.selection.timeRange();
        const auto& profiled = scope.data.types().timeRange();
        scope.time = {std::max(wanted.firstNs, profiled.firstNs),
                      std::min(wanted.lastNs, profiled.lastNs)};
    }
}

Result<void> checkSince(const Scope& scope) {
    if (!scope.sinceNs ||
        (*scope.sinceNs > scope.time.firstNs && *scope.sinceNs <= scope.time.lastNs))
        return {};
    if (scope.time.empty())
        return fail(Errc::Usage, "--since needs data with times, and the selection has none");
    return fail(
        Errc::Usage, "--since {} needs data before and after it, but the data runs from {} to {}",
        formatTime(*scope.sinceNs), formatTime(scope.time.firstNs), formatTime(scope.time.lastNs));
}

} // namespace

std::optional<std::size_t> Scope::sideOf(const Split& split, std::int64_t timeNs,
                                         data::ResourceId resource) const {
    if (timeNs < split.baseFromNs || timeNs > split.untilNs)
        return std::nullopt;
    const auto& process = processOf(resource);
    if (!split.deploy || process.service != split.service)
        return timeNs < split.sinceNs ? kBase : kNext;
    if (process.version == split.deploy->from)
        return kBase;
    return process.version == split.deploy->to ? std::optional(kNext) : std::nullopt;
}

TimeRange Scope::during(const Split& split) const {
    return {std::max(split.sinceNs, time.firstNs), std::min(split.untilNs, time.lastNs)};
}

bool Scope::isBrief(const Split& split) const {
    return during(split).lengthNs() < std::min(kBriefNs, time.lengthNs() / 4);
}

bool Scope::coincide(const Split& a, const Split& b) const {
    const auto one = during(a);
    const auto other = during(b);
    const TimeRange both{std::max(one.firstNs, other.firstNs), std::min(one.lastNs, other.lastNs)};
    return a == b ||
           (!both.empty() && both.lengthNs() >= std::min(one.lengthNs(), other.lengthNs()) / 2);
}

std::vector<Split> Scope::deploySplits(Index service) const {
    const auto& deploys = services[service].service.deploys;
    std::vector<Split> splits;
    for (auto left = deploys.size(); left > 0 && splits.size() < kMostDeploys; --left) {
        const auto at = left - 1;
        Split split{.sinceNs = deploys[at].timeNs, .deploy = &deploys[at], .service = service};
        // After a rollback a version has run twice, and only the run next to this deploy counts.
        const auto takesPart = [&](const std::string& version) {
            return version == deploys[at].from || version == deploys[at].to;
        };
        if (std::ranges::any_of(std::span(deploys).first(at), takesPart, &query::Deploy::from))
            split.baseFromNs = deploys[at - 1].timeNs;
        if (std::ranges::any_of(std::span(deploys).subspan(at + 1), takesPart, &query::Deploy::to))
            split.untilNs = deploys[at + 1].timeNs - 1;
        splits.push_back(split);
    }
    return splits;
}

std::vector<Split> Scope::givenSplits(Index service) const {
    return sinceNs ? std::vector{Split{.sinceNs = *sinceNs}} : deploySplits(service);
}

Result<Scope> scopeOf(const query::Dataset& data, const query::Selection& selection,
                      std::optional<std::int64_t> sinceNs, std::stop_token stop) {
    SPANFIRE_TRY(data.types().find(selection.type));
    Scope scope{data, selection, sinceNs, stop, query::activities(data)};
    scope.lacksRequests = coverage::shortfallsOf(data.coverage()).lacksRequests;
    addServices(scope);
    if (selection != query::Selection{.type = selection.type, .kind = selection.kind}) {
        const auto selected = selectedResources(data, selection, stop);
        SPANFIRE_TRY(selected);
        keepSelected(scope, *selected);
    }
    auto spans = spansInScope(data, selection, {}, stop);
    SPANFIRE_TRY(spans);
    scope.spans = std::move(*spans);
    std::erase_if(scope.spans, [&](auto span) { return scope.serviceOf(span) == kNone; });
    measureTimeRange(scope);
    SPANFIRE_TRY(checkSince(scope));
    return scope;
}

} // namespace spanfire::analysis::diagnosis
