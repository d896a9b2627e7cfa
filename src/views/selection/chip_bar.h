#pragma once

#include "views/selection/chips.h"
#include "views/state/query_runner.h"

#include <QWidget>

namespace spanfire::views {

/// The selection, a chip for each part. Chips that do not fit go on further lines, so that each
/// can be read.
class ChipBar : public QWidget {
public:
    explicit ChipBar(AppState& state, QWidget* parent = nullptr);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    class ChipFrame;

    void showChips();
    void arrange();
    void showScopes(const QWidget& under);

    AppState& state_;
    QueryRunner counter_;

    QWidget* hint_;
    QWidget* clear_;
    std::vector<ChipFrame*> frames_;
};

} // namespace spanfire::views
