#include "views/compare/start_comparison.h"

#include "model/base/text.h"
#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {
namespace {

using query::Matcher;
using query::Selection;

void dropSpanChoice(Selection& selection) {
    if (selection.span || selection.trace)
        selection.own = selection.byTime = false;
    selection.span.reset();
    selection.trace.reset();
}

/// The time before the range or, if it begins with the data, the time after it.
analysis::Sides rangeSides(const query::Dataset& data, const Selection& selection) {
    const auto range = selection.timeRange();
    const auto whole = data.timeRange();
    const bool early = range.firstNs <= whole.firstNs + whole.lengthNs() / 20 && selection.toNs;
    const auto clock = [](std::int64_t ns) { return clockText(ns).chopped(4).toStdString(); };
    analysis::Sides sides{.next = {.fromNs = selection.fromNs, .toNs = selection.toNs},
                          .nextLabel = "selected time"};
    if (early)
        sides.base.fromNs = range.lastNs + 1;
    else
        sides.base.toNs = range.firstNs - 1;
    sides.baseLabel = early ? "after " + clock(range.lastNs) : "before " + clock(range.firstNs);
    return sides;
}

Result<analysis::Sides> bandSidesOf(const query::Dataset& data, const Selection& selection,
                                    std::stop_token stop) {
    auto sides = analysis::slowAgainstTypical(data, selection, stop);
    // A side with no range of its own would take the shared one.
    if (sides && selection.hasTimeRange() && !sides->base.hasTimeRange())
        sides->base.fromNs = data.timeRange().firstNs;
    return sides;
}

} // namespace

Comparison comparisonOf(const analysis::Sides& sides) {
    return {sides.base, sides.next, qs(sides.baseLabel), qs(sides.nextLabel)};
}

void compareVersions(AppState& state, const query::Deploy& deploy) {
    state.compare(comparisonOf(analysis::versionSides(deploy)),
                  {.type = state.selection().type, .where = deploy.matchers});
}

QString basisActionId(analysis::Basis basis) {
    return "compare.per." + qs(nameOf(basis));
}

DiffRequest diffRequestOf(const Comparison& comparison, Selection shared) {
    // One trace lies on one side only, and what sets a side apart must not empty the other.
    dropSpanChoice(shared);
    std::erase_if(shared.where, [&](const Matcher& each) {
        return std::ranges::count(comparison.base.where, each) +
                   std::ranges::count(comparison.next.where, each) >
               0;
    });
    DiffRequest request;
    // A side's band is one of requests, and must not move to the operation that narrows it.
    if (comparison.next.hasBand() && shared.operation != comparison.next.operation)
        request.options.within = std::exchange(shared.operation, {});
    request.sides = narrowed(shared, analysis::Sides{comparison.base, comparison.next,
                                                     comparison.baseLabel.toStdString(),
                                                     comparison.nextLabel.toStdString()});
    // The type is chosen for the whole window.
    request.sides.base.type = request.sides.next.type = shared.type;

    return request;
}

Result<analysis::Sides> suggestedSides(const query::Dataset& data, const Selection& selected,
                                       const std::vector<std::string>& sources,
                                       std::stop_token stop) {
    auto selection = selected;
    dropSpanChoice(selection);
    if (selection.minDurationNs.value_or(0) > 0)
        return bandSidesOf(data, selection, stop);
    if (selection.hasTimeRange())
        return rangeSides(data, selection);
    const auto own =
        std::ranges::find_if(selection.where.rbegin(), selection.where.rend(), [](auto& each) {
            return each.key != "service.name" && each.key != "service.namespace" &&
                   each.key != query::kVersionKey;
        });
    if (own != selection.where.rend())
        return analysis::matcherSides({}, *own);
    const auto deploy = analysis::lastDeploy(data, selection, stop);
    if (deploy)
        return analysis::versionSides(*deploy);
    if (sources.size() != 2 || deploy.error().code != Errc::NotFound)
        return fail(deploy.error());
    auto sides = analysis::sourceSides(sources[0], sources[1]);
    if (baseName(sources[0]) != baseName(sources[1]))
        std::tie(sides.baseLabel, sides.nextLabel) =
            std::pair(baseName(sources[0]), baseName(sources[1]));
    return sides;
}

} // namespace spanfire::views
