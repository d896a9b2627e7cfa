#pragma once

#include "views/selection/chips.h"
#include "views/state/query_runner.h"

#include <QWidget>

class QBoxLayout;

namespace spanfire::views {

/// The selection, a chip for each part.
class ChipBar : public QWidget {
public:
    explicit ChipBar(AppState& state, QWidget* parent = nullptr);

private:
    class ChipFrame;

    void showChips();
    void showScopes(const QWidget& under);

    AppState& state_;
    QueryRunner counter_;
    QBoxLayout* row_;
    QWidget* hint_;
    QWidget* clear_;
    std::vector<ChipFrame*> frames_;
};

} // namespace spanfire::views
