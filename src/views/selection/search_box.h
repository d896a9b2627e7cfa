#pragma once

#include "views/state/app_state.h"

#include <QLineEdit>
#include <QPointer>

namespace spanfire::views {

/// Searches functions as one types, jumps to a pasted id, and on Enter filters by `key=value`.
class SearchBox : public QLineEdit {
public:
    explicit SearchBox(AppState& state, QWidget* parent = nullptr);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void edited(const QString& text);
    void submit(int direction);
    void leave();

    AppState& state_;
    QPointer<QWidget> cameFrom_;
};

/// Selects the trace or span and raises its views, or says that the data lacks it.
void jumpTo(AppState& state, query::SpanRef target);

} // namespace spanfire::views
