#pragma once

#include "views/state/query_runner.h"
#include "views/timeline/timeline_canvas.h"
#include "views/widgets/empty_state.h"

#include <QWidget>

class QLabel;
class QStackedWidget;

namespace spanfire::views {

class AlignedCanvas;
class Legend;

/// The trace of the selected span. Without one, a trace that stands for the selection. While two
/// traces are compared, both of them.
class TimelineView : public QWidget {
public:
    explicit TimelineView(AppState& state, QWidget* parent = nullptr);

private:
    void addActions(QBoxLayout& header);
    void followSelection();
    void chooseExample();
    void compareWithTypical();
    void align(const analysis::Sides& sides);
    void search();
    void load(TraceId trace);
    void showWaterfall(Result<query::Waterfall> waterfall, const DatasetPtr& data);
    void showNothing(const QString& reason);
    void showPage();
    void showHeader();
    void showCriticalPath();

    AppState& state_;
    QueryRunner chooser_;
    QueryRunner loader_;
    QueryRunner silence_;
    QueryRunner searcher_;
    QueryRunner aligner_;
    QueryRunner typical_;
    TimelineCanvas* canvas_;
    AlignedCanvas* aligned_;
    Legend* legend_;
    QStackedWidget* pages_;
    ContentOrReason* panel_;
    QLabel* title_;
    QLabel* note_;
    std::vector<QWidget*> traceButtons_;
    QWidget* endButton_ = nullptr;
    DatasetPtr data_; ///< Of the waterfall.
    std::shared_ptr<const query::Waterfall> waterfall_;
    std::optional<analysis::Sides> alignedSides_;
    TraceId trace_;
    query::Selection measure_;
    QString role_; ///< Why this trace is shown, if the user did not pick it.
};

} // namespace spanfire::views
