#pragma once

#include "views/state/query_runner.h"
#include "views/tree/call_tree_model.h"

#include <QTreeView>

#include <set>

namespace spanfire::views {

/// The rows of the call tree, with their selection, search and keys. Levels are indented less as
/// deeper ones are opened, so that a name never leaves the view.
class CallTreeTable : public QTreeView {
    Q_OBJECT
public:
    explicit CallTreeTable(AppState& state, QWidget* parent = nullptr);

    /// With `keepPlace`, the rows that are open stay so. Otherwise the tree opens along its
    /// heaviest path, and down to the selected frame.
    void setPicture(FlamePicture picture, bool keepPlace);
    /// "3 functions match"; empty without a search.
    QString searchSummary() const;

signals:
    void searched();

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent*) override {} // A drag selects nothing.
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void keyboardSearch(const QString&) override {} // Letters are commands.
    void contextMenuEvent(QContextMenuEvent* event) override;
    void drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                 const QModelIndex& index) const override;

private:
    class RowHeight;

    const FlamePicture& picture() const { return model_->picture(); }
    /// The square of a row's arrow; its name follows.
    QRect arrowRectOf(const QModelIndex& index) const;
    void paintName(QPainter& painter, const QModelIndex& index) const;
    void reopen(const FlamePicture& old, const std::set<layout::BoxIndex>& open);
    layout::BoxIndex openHeaviestPath(layout::BoxIndex box);
    void closeAll();
    void reveal(layout::BoxIndex box);
    void followFrame();
    std::vector<std::string> selectedStack() const;
    void startSearch();
    void stepSearch(int direction);

    AppState& state_;
    CallTreeModel* model_;
    QueryRunner searcher_;
    std::optional<layout::FlameMatches> matches_;
    std::set<layout::BoxIndex> open_;
    bool isFollowing_ = false; ///< The current row is being set from the shared state.
    bool missedFrame_ = false; ///< The frame changed while the tree was out of sight.
    std::optional<Move> move_; ///< Set while the user moves the current row.
};

} // namespace spanfire::views
