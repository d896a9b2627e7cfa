#include "views/findings/evidence.h"

#include <algorithm>

namespace spanfire::views {
namespace {

using analysis::Finding;

std::vector<ViewId> viewsFor(const Finding& finding) {
    if (finding.kind == Finding::Kind::Errors)
        return {ViewId::Operations};
    if (finding.kind == Finding::Kind::BlindSpot && finding.gap != "silent")
        return {ViewId::Spans, ViewId::Flame};
    // Spans ranks by the function. Calls, their order and the gaps between them show in a trace.
    const bool ranks =
        finding.kind == Finding::Kind::BlindSpot || finding.mechanism == analysis::Mechanism::Cpu;
    return {ranks ? ViewId::Spans : ViewId::Timeline};
}

} // namespace

Evidence evidenceOf(const Finding& finding) {
    Evidence evidence{finding.selection, finding.sides, viewsFor(finding)};
    auto& matchers = evidence.selection.where;
    // An error rate is a share of all the calls, and those that succeeded are the strip's "before".
    if (finding.kind == Finding::Kind::Errors)
        std::erase_if(matchers, [](const auto& each) { return each.key == "span.status"; });
    // The strip leaves the other versions in view only while they are compared.
    const auto version = std::ranges::find(matchers, query::kVersionKey, &query::Matcher::key);
    if (!evidence.sides && finding.sinceNs && version != matchers.end())
        evidence.sides = analysis::matcherSides({}, *version);
    return evidence;
}

} // namespace spanfire::views
