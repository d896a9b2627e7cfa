#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"
#include "model/sql/table.h"

#include <stop_token>

namespace spanfire::sql {

/// `span`, `sample`, `frame`, `log` and `metric_point`. They refer to the dataset.
std::vector<Table> tablesOf(const query::Dataset& data, const query::Selection& selection,
                            const std::stop_token& stop);

} // namespace spanfire::sql
