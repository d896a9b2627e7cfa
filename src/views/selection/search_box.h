#pragma once

#include "views/state/query_runner.h"

#include <QLineEdit>
#include <QPointer>

namespace spanfire::views {

class SearchPopup;

/// Searches functions and spans as one types, completes keys and values, jumps to a pasted id, and
/// on Enter filters by `key=value`.
class SearchBox : public QLineEdit {
public:
    explicit SearchBox(AppState& state, QWidget* parent = nullptr);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    void addActions();
    void edited(const QString& text);
    void complete(const QString& text);
    void suggest();
    void stopSuggesting();
    void submit(int direction);
    void leave();

    AppState& state_;
    QueryRunner suggester_;
    QPointer<SearchPopup> popup_; ///< Becomes a child of the window.
    QPointer<QWidget> cameFrom_;
};

/// Selects the trace or span and raises its views, or says that the data lacks it.
void jumpTo(AppState& state, query::SpanRef target);

} // namespace spanfire::views
