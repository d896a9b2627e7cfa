#include "model/formats/firefox/column.h"

#include "model/formats/io/refusal.h"

namespace spanfire::formats::firefox {

Column::Column(Json table, std::string_view name) : name_(name) {
    if (!table["schema"]) {
        for (const auto cell : table[name].items())
            cells_.push_back(cell);
    } else if (const auto position = table["schema"][name]) {
        for (const auto row : table["data"].items()) {
            auto cells = row.items();
            for (auto skipped = position.integer(); skipped > 0 && !cells.empty(); --skipped)
                ++cells.first;
            cells_.push_back(cells.empty() ? Json() : *cells.first);
        }
    }
}

std::optional<std::size_t> Column::rowOf(Json index) const {
    if (!index || index.integer() == -1)
        return std::nullopt;
    const auto row = static_cast<std::size_t>(index.integer());
    if (row >= size())
        malformed("the index {} is outside the {} entries of {}", index.integer(), size(), name_);
    return row;
}

Json Column::at(Json index) const {
    const auto row = rowOf(index);
    return row ? cells_[*row] : Json();
}

} // namespace spanfire::formats::firefox
