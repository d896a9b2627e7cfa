#pragma once

#include "model/answers/sql.h"
#include "views/state/app_state.h"

#include <QTableView>

namespace spanfire::views {

/// The rows of a query, whatever its columns are. A cell that holds the id of a known span is a
/// link.
class ResultTable : public QTableView {
public:
    ResultTable(AppState& state, std::function<void(query::SpanRef)> followLink);

    /// With `keepPlace`, the scroll position and the columns' widths stay.
    void present(answers::SqlAnswer answer, DatasetPtr data, bool keepPlace);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    class Model;

    void follow(const QModelIndex& cell);
    QString copiedText() const;

    Model* model_;
    std::function<void(query::SpanRef)> followLink_;
};

} // namespace spanfire::views
