#include "model/query/dataset.h"

namespace spanfire::query {

void Dataset::warm() const {
    links();
    frames();
    types();
}

TimeRange Dataset::timeRange() const {
    auto range = spans().timeRange();
    range.include(types().timeRange());
    return range;
}

} // namespace spanfire::query
