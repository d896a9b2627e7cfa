#pragma once

#include "model/answers/breakdown.h"
#include "views/widgets/table_view.h"

#include <set>

namespace spanfire::views {

inline constexpr int kMostTypesBeside = 4;

struct BreakdownRequest {
    query::Selection selection;
    std::string key; ///< Empty for the suggested one.
    /// The sample types to show beside the selected one; by default the first few.
    std::optional<std::set<std::string>> beside;

    bool operator==(const BreakdownRequest&) const = default;
};

/// The costs of one key's values. Matchers on that key itself are left out, so that the values
/// that they exclude stay in sight.
struct BreakdownTable {
    enum Column { Value, Cost, Share, Samples, FirstBeside };

    std::vector<answers::BreakdownAnswer::Key> keys; ///< All that the samples have.
    std::string key;                                 ///< Empty if they have none.
    std::vector<std::string> beside;                 ///< As `Selection::type` names them.
    answers::BreakdownAnswer answer;

    std::size_t size() const { return answer.rows.size(); }
    const std::optional<std::string>& valueAt(std::size_t row) const {
        return answer.rows[row].values[0];
    }
    TableCell cell(std::size_t row, int column) const;
    SortKey sortKey(std::size_t row, int column) const;
};

std::vector<TableColumn> breakdownColumns();

/// Without the matchers on this key.
query::Selection withoutKey(query::Selection selection, const std::string& key);

Result<BreakdownTable> breakdownTable(const query::Dataset& data, const BreakdownRequest& request,
                                      std::stop_token stop);

} // namespace spanfire::views
