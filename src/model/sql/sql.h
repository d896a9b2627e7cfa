#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <cstdint>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

/// SQL over a dataset. SQLite plans and runs the statement; virtual tables supply the rows.
namespace spanfire::sql {

/// A blob is given as hex text.
using Value = std::variant<std::nullptr_t, std::int64_t, double, std::string>;

struct ResultSet {
    std::vector<std::string> columns;
    std::vector<std::vector<Value>> rows;
    bool truncated = false; ///< There were more rows than the limit.
};

/// Zero means no limit.
struct Limits {
    std::size_t rows = 0;
    std::int64_t timeNs = 0;
    std::int64_t memoryBytes = std::int64_t{2} << 30; ///< Of sorting and of the result.
};

/// Runs one statement that only reads. The tables hold what the selection keeps.
Result<ResultSet> run(const query::Dataset& data, const query::Selection& selection,
                      std::string_view statement, const Limits& limits = {},
                      std::stop_token stop = {});

/// "span(trace_id, span_id, ...)", a line a table.
std::string describeTables();

} // namespace spanfire::sql
