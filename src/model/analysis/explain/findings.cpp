#include "model/analysis/explain/findings.h"

#include "model/analysis/explain/explain_context.h"
#include "model/data/attributes.h"

#include <algorithm>
#include <cmath>

namespace spanfire::analysis {
namespace {

void keepSelected(query::Service& service, const std::set<data::ResourceId>& selected,
                  const data::Dictionary& dictionary) {
    std::erase_if(service.resources, [&](auto each) { return !selected.contains(each); });
    std::set<std::string> versions;
    for (const auto resource : service.resources)
        versions.insert(
            data::attributeText(dictionary, dictionary[resource].attributes, query::kVersionKey));
    std::erase_if(service.deploys, [&](const query::Deploy& each) {
        return !versions.contains(each.from) || !versions.contains(each.to);
    });
}

Result<void> scopeServices(ExplainContext& context) {
    const auto& data = context.data;
    const auto& selection = context.selection;
    auto services = query::services(data.dictionary(), context.activities);
    const bool unnamed = services.empty();
    if (selection != query::Selection{.type = selection.type, .kind = selection.kind}) {
        const auto selected = selectedResources(data, selection, context.stop);
        SPANFIRE_TRY(selected);
        for (auto& service : services)
            keepSelected(service, *selected, data.dictionary());
        std::erase_if(services, [](const auto& each) { return each.resources.empty(); });
    }
    const auto spans = spansInScope(data, selection, {}, context.stop);
    SPANFIRE_TRY(spans);
    if (unnamed) {
        context.services.push_back({.selection = selection, .spans = *spans});
        return {};
    }
    std::vector<ServiceScope*> scopeOf(data.dictionary().count<data::ResourceId>());
    context.services.reserve(services.size());
    for (auto& service : services) {
        auto& scope = context.services.emplace_back();
        scope.selection = narrowed(selection, {.where = service.matchers});
        scope.service = std::move(service);
        for (const auto resource : scope.service.resources)
            scopeOf[raw(resource)] = &scope;
    }
    for (const auto span : *spans)
        if (auto* scope = scopeOf[raw(data.spans()[span].resource)])
            scope->spans.push_back(span);
    return {};
}

/// A service that only waits for one with a finding of its own comes after that one, however many
/// calls it makes. Each round settles one more step of a chain of callers.
void rankCallersAfterCallees(std::vector<Finding>& findings) {
    for (int round = 0; round < 8; ++round)
        for (auto& caller : findings) {
            const Finding* worst = nullptr;
            for (const auto& each : findings)
                if (each.service == caller.callee && each.service != caller.service &&
                    each.kind != Finding::Kind::BlindSpot && each.rank <= Finding::Rank::Standing &&
                    (!worst ||
                     std::pair(each.rank, -each.costNs) < std::pair(worst->rank, -worst->costNs)))
                    worst = &each;
            if (worst && !caller.callee.empty()) {
                caller.rank = std::max(caller.rank, worst->rank);
                caller.costNs = std::min(caller.costNs, std::nextafter(worst->costNs, -1.0));
            }
        }
}

} // namespace

std::string_view nameOf(Finding::Kind kind) {
    constexpr std::string_view kNames[] = {"regression", "errors", "slow_requests", "blind_spot"};
    return kNames[raw(kind)];
}

Result<std::vector<Finding>> explain(const query::Dataset& data, const query::Selection& selection,
                                     std::string_view endpoint, std::stop_token stop) {
    SPANFIRE_TRY(data.types().find(selection.type));
    ExplainContext context{data, selection, endpoint, std::move(stop), query::activities(data)};
    SPANFIRE_TRY(scopeServices(context));
    std::vector<Finding> findings;
    for (const auto search : {findRegressions, findErrors, findSlowRequests, findBlindSpots}) {
        auto found = search(context);
        SPANFIRE_TRY(found);
        std::ranges::move(*found, std::back_inserter(findings));
    }
    rankCallersAfterCallees(findings);
    std::ranges::stable_sort(
        findings, {}, [](const Finding& each) { return std::pair(each.rank, -each.costNs); });
    return findings;
}

} // namespace spanfire::analysis
