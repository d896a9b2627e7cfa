#include "views/breakdown/breakdown_table.h"

#include "model/base/text.h"
#include "views/widgets/labels.h"

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

/// By default, times come before sizes. Counts of samples only repeat what another type says.
std::vector<std::string> typesBeside(const query::Dataset& data, const BreakdownRequest& request) {
    constexpr std::size_t kShownByDefault = 2;
    const auto* selected = data.types().find(request.selection.type).value_or(nullptr);
    std::vector<const query::TypeEntry*> others;
    for (const auto& entry : data.types().all())
        if (&entry != selected && (request.beside ? request.beside->contains(entry.selector())
                                                  : !entry.type.name.ends_with("samples")))
            others.push_back(&entry);
    std::ranges::stable_sort(others, {}, [](const query::TypeEntry* entry) {
        return std::pair(entry->nsPerUnit == 0, entry->type.unit == "count");
    });
    others.resize(
        std::min<std::size_t>(others.size(), request.beside ? kMostTypesBeside : kShownByDefault));
    std::vector<std::string> names;
    names.reserve(others.size());
    for (const auto* entry : others)
        names.push_back(entry->selector());
    return names;
}

double barOf(const query::Cost& cost, const answers::SampleSummary& summary) {
    return summary.whole() == 0
               ? 0
               : std::abs(static_cast<double>(cost.value) / static_cast<double>(summary.whole()));
}

} // namespace

std::vector<TableColumn> breakdownColumns() {
    std::vector<TableColumn> columns{
        {.title = "Value"},
        {.title = "Cost", .chars = 9, .numeric = true},
        {.title = "Share", .chars = 14, .numeric = true},
        {.title = "Samples", .chars = 8, .numeric = true, .dropOrder = 9}};
    for (int at = 1; at <= kMostTypesBeside; ++at)
        columns.push_back({.chars = 11, .numeric = true, .dropOrder = at});
    return columns;
}

query::Selection withoutKey(query::Selection selection, const std::string& key) {
    std::erase_if(selection.where, [&](const query::Matcher& each) { return each.key == key; });
    return selection;
}

TableCell BreakdownTable::cell(std::size_t row, int column) const {
    if (column == Value)
        return {.text = valueAt(row) ? qs(*valueAt(row)) : "(no " + qs(key) + ")",
                .dimmed = !valueAt(row)};
    if (column >= FirstBeside + std::ssize(answer.beside))
        return {};
    const auto* other = column >= FirstBeside ? &answer.beside[column - FirstBeside] : nullptr;
    const auto& cost = other ? other->costs[row] : answer.rows[row].cost;
    const auto& summary = other ? other->summary : answer.summary;
    if (cost.value == 0)
        return {.text = "–", .dimmed = true};
    if (column == Samples)
        return {.text = qs(formatCount(cost.samples))};
    return {.text = qs(column == Share ? summary.share(cost.value) : summary.format(cost.value)),
            .bar = column == Cost ? 0 : barOf(cost, summary),
            .tooltip = costText(cost, summary.unit()) + ", " + qs(summary.share(cost.value))};
}

SortKey BreakdownTable::sortKey(std::size_t row, int column) const {
    if (column == Value) {
        const auto text = valueAt(row) ? std::string_view(*valueAt(row)) : std::string_view();
        const auto number = parseInt<std::int64_t>(text); // Thread 9 comes before thread 10.
        return number ? SortKey(*number) : SortKey(text);
    }
    if (column >= FirstBeside + std::ssize(answer.beside))
        return 0.0;
    const auto& cost = column >= FirstBeside ? answer.beside[column - FirstBeside].costs[row]
                                             : answer.rows[row].cost;
    return std::abs(static_cast<double>(column == Samples ? cost.samples : cost.value));
}

Result<BreakdownTable> breakdownTable(const query::Dataset& data, const BreakdownRequest& request,
                                      std::stop_token stop) {
    const answers::Context context{.stop = stop};
    auto listed = answers::ask(
        data, answers::BreakdownQuestion{.selection = withoutKey(request.selection, request.key)},
        context);
    SPANFIRE_TRY(listed);
    const auto* suggested = answers::suggestedKey(*listed);
    BreakdownTable table{.keys = listed->keys,
                         .key = request.key.empty() && suggested ? suggested->name : request.key};
    if (table.key.empty()) {
        table.answer = std::move(*listed);
        return table;
    }
    table.beside = typesBeside(data, request);
    auto answer = answers::ask(
        data,
        answers::BreakdownQuestion{.selection = withoutKey(request.selection, table.key),
                                   .by = {table.key},
                                   .beside = table.beside},
        context);
    SPANFIRE_TRY(answer);
    table.answer = std::move(*answer);
    return table;
}

} // namespace spanfire::views
