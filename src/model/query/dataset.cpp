#include "model/query/dataset.h"

#include "model/base/parallel.h"
#include "model/query/selection/selection.h"

namespace spanfire::query {

void Dataset::warm(const Dataset* earlier) const {
    const auto& extent = snapshot_->extent;
    if (earlier && (snapshot_->lineage == 0 || earlier->snapshot_->lineage != snapshot_->lineage))
        earlier = nullptr;
    inParallel({[&] {
                    if (!extent.spans)
                        return;
                    const auto& tree =
                        spans_.get(*snapshot_, earlier ? &earlier->spans() : nullptr);
                    links_.get(*snapshot_, tree, earlier ? &earlier->links() : nullptr);
                },
                [&] {
                    if (extent.stacks)
                        frames();
                },
                [&] {
                    if (extent != store::Extent::least())
                        types();
                }});
}

void Dataset::requireWholeWorkspace() const {
    if (snapshot_->extent != store::Extent{})
        throw store::WiderExtentNeeded{};
}

void Dataset::requireBoundsOf(const Selection& selection) const {
    const auto& extent = snapshot_->extent;
    if (!extent.isBounded())
        return snapshot_->require(&store::Extent::allProfiles);
    const bool isWithin =
        extent.time ? extent.time == selection.timeRange() && !selection.span && !selection.trace
                    : extent.span == selection.span.value_or(SpanId{}) &&
                          extent.trace == selection.trace.value_or(TraceId{});
    if (!isWithin || selection.byTime)
        snapshot_->requireAllSpans();
}

TimeRange Dataset::timeRange() const {
    auto range = spans().timeRange();
    range.include(types().timeRange());
    return range;
}

} // namespace spanfire::query
