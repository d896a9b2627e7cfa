#pragma once

#include "views/state/query_runner.h"
#include "views/time_strip/strip_picture.h"

#include <QWidget>

#include <optional>
#include <vector>

class QAction;
class QComboBox;

namespace spanfire::views {

class ElidedLabel;
class StripCanvas;

/// Latency, sample values or a metric over time, with the deploys marked.
class TimeStripView : public QWidget {
public:
    explicit TimeStripView(AppState& state, QWidget* parent = nullptr);

private:
    void refresh();
    void present(StripPicture picture);
    void offerSubjects(const StripPicture& picture);
    void chooseView(std::optional<TimeRange> view);
    void followChanged();
    void moveRangeToNewest(const TimeRange& whole);

    AppState& state_;
    QComboBox* subjects_;
    ElidedLabel* caption_;
    QAction* follow_;
    StripCanvas* canvas_;
    std::vector<std::pair<StripSubject, QString>> offered_;
    StripSubject subject_;
    std::optional<TimeRange> view_;
    std::optional<StripQuestion> asked_;
    QueryRunner query_;
};

} // namespace spanfire::views
