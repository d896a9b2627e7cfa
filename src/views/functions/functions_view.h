#pragma once

#include "views/state/query_runner.h"
#include "views/widgets/empty_state.h"
#include "views/widgets/table_view.h"

#include <QWidget>

class QLabel;

namespace spanfire::views {

/// The flame graph's samples as a table of functions. A search keeps the rows that match.
class FunctionsView : public QWidget {
public:
    explicit FunctionsView(AppState& state, QWidget* parent = nullptr);

private:
    struct Table;

    void refresh();
    void narrow();
    void showRows(std::vector<std::uint32_t> kept);
    void markFrame();

    AppState& state_;
    QueryRunner runner_;
    QueryRunner searcher_;
    TableView* table_;
    ContentOrReason* panel_;
    QLabel* title_;
    QLabel* note_;
    std::shared_ptr<const Table> all_;
    DatasetPtr data_;
};

} // namespace spanfire::views
