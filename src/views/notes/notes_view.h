#pragma once

#include "model/store/notes.h"
#include "views/state/app_state.h"

#include <QWidget>

class QLabel;
class QPlainTextEdit;
class QScrollArea;
class QToolButton;

namespace spanfire::views {

class ContentOrReason;

/// The workspace's notes, newest first, under a box to write the next.
class NotesView : public QWidget {
public:
    explicit NotesView(AppState& state, QWidget* parent = nullptr);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void buildHeader(QWidget* body);
    void showNotes();
    void showStorage();
    void edit(std::optional<store::Note> note);
    void write();

    AppState& state_;
    QPlainTextEdit* editor_;
    QAction* write_;
    QLabel* storage_;
    QScrollArea* cards_;
    ContentOrReason* panel_;
    std::vector<store::Note> shown_;
    std::optional<store::Note> editing_; ///< Else the box holds a new note.
};

} // namespace spanfire::views
