#include "model/query/dataset.h"

#include "model/base/parallel.h"

namespace spanfire::query {

void Dataset::warm() const {
    inParallel({[this] { links(); }, [this] { frames(); }, [this] { types(); }});
}

TimeRange Dataset::timeRange() const {
    auto range = spans().timeRange();
    range.include(types().timeRange());
    return range;
}

} // namespace spanfire::query
