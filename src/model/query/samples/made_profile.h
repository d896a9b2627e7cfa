#pragma once

#include "model/query/dataset.h"

#include <memory>

namespace spanfire::query {

/// A dataset of one profile that was computed, and is stored nowhere. Its samples have no links.
std::shared_ptr<const Dataset> datasetOfProfile(const data::Dictionary& dictionary,
                                                data::Profile profile);

} // namespace spanfire::query
