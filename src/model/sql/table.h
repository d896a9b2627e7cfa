#pragma once

#include "model/base/ids.h"
#include "model/base/result.h"

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace spanfire::sql {

/// Ids stay numbers until SQLite reads them as hex, so that finding a row by id formats nothing.
/// An id of zero and an empty view are NULL.
using Cell = std::variant<std::nullptr_t, std::int64_t, double, std::string_view, std::string,
                          SpanId, TraceId>;

enum class ColumnType { Integer, Number, Text, SpanId, TraceId };

/// Which constraints on a column the table answers itself.
enum class Lookup {
    None,
    Name,      ///< `=`, which keeps many rows.
    Id,        ///< `=`, which keeps a few.
    Range,     ///< `=`, `<` and `>`.
    RowNumber, ///< The same, on a column that numbers the rows of a partition.
    Partition, ///< `=`, which spares reading the other partitions.
};

struct Column {
    std::string_view name;
    ColumnType type = ColumnType::Text;
    Lookup lookup = Lookup::None;
};

/// The key by which rows are looked up: an integer itself, or a hash of anything else. None for
/// NULL.
std::optional<std::int64_t> keyOf(const Cell& cell);

/// Both ends are included.
struct KeyRange {
    std::int64_t least = std::numeric_limits<std::int64_t>::min();
    std::int64_t most = std::numeric_limits<std::int64_t>::max();
};

/// The rows of a table that are read together: the samples of one type, the frames of one stack.
class Partition {
public:
    using CellAt = std::function<Cell(std::size_t row, std::size_t column)>;

    Partition(std::size_t size, CellAt cellAt) : size_(size), cellAt_(std::move(cellAt)) {}

    std::size_t size() const { return size_; }
    Cell cell(std::size_t row, std::size_t column) const { return cellAt_(row, column); }

    /// The first search of a column reads all its keys. The second, which shows that this is the
    /// inner side of a join, sorts them, and later ones take logarithmic time.
    std::vector<std::uint32_t> find(std::size_t column, const KeyRange& range);

private:
    struct Index {
        int searches = 0;
        std::vector<std::pair<std::int64_t, std::uint32_t>> rowsByKey;
    };

    std::size_t size_;
    CellAt cellAt_;
    std::map<std::size_t, Index> indexes_; ///< By column.
};

/// A table for the length of one statement. It reads nothing until it is asked for a partition.
struct Table {
    std::string_view name;
    std::vector<Column> columns;
    double rows = 0; ///< Estimates, for the planner.
    double rowsPerPartition = 0;
    /// The partitions with this key in the partition column; all of them without a key.
    std::function<Result<std::vector<std::size_t>>(std::optional<std::int64_t> key)> partitions;
    /// Reads one partition, and may leave out the rows after `lastRow`.
    std::function<Result<std::shared_ptr<Partition>>(std::size_t at, std::int64_t lastRow)>
        partition;
};

} // namespace spanfire::sql
