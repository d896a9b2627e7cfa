#include "views/operations/operations_view.h"

#include "model/base/units.h"
#include "views/widgets/empty_state.h"
#include "views/widgets/labels.h"
#include "views/widgets/table_view.h"
#include "views/widgets/theme.h"

#include <QVBoxLayout>

#include <algorithm>

namespace spanfire::views {
namespace {

enum Column { Name, Service, Count, Errors, Median, P95, SelfTime, Cost };

std::vector<TableColumn> operationColumns() {
    return {{"Operation"},
            {.title = "Service", .chars = 14, .dropOrder = 1},
            {"Count", 7, true},
            {"Errors", 7, true, "Spans with an error status", 2},
            {"p50", 8, true, "Median duration"},
            {"p95", 8, true, "95th percentile of duration"},
            {"Self time", 9, true, "Mean time in the span that no child covers", 3},
            {"Cost", 12, true, "Mean sampled cost of a span, with its descendants"}};
}

/// All that the table's cells are made from.
struct Operations {
    std::vector<analysis::OperationRow> rows;
    DatasetPtr data; ///< The rows' names point into it.
    std::string unit;
    std::string chosen;
    double largestCost = 0;

    double figure(std::size_t at, int column) const {
        const auto& row = rows[at];
        const auto count = static_cast<double>(row.count);
        const double figures[] = {count,
                                  static_cast<double>(row.errors),
                                  static_cast<double>(row.p50Ns),
                                  static_cast<double>(row.p95Ns),
                                  row.selfNs / count,
                                  static_cast<double>(row.withDescendants.value) / count};
        return figures[column - Count];
    }

    TableCell cell(std::size_t at, int column) const {
        const auto& row = rows[at];
        TableCell made{.dimmed = !chosen.empty() && chosen != row.name};
        if (column == Name) {
            made.text = qs(row.name);
        } else if (column == Service) {
            made.text = qs(row.service);
            made.swatch = row.service;
        } else if (column == Count) {
            made.text = qs(formatCount(row.count));
        } else if (column == Errors && row.errors > 0) {
            made.text = qs(formatCount(row.errors));
            made.icon = Icon::Error;
            made.colour = theme().error;
        } else if (column == Cost) {
            made.text = qs(formatValue(figure(at, column), unit));
            made.bar = largestCost > 0 ? figure(at, column) / largestCost : 0;
            made.tooltip =
                costText(row.withDescendants, unit) + " in " + qs(countOf(row.count, "span"));
        } else if (column != Errors) {
            made.text = qs(formatDuration(figure(at, column)));
        }
        return made;
    }

    SortKey sortKey(std::size_t at, int column) const {
        if (column == Name || column == Service)
            return column == Name ? rows[at].name : rows[at].service;
        return figure(at, column);
    }
};

} // namespace

OperationsView::OperationsView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), table_(new TableView(state, operationColumns())),
      body_(new ContentOrReason(table_)), query_(state, this) {
    table_->setAccessibleName("Operations");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(body_);
    connect(&state_, &AppState::selectionChanged, this, &OperationsView::refresh);
    refresh();
}

void OperationsView::refresh() {
    query_.start(
        [selection = state_.selection()](const query::Dataset& data, std::stop_token stop) {
            return analysis::operationTable(data, selection, stop);
        },
        [this](Result<std::vector<analysis::OperationRow>> rows, const DatasetPtr& data) {
            if (!rows)
                body_->showError(rows.error());
            else if (data->spans().size() == 0)
                body_->showReason("There are no spans here. Open or receive traces to see their "
                                  "operations.");
            else if (rows->empty())
                body_->showReason("No span matches the selection.",
                                  {{"Clear the selection",
                                    [this] { state_.select({state_.selection().type}); }}});
            else
                present(std::move(*rows), data);
        });
}

void OperationsView::present(std::vector<analysis::OperationRow> rows, const DatasetPtr& data) {
    const auto* type = data->types().find(state_.selection().type).value_or(nullptr);
    Operations gathered{std::move(rows), data, type ? type->type.unit : "",
                        state_.selection().operation};
    for (std::size_t at = 0; at < gathered.rows.size(); ++at)
        gathered.largestCost = std::max(gathered.largestCost, gathered.figure(at, Cost));
    const auto all = std::make_shared<const Operations>(std::move(gathered));

    table_->setColumnShown(
        Errors, std::ranges::any_of(all->rows, [](const auto& row) { return row.errors > 0; }));
    table_->setColumnShown(Cost, type != nullptr);
    if (type)
        table_->setColumnTitle(Cost, qs(type->type.name) + " per span");
    const auto identity = [all](std::size_t at) {
        return mixHash(hashBytes(all->rows[at].service), hashBytes(all->rows[at].name));
    };
    table_->setRows(
        {all->rows.size(), [all](auto at, int column) { return all->cell(at, column); },
         [all](auto at, int column) { return all->sortKey(at, column); }, identity},
        [this, all](std::size_t at) {
            const auto& row = all->rows[at];
            pool(row, std::ranges::count(all->rows, row.name, &analysis::OperationRow::name) > 1);
        });
    if (all->chosen.empty())
        table_->mark(std::nullopt);
    body_->showContent();
}

void OperationsView::pool(const analysis::OperationRow& row, bool nameIsShared) {
    auto selection = state_.selection();
    selection.span.reset();
    selection.trace.reset();
    if (selection.operation != row.name) // The band was measured on other spans.
        selection.minDurationNs = selection.maxDurationNs = std::nullopt;
    selection.operation = row.name;
    if (nameIsShared && !row.service.empty()) {
        std::erase_if(selection.where, [](auto& matcher) { return matcher.key == "service.name"; });
        selection.where.push_back(
            {"service.name", query::Matcher::Op::Equal, std::string(row.service)});
    }
    state_.select(std::move(selection));
}

} // namespace spanfire::views
