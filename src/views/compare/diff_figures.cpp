#include "views/compare/diff_figures.h"

#include "model/analysis/compare/diff_text.h"
#include "model/base/units.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

enum DiffColumn { FunctionColumn, BaseColumn, NextColumn, ChangeColumn, MarginColumn, RatioColumn };

constexpr std::pair<int, const char*> kLegendEntries[] = {
    {1, "more"}, {0, "no clear change"}, {-1, "less"}};

QColor trendColour(int trend) {
    return trend > 0 ? theme().more : trend < 0 ? theme().less : theme().unchanged;
}

/// The colour is full where a call's cost doubled or halved, and paler for a smaller change.
QColor colourOfCall(const analysis::Diff& diff, query::Node node) {
    constexpr double kPalest = 0.35;
    const auto& call = diff.stacks.nodes[node];
    const int trend = diff.trendOf(node);
    const double depth =
        2 * std::abs(call.change()) / std::max(std::abs(call.base), std::abs(call.next));
    return trend == 0 || depth >= 1
               ? trendColour(trend)
               : blend(trendColour(0), trendColour(trend), kPalest + (1 - kPalest) * depth);
}

/// The diff's tree with these weights of its sides as costs, which are on one basis.
query::CallTree weighedTree(const analysis::Diff& diff, double ofBase, double ofNext) {
    constexpr double kResolution = 1e12;
    const auto& nodes = diff.stacks.nodes;
    const auto weigh = [&](const analysis::NodeDiff& node) {
        return ofBase * std::abs(node.base) + ofNext * std::abs(node.next);
    };
    const double whole = weigh(std::ranges::max(nodes, {}, weigh));
    auto tree = diff.tree;
    for (query::Node node = 0; node < tree.size(); ++node) {
        const auto cost = whole > 0 ? std::llround(weigh(nodes[node]) / whole * kResolution) : 0;
        tree.total[node].value = tree.self[node].value = cost;
        if (node > 0)
            tree.self[tree.parent[node]].value -= cost;
    }
    for (auto& self : tree.self) // Rounding leaves a little over or under.
        self.value = std::max<std::int64_t>(self.value, 0);
    return tree;
}

TableCell diffCell(const analysis::Diff& diff, const analysis::Change& cost, int column) {
    const auto unit = diff.unit();
    switch (column) {
    case BaseColumn:
        return {qs(analysis::formatFigure(cost.base, unit))};
    case NextColumn:
        return {qs(analysis::formatFigure(cost.next, unit))};
    case ChangeColumn:
        return {qs(analysis::formatSigned(cost.change, unit) + (cost.significant() ? " *" : ""))};
    case MarginColumn:
        return {cost.tested ? "± " + qs(analysis::formatFigure(cost.margin, unit)) : ""};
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

Result<std::shared_ptr<const DrawnDiff>> drawDiff(const query::Dataset& data, DiffPtr diff,
                                                  DiffFigure figure, std::stop_token stop) {
    const std::vector<std::pair<double, double>> weights[] = {
        {{1, 1}}, {{0, 1}}, {{1, 0}}, {{1, 0}, {0, 1}}, {}};
    auto drawn = std::make_shared<DrawnDiff>(DrawnDiff{std::move(diff)});
    for (const auto& [ofBase, ofNext] : weights[raw(figure)]) {
        auto graph =
            layout::flameLayout(weighedTree(*drawn->diff, ofBase, ofNext), data.frames(), stop);
        SPANFIRE_TRY(graph);
        drawn->graphs.push_back(std::make_shared<const layout::FlameLayout>(std::move(*graph)));
    }
    return drawn;
}

FlamePicture diffPicture(const std::shared_ptr<const DrawnDiff>& drawn, std::size_t graph,
                         const DatasetPtr& data) {
    const auto& diff = drawn->diff;
    const auto figure = [diff](query::Node node) {
        return qs(analysis::formatSigned(diff->stacks.nodes[node].change(), diff->unit()));
    };
    const auto tooltip = [diff](query::Node node) {
        const auto unit = diff->unit();
        const auto& call = diff->stacks.nodes[node];
        const auto& function = diff->stacks.of(diff->tree.frame[node]);
        return qs(fmt::format(
            "Here: {} to {} {} ({}), {} on the new side\nIn all its calls: {}, {}",
            analysis::formatFigure(call.base, unit), analysis::formatFigure(call.next, unit),
            quantityOf(*diff), analysis::formatSigned(call.change(), unit),
            countOf(diff->tree.total[node].samples, "sample"),
            analysis::formatChange(function, unit),
            function.significant() ? "significant" : "not significant"));
    };
    return {.data = data,
            .layout = drawn->graphs[graph],
            .unit = std::string(diff->unit()),
            .fill = [diff](query::Node node) { return colourOfCall(*diff, node); },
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

TableRows diffRows(const DiffPtr& diff, const DatasetPtr& data) {
    const auto nameOf = [diff, data](std::size_t row) {
        return data->frames().label(diff->functions[row].frame);
    };
    return {.count = diff->functions.size(),
            .cell =
                [diff, nameOf](std::size_t row, int column) {
                    const auto& cost = diff->functions[row].cost;
                    auto cell = column == FunctionColumn ? TableCell{qs(nameOf(row))}
                                                         : diffCell(*diff, cost, column);
                    cell.dimmed = cost.tested && !cost.significant();
                    return cell;
                },
            .sortKey =
                [diff, nameOf](std::size_t row, int column) {
                    return column == FunctionColumn
                               ? SortKey(nameOf(row))
                               : SortKey(diffSortKey(diff->functions[row].cost, column));
                },
            .identity = [nameOf](std::size_t row) { return hashBytes(nameOf(row)); }};
}

DiffLegend::DiffLegend(QWidget* parent) : QWidget(parent) {
    setAccessibleName("Legend: orange is more, grey no clear change, blue less.");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void DiffLegend::setShown(bool shown) {
    shown_ = shown;
    update();
}

QSize DiffLegend::sizeHint() const {
    return {0, fontMetrics().height() + 4};
}

void DiffLegend::paintEvent(QPaintEvent*) {
    if (!shown_)
        return;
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
}

} // namespace spanfire::views
