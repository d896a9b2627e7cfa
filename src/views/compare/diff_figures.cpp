#include "views/compare/diff_figures.h"

#include "model/analysis/compare/diff_text.h"
#include "model/base/units.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QPainter>

namespace spanfire::views {
namespace {

enum DiffColumn { FunctionColumn, BaseColumn, NextColumn, ChangeColumn, MarginColumn, RatioColumn };

constexpr std::pair<int, const char*> kLegendEntries[] = {
    {1, "more"}, {0, "not significant"}, {-1, "less"}};
constexpr const char* kWidthNote = "width: new side";

QColor trendColour(int trend) {
    return trend > 0 ? theme().more : trend < 0 ? theme().less : theme().unchanged;
}

TableCell diffCell(const analysis::Diff& diff, const analysis::Change& cost, int column) {
    const auto& unit = diff.type.type.unit;
    switch (column) {
    case BaseColumn:
        return {qs(formatValue(cost.base, unit))};
    case NextColumn:
        return {qs(formatValue(cost.next, unit))};
    case ChangeColumn:
        return {qs(analysis::formatSigned(cost.change, unit) + (cost.significant() ? " *" : ""))};
    case MarginColumn:
        return {cost.tested ? "± " + qs(formatValue(cost.margin, unit)) : ""};
    default:
        return {qs(analysis::formatRatio(cost))};
    }
}

double diffSortKey(const analysis::Change& cost, int column) {
    const double growth =
        cost.base != 0 ? cost.change / std::abs(cost.base) : std::numeric_limits<double>::max();
    const double keys[] = {0, cost.base, cost.next, cost.change, cost.margin, growth};
    return keys[column];
}

} // namespace

Result<std::shared_ptr<const DrawnDiff>> drawDiff(const query::Dataset& data, analysis::Diff diff,
                                                  std::stop_token stop) {
    auto drawn = std::make_shared<DrawnDiff>();
    for (query::Node node = 0; node < diff.tree.size(); ++node)
        drawn->trends.push_back(static_cast<std::int8_t>(diff.trendOf(node)));
    auto graph = layout::flameLayout(std::exchange(diff.tree, {}), data.frames(),
                                     layout::FlameOrder::HeaviestLeft, stop);
    SPANFIRE_TRY(graph);
    drawn->graph = std::make_shared<const layout::FlameLayout>(std::move(*graph));
    drawn->diff = std::move(diff);
    return drawn;
}

FlamePicture diffPicture(const std::shared_ptr<const DrawnDiff>& drawn, const DatasetPtr& data) {
    const auto& unit = drawn->diff.type.type.unit;
    const auto figure = [drawn, unit](query::Node node) {
        return qs(analysis::formatSigned(drawn->diff.stacks.nodes[node].change(), unit));
    };
    const auto tooltip = [drawn, unit](query::Node node) {
        const auto& diff = drawn->diff;
        const auto& call = diff.stacks.nodes[node];
        const auto& function = diff.stacks.of(drawn->graph->tree->frame[node]);
        return qs(
            fmt::format("Here: {} to {} {} ({}), {} on the new side\nIn all its calls: {}, {}",
                        formatValue(call.base, unit), formatValue(call.next, unit),
                        quantityOf(diff), analysis::formatSigned(call.change(), unit),
                        countOf(drawn->graph->tree->total[node].samples, "sample"),
                        analysis::formatChange(function, unit),
                        function.significant() ? "significant" : "not significant"));
    };
    return {.data = data,
            .layout = drawn->graph,
            .unit = unit,
            .fill = [drawn](query::Node node) { return trendColour(drawn->trends[node]); },
            .figure = figure,
            .tooltip = tooltip};
}

std::vector<TableColumn> diffColumns() {
    return {{"Function", 0, false, "With its callees"},
            {"Base", 8, true, {}, 1},
            {"New", 8, true},
            {"Change", 10, true, "* marks a significant change"},
            {"Interval", 9, true, "All intervals hold at once, with 99% confidence", 2},
            {"Ratio", 7, true}};
}

TableRows diffRows(const std::shared_ptr<const DrawnDiff>& drawn, const DatasetPtr& data) {
    const auto nameOf = [drawn, data](std::size_t row) {
        return data->frames().label(drawn->diff.functions[row].frame);
    };
    return {.count = drawn->diff.functions.size(),
            .cell =
                [drawn, nameOf](std::size_t row, int column) {
                    const auto& cost = drawn->diff.functions[row].cost;
                    auto cell = column == FunctionColumn ? TableCell{qs(nameOf(row))}
                                                         : diffCell(drawn->diff, cost, column);
                    cell.dimmed = cost.tested && !cost.significant();
                    return cell;
                },
            .sortKey =
                [drawn, nameOf](std::size_t row, int column) {
                    return column == FunctionColumn
                               ? SortKey(nameOf(row))
                               : SortKey(diffSortKey(drawn->diff.functions[row].cost, column));
                },
            .identity = [nameOf](std::size_t row) { return hashBytes(nameOf(row)); }};
}

DiffLegend::DiffLegend(QWidget* parent) : QWidget(parent) {
    setAccessibleName(
        "Legend: orange is more, grey not significant, blue less. Widths are the new side's.");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

QSize DiffLegend::sizeHint() const {
    return {0, fontMetrics().height() + 4};
}

void DiffLegend::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setPen(theme().muted);
    const int side = fontMetrics().ascent() - 1;
    int x = side / 2;
    const auto write = [&](const char* text) {
        const int needed = fontMetrics().horizontalAdvance(text);
        if (x + needed <= width())
            painter.drawText(QRect(x, 0, needed + 1, height()), Qt::AlignVCenter, text);
        x += needed + side;
    };
    for (const auto& [trend, text] : kLegendEntries) {
        painter.fillRect(x, (height() - side) / 2, side, side, trendColour(trend));
        x += side + side / 3;
        write(text);
    }
    write(kWidthNote);
}

} // namespace spanfire::views
