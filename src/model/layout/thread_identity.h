#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <string>

namespace spanfire::layout {

/// An attribute as it was found; both texts are empty if it is missing.
struct FoundAttribute {
    std::string key;
    std::string value;
};

/// What a sample's labels or a span's attributes say of their thread, in any profiler's spelling.
struct ThreadLabels {
    FoundAttribute id;
    FoundAttribute name;
    FoundAttribute processId;
};

ThreadLabels threadLabelsIn(const data::Dictionary& dictionary, data::AttributesId attributes);

/// A process in a few words, and what selects it: "checkout 4.2.0 pod-7".
struct ProcessName {
    std::string text;
    std::vector<query::Matcher> filter;
};

/// Samples without a resource go by the file that they came from.
ProcessName processNameOf(const query::Dataset& data, data::ResourceId resource,
                          std::uint32_t profile);

} // namespace spanfire::layout
