#pragma once

#include <QListView>

#include <functional>
#include <vector>

namespace spanfire::views {

/// An entry of a `StatementList`. All text is plain, and any part may be empty.
struct Statement {
    enum class Look { Plain, Strong, Muted };

    QString title; ///< Drawn as a link if there is an `open`.
    Look look = Look::Plain;
    QString figure; ///< To the right of the title, which then keeps to one line.
    QString detail; ///< Under the title.
    int detailLines = 3;
    QString tooltip;
    bool startsGroup = false; ///< A line separates it from the entry above.
    bool marked = false;
    std::function<void()> open;
};

/// Sentences that wrap and can be clicked, or reached with the arrow keys and Enter.
class StatementList : public QListView {
public:
    explicit StatementList(QWidget* parent = nullptr);

    /// Keeps the scroll position.
    void setStatements(std::vector<Statement> statements);
    const std::vector<Statement>& statements() const { return statements_; }
    /// The whole list as text, with a line for each part of a statement.
    QString text() const;

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;

private:
    class Model;
    class Painter;

    void open(const QModelIndex& index);

    std::vector<Statement> statements_;
    Model* model_;
};

} // namespace spanfire::views
