#pragma once

#include "views/threads/thread_canvas.h"
#include "views/widgets/empty_state.h"

#include <QWidget>

class QLabel;

namespace spanfire::views {

/// The selected samples in order of time, a track for each thread. A selected time range is shown
/// among the rest of the time, so that another can be chosen.
class ThreadsView : public QWidget {
public:
    explicit ThreadsView(AppState& state, QWidget* parent = nullptr);

private:
    struct Tracks;

    void refresh();
    void present(Result<Tracks> tracks, const DatasetPtr& data);
    void showNote();

    AppState& state_;
    QueryRunner runner_;
    ThreadCanvas* canvas_;
    ContentOrReason* panel_;
    QLabel* title_;
    QLabel* note_;
    std::optional<std::pair<query::Selection, bool>> asked_; ///< With whether recursion is folded.
    QStringList caveats_;
};

} // namespace spanfire::views
