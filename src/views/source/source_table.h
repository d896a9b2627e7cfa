#pragma once

#include "views/source/source_model.h"
#include "views/source/syntax.h"
#include "views/state/query_runner.h"

#include <QTableView>

namespace spanfire::views {

/// A source file with costs in its margin. The text shows at once, and its colours when a worker
/// has found them.
class SourceTable : public QTableView {
public:
    explicit SourceTable(AppState& state, QWidget* parent = nullptr);

    /// With `keepPlace`, the scroll position and the current line stay; else it goes to the
    /// hottest.
    void setListing(const std::shared_ptr<const answers::SourceListing>& next, bool keepPlace);
    const answers::SourceListing* listing() const { return model_->listing(); }
    const Syntax& syntax() const { return syntax_; }

    /// Zero if there is none.
    std::int64_t currentLine() const;
    /// Goes to the next (1) or the previous (-1) line that has a cost.
    void stepToCost(int direction);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void keyboardSearch(const QString&) override {} // Letters are commands.

private:
    class Painter;

    void goToLine(std::int64_t number);
    void fitColumns();
    QString selectedText() const;

    SourceModel* model_;
    QueryRunner highlighter_;
    Syntax syntax_;
    std::size_t longestLine_ = 0;
};

} // namespace spanfire::views
