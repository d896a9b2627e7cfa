#pragma once

#include "views/compare/diff_figures.h"
#include "views/compare/start_comparison.h"
#include "views/widgets/empty_state.h"
#include "views/widgets/labels.h"
#include "views/widgets/statement_list.h"

class QComboBox;

namespace spanfire::views {

/// Two sides: what changed between them, and the differential flame graph or table.
class CompareView : public QWidget {
public:
    explicit CompareView(AppState& state, QWidget* parent = nullptr);

private:
    QWidget* buildBody();
    void buildHeader();
    void addCompareActions();

    DiffRequest request() const;
    void chooseBasis(std::optional<analysis::Basis> basis);
    void start();
    void swapSides();
    void pinBase();
    void copyCommand();

    void refresh();
    void showIdle(const QString& reason = {});
    void showFailure(const Error& error);
    void showDiff(const DatasetPtr& data);
    void showFigure();
    void showMarks();
    void enableControls();

    AppState& state_;
    QueryRunner runner_;
    QueryRunner starter_;
    std::shared_ptr<const DrawnDiff> drawn_;
    std::optional<analysis::Basis> chosenBasis_; ///< It lasts as long as the comparison.
    std::optional<query::Selection> pinned_;     ///< The base of the next comparison.

    ContentOrReason* panel_ = nullptr;
    ElidedLabel* sides_ = nullptr;
    QWidget* controls_ = nullptr;
    QComboBox* basis_ = nullptr;
    StatementList* summary_ = nullptr;
    ContentOrReason* figurePanel_ = nullptr;
    QStackedWidget* figures_ = nullptr;
    FlameCanvas* canvas_ = nullptr;
    TableView* table_ = nullptr;
};

} // namespace spanfire::views
