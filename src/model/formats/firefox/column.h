#pragma once

#include "model/formats/io/json.h"

#include <optional>
#include <string_view>
#include <vector>

namespace spanfire::formats::firefox {

/// One column of a table, in either format. Gecko's tables have a `schema` and rows in `data`,
/// and processed ones an array for each column. A column that the table lacks is all null.
class Column {
public:
    Column() = default;
    Column(Json table, std::string_view name);

    std::size_t size() const { return cells_.size(); }
    Json operator[](std::size_t row) const { return row < size() ? cells_[row] : Json(); }
    /// The row that a cell of another table refers to. None for null and -1; any other that the
    /// column lacks is refused.
    std::optional<std::size_t> rowOf(Json index) const;
    /// The cell in that row; null if there is none.
    Json at(Json index) const;

private:
    std::string_view name_;
    std::vector<Json> cells_;
};

} // namespace spanfire::formats::firefox
