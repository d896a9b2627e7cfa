#pragma once

#include "views/compare/diff_pane.h"
#include "views/compare/side_picker.h"
#include "views/compare/start_comparison.h"
#include "views/widgets/statement_list.h"

namespace spanfire::views {

/// Two sides: what changed between them, and the differential flame graph or table.
class CompareView : public QWidget {
public:
    explicit CompareView(AppState& state, QWidget* parent = nullptr);

private:
    QAction* addWhileComparing(const ActionSpec& spec, std::function<void()> handler);
    void addCompareActions();
    QWidget* buildBody();
    void buildHeader();

    DiffRequest request() const;

    void stateWork();
    void start();
    void swapSides();
    void pinBase();
    std::vector<SideOption> optionsFor(std::size_t side) const;
    void pickSide(std::size_t side, const SideOption& option);
    void copyCommand();
    void exportTable();

    void refresh();
    void listVersions();
    /// With `known`, only the figure is drawn anew.
    void compute(std::shared_ptr<const DrawnDiff> known = nullptr);
    void showIdle(const QString& reason = {});
    void showFailure(const Error& error);
    void showDiff(const DatasetPtr& data);
    void showBasis(const analysis::Diff& diff);
    void showSummary();

    AppState& state_;
    QueryRunner runner_;
    QueryRunner starter_;
    QueryRunner lister_;
    QueryRunner exporter_;
    std::shared_ptr<const DrawnDiff> drawn_;
    DatasetPtr drawnFrom_;
    std::vector<SideOption> versions_;
    analysis::PerSide<std::optional<SideOption>> pinned_; ///< Sides of the next comparison.

    std::vector<QAction*> whileComparing_;
    ContentOrReason* panel_ = nullptr;
    analysis::PerSide<SidePicker*> pickers_{};
    QComboBox* basis_ = nullptr;
    StatementList* summary_ = nullptr;
    DiffPane* pane_ = nullptr;
};

} // namespace spanfire::views
