#pragma once

#include "model/analysis/operation_table.h"
#include "views/state/query_runner.h"

#include <QWidget>

namespace spanfire::views {

class ContentOrReason;
class TableView;

/// Spans by service and name, with their latency and cost. A click selects all spans of an
/// operation.
class OperationsView : public QWidget {
public:
    explicit OperationsView(AppState& state, QWidget* parent = nullptr);

private:
    void refresh();
    void present(std::vector<analysis::OperationRow> rows, const DatasetPtr& data);
    void pool(const analysis::OperationRow& row, bool nameIsShared);

    AppState& state_;
    TableView* table_;
    ContentOrReason* body_;
    QueryRunner query_;
};

} // namespace spanfire::views
