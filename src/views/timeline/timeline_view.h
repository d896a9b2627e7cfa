#pragma once

#include "views/state/query_runner.h"
#include "views/timeline/timeline_canvas.h"
#include "views/widgets/empty_state.h"

#include <QWidget>

class QLabel;

namespace spanfire::views {

/// The trace of the selected span. Without one, a trace that stands for the selection.
class TimelineView : public QWidget {
public:
    explicit TimelineView(AppState& state, QWidget* parent = nullptr);

private:
    void addActions(QBoxLayout& header);
    void followSelection();
    void chooseExample();
    void load(TraceId trace);
    void showWaterfall(Result<query::Waterfall> waterfall, const DatasetPtr& data);
    void showNothing(const QString& reason);
    void showHeader();

    AppState& state_;
    QueryRunner chooser_;
    QueryRunner loader_;
    QueryRunner silence_;
    TimelineCanvas* canvas_;
    ContentOrReason* panel_;
    QLabel* title_;
    QLabel* note_;
    TraceId trace_;
    query::Selection measure_;
    QString role_; ///< Why this trace is shown, if the user did not pick it.
};

} // namespace spanfire::views
