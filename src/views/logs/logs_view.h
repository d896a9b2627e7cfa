#pragma once

#include "views/state/query_runner.h"

#include <QWidget>

#include <cstdint>
#include <vector>

class QComboBox;
class QLineEdit;

namespace spanfire::views {

class ContentOrReason;
class ElidedLabel;
class TableView;

/// The selection's log records in order of time. A click on one opens its span.
class LogsView : public QWidget {
public:
    explicit LogsView(AppState& state, QWidget* parent = nullptr);

private:
    void refresh();
    void present(std::vector<std::uint32_t> logs, const DatasetPtr& data);
    void explainEmpty(const query::Dataset& data);
    void open(const query::Dataset& data, const data::LogRecord& log);

    AppState& state_;
    ElidedLabel* summary_;
    QLineEdit* search_;
    QComboBox* severity_;
    TableView* table_;
    ContentOrReason* body_;
    QueryRunner query_;
};

} // namespace spanfire::views
