#include "views/state/details_page.h"

#include "model/data/attributes.h"
#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {

std::vector<DetailsRow> attributeRows(const data::Dictionary& dictionary, data::AttributesId set,
                                      bool filters) {
    std::vector<DetailsRow> rows;
    for (const auto& attribute : dictionary[set]) {
        const auto key = dictionary[attribute.key];
        const auto value = data::valueText(dictionary, attribute.value);
        DetailsRow row{.key = qs(key), .value = qs(value)};
        if (const auto unit = dictionary[attribute.unit]; !unit.empty())
            row.value += " " + qs(unit);
        if (filters)
            row.filter = query::Matcher{.key = std::string(key), .value = value};
        rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(rows, {}, &DetailsRow::key);
    return rows;
}

} // namespace spanfire::views
