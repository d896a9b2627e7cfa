#pragma once

#include "model/answers/sql.h"
#include "views/state/query_runner.h"

#include <QWidget>

class QPlainTextEdit;

namespace spanfire::views {

class ContentOrReason;
class ElidedLabel;
class ResultTable;

/// SQL over the selection. Once run, a query follows the selection and new data.
class QueryView : public QWidget {
public:
    explicit QueryView(AppState& state, QWidget* parent = nullptr);

private:
    void run();
    void refresh();
    void cancel();
    void present(Result<answers::SqlAnswer> answer, const DatasetPtr& data);
    void followLink(query::SpanRef span);

    AppState& state_;
    QPlainTextEdit* editor_;
    ElidedLabel* status_;
    ResultTable* table_;
    ContentOrReason* body_;
    QAction* cancel_ = nullptr;
    QueryRunner query_;
    std::string statement_; ///< The one that was run last; empty once it is cancelled.
    bool followsLink_ = false;
};

} // namespace spanfire::views
