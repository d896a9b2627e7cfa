#pragma once

#include "model/store/notes.h"
#include "views/state/app_state.h"

#include <QFrame>

class QLabel;

namespace spanfire::views {

/// One note. A click or Enter shows its view.
class NoteCard : public QFrame {
public:
    NoteCard(AppState& state, store::Note note, const std::function<void()>& edit);

protected:
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void describe();
    void open();
    void remove();

    AppState& state_;
    store::Note note_;
    QLabel* view_;
};

} // namespace spanfire::views
