#include "model/sql/table.h"

#include "model/base/hash_index.h"

#include <algorithm>

namespace spanfire::sql {
namespace {

struct KeyOfCell {
    using Key = std::optional<std::int64_t>;

    Key operator()(std::nullptr_t) const { return {}; }
    Key operator()(double /*number*/) const { return {}; }
    Key operator()(std::int64_t number) const { return number; }
    Key operator()(const std::string& text) const { return hashBytes(text); }
    Key operator()(std::string_view text) const {
        return text.empty() ? Key() : Key(hashBytes(text));
    }
    Key operator()(SpanId id) const { return id == SpanId{} ? Key() : Key(raw(id)); }
    Key operator()(TraceId id) const { return id ? Key(mixHash(id.high, id.low)) : Key(); }
};

} // namespace

std::optional<std::int64_t> keyOf(const Cell& cell) {
    return std::visit(KeyOfCell(), cell);
}

std::vector<std::uint32_t> Partition::find(std::size_t column, const KeyRange& range) {
    auto& [searches, rowsByKey] = indexes_[column];
    std::vector<std::uint32_t> found;
    if (searches == 0) {
        searches = 1;
        for (std::uint32_t row = 0; row < size_; ++row)
            if (const auto key = keyOf(cell(row, column));
                key && range.least <= *key && *key <= range.most)
                found.push_back(row);
        return found;
    }
    if (std::exchange(searches, 2) == 1) {
        for (std::uint32_t row = 0; row < size_; ++row)
            if (const auto key = keyOf(cell(row, column)))
                rowsByKey.emplace_back(*key, row);
        std::ranges::sort(rowsByKey);
    }
    for (auto at = std::ranges::lower_bound(rowsByKey, std::pair(range.least, 0U));
         at != rowsByKey.end() && at->first <= range.most; ++at)
        found.push_back(at->second);
    return found;
}

} // namespace spanfire::sql
