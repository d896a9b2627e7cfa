#pragma once

#include "views/compare/diff_figures.h"
#include "views/widgets/empty_state.h"

#include <array>

class QComboBox;

namespace spanfire::views {

/// A diff's flame graph, its two sides' graphs, or its table, above a legend and the choice among
/// them.
class DiffPane : public QWidget {
public:
    /// `refigure` is called when the user chooses another figure, which then has to be drawn.
    DiffPane(AppState& state, std::function<void()> refigure, QAction* exportAction);

    DiffFigure figure() const;
    void setFigure(DiffFigure figure);
    void showDiff(const std::shared_ptr<const DrawnDiff>& drawn, const DatasetPtr& data);

private:
    AppState& state_;
    std::array<FlameCanvas*, 2> canvases_{};
    std::array<QLabel*, 2> titles_{};
    TableView* table_ = nullptr;
    QStackedWidget* figures_ = nullptr;
    ContentOrReason* panel_ = nullptr;
    DiffLegend* legend_ = nullptr;
    QComboBox* chooser_ = nullptr;
};

} // namespace spanfire::views
