#pragma once

#include "model/query/samples/links.h"

#include <map>
#include <vector>

namespace spanfire::query {

/// Which requests each profile links to: by resource, the first and the last of their starts.
class LinkedRequestTimes {
public:
    LinkedRequestTimes(const store::Snapshot& snapshot, const SpanTree& spans, const Links& links);

    const std::map<data::ResourceId, TimeRange>& of(std::uint32_t profile) const {
        return byProfile_[profile];
    }

private:
    std::vector<std::map<data::ResourceId, TimeRange>> byProfile_;
};

} // namespace spanfire::query
