#include "model/analysis/explain/findings.h"

#include "model/analysis/compare/diff_text.h"
#include "model/analysis/explain/explain_context.h"
#include "model/base/units.h"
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

std::string_view nameOf(Mechanism mechanism) {
    constexpr std::string_view kNames[] = {"",
                                           "cpu",
                                           "event_loop",
                                           "gc",
                                           "allocation",
                                           "leak",
                                           "waiting",
                                           "stall",
                                           "host",
                                           "network",
                                           "queue",
                                           "slow_call",
                                           "extra_calls",
                                           "repeated_calls",
                                           "serial_calls",
                                           "retries",
                                           "timeout",
                                           "errors"};
    static_assert(std::size(kNames) == raw(Mechanism::Errors) + 1);
    return kNames[raw(mechanism)];
}

std::string formatFigure(const Figure& figure) {
    const auto text = [&](double value) {
        return figure.unit == "%" ? formatShare(value, 100) : formatValue(value, figure.unit);
    };
    return figure.before ? text(*figure.before) + " to " + text(figure.after) : text(figure.after);
}

std::string formatFactor(const Figure& figure) {
    const double before = figure.before.value_or(0);
    if (before == 0 || figure.after == 0)
        return {};
    return formatRatio({.base = before, .next = figure.after, .change = figure.after - before});
}

Result<Explanation> explain(const query::Dataset& data, const query::Selection& selection,
                            const ExplainOptions& options, std::stop_token stop) {
    SPANFIRE_TRY(data.types().find(selection.type));
    ExplainContext context{data, selection, options.endpoint, std::move(stop),
                           query::activities(data)};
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
    const auto shown =
        options.limit == 0 ? findings.size() : std::min(options.limit, findings.size());
    const auto omitted = findings.size() - shown;
    findings.resize(shown);
    return Explanation{std::move(findings), omitted};
}

} // namespace spanfire::analysis
