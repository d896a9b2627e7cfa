#include "views/compare/start_comparison.h"

#include "model/analysis/compare/side_choice.h"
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

} // namespace

analysis::Sides fileSides(const std::string& base, const std::string& next) {
    auto sides = analysis::sourceSides(base, next);
    if (baseName(base) != baseName(next)) {
        sides.baseLabel = baseName(base);
        sides.nextLabel = baseName(next);
    }
    return sides;
}

void compareVersions(AppState& state, const query::Deploy& deploy) {
    state.compare(analysis::versionSides(deploy),
                  {.type = state.selection().type, .where = deploy.matchers});
}

void rescale(AppState& state, const analysis::Scaling& scaling) {
    if (auto sides = state.comparison()) {
        sides->scaling = scaling;
        state.compare(std::move(sides));
    }
}

DiffRequest diffRequestOf(const analysis::Sides& comparison, Selection shared) {
    // Drop what would empty a side: a single span or trace, which lies on one side only, and
    // matchers that a side has itself.
    dropSpanChoice(shared);
    std::erase_if(shared.where, [&](const Matcher& each) {
        return std::ranges::count(comparison.base.where, each) +
                   std::ranges::count(comparison.next.where, each) >
               0;
    });
    DiffRequest request;
    // A side's band refers to requests. A shared operation would make it refer to that operation's
    // spans, so the operation goes in `within` instead.
    if (comparison.next.hasBand() && shared.operation != comparison.next.operation)
        request.options.within = std::exchange(shared.operation, {});
    request.sides = narrowed(shared, comparison);
    // The type is chosen for the whole window.
    request.sides.base.type = request.sides.next.type = shared.type;

    return request;
}

Result<analysis::Sides> suggestedSides(const query::Dataset& data, const Selection& selected,
                                       const std::vector<std::string>& sources,
                                       std::stop_token stop) {
    auto selection = selected;
    dropSpanChoice(selection);
    if (selection.minDurationNs.value_or(0) <= 0) // Nothing is faster than such a band.
        selection.minDurationNs.reset();
    const auto clock = [](std::int64_t ns) { return clockText(ns).chopped(4).toStdString(); };
    auto chosen =
        analysis::chooseSides(data, {analysis::kWindowRules, selection, sources, clock}, stop);
    SPANFIRE_TRY(chosen);
    auto& [rule, sides] = *chosen;
    // A side with no range of its own would take the shared one.
    if (rule == analysis::SideRule::Band && selection.hasTimeRange() && !sides.base.hasTimeRange())
        sides.base.fromNs = data.timeRange().firstNs;
    return rule == analysis::SideRule::TwoSources ? fileSides(sources[0], sources[1]) : sides;
}

} // namespace spanfire::views
