#pragma once

#include "views/selection/chips.h"
#include "views/state/query_runner.h"

#include <QWidget>

class QLabel;

namespace spanfire::views {

/// The selection, a chip for each part. No chip is shortened to make room for another: those that
/// do not fit on this line go on in `overflow`, which is as wide as the window.
class ChipBar : public QWidget {
public:
    ChipBar(AppState& state, QWidget& overflow);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class ChipFrame;

    void showChips();
    void arrange();
    void showScopes(const QWidget& under);

    AppState& state_;
    QueryRunner counter_;

    QWidget& overflow_;
    QLabel* hint_;
    QWidget* clear_;
    std::vector<ChipFrame*> frames_;
};

} // namespace spanfire::views
