#pragma once

#include "views/flame/flame_query.h"
#include "views/tree/call_tree_table.h"

#include <QWidget>

class QLabel;

namespace spanfire::views {

/// The flame graph as a tree table, top down or bottom up.
class TreeView : public QWidget {
public:
    explicit TreeView(AppState& state, QWidget* parent = nullptr);

private:
    void addDirectionButtons(QBoxLayout& header);
    void refresh();
    void present(const Result<FlameAnswer>& answer, const DatasetPtr& data);
    void showNote();

    AppState& state_;
    QueryRunner runner_;
    CallTreeTable* table_;
    ContentOrReason* panel_;
    QLabel* title_;
    QLabel* note_;
    QStringList caveats_;
};

} // namespace spanfire::views
