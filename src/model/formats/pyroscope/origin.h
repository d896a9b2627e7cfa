#pragma once

#include "model/data/dictionary_builder.h"

#include <string>
#include <utility>
#include <vector>

namespace spanfire::formats::pyroscope {

using Labels = std::vector<std::pair<std::string, std::string>>;

/// The resource and scope that a series' labels describe. Of a repeated label, the last counts.
std::pair<data::ResourceId, data::ScopeId> originOf(const Labels& labels,
                                                    data::DictionaryBuilder& builder);

} // namespace spanfire::formats::pyroscope
