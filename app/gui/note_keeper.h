#pragma once

#include "gui/session_store.h"

#include <QObject>
#include <QThreadPool>
#include <QTimer>

namespace spanfire::gui {

/// Carries notes and the last view between the window and its workspace. A note is written at
/// once. Every few seconds it also writes the view if that has changed, tries again what failed,
/// and reads the notes of other windows.
class NoteKeeper : public QObject {
public:
    /// The store is used on the pool's one thread only.
    NoteKeeper(views::AppState& state, SessionStore& store, QThreadPool& serial);

    void sync();
    /// After a task of the session. A workspace that `isNew` in the window opens on its last view,
    /// unless flags have chosen another.
    void adopt(const SessionStatus& session, const NotesStatus& notes, bool isNew);
    /// Writes what it can, and tells whether any notes are then in no file. It does not wait for a
    /// store that `isBusy`.
    bool wouldLoseNotes(bool isBusy);

    /// The next workspace opens on everything.
    void skipLastView() { restoresView_ = false; }
    /// For a window that nobody is working in.
    void neverWriteView() { writesView_ = false; }

private:
    store::NoteChanges takeChanges();
    void show(const NotesStatus& notes);
    void showFailure(const NotesStatus& notes);
    void restore(const store::ViewFlags& flags);

    views::AppState& state_;
    SessionStore& store_;
    QThreadPool& serial_;
    QString file_;
    int epoch_ = 0;
    store::ViewFlags writtenView_;
    std::string failure_;
    int syncs_ = 0; ///< Under way.
    bool hasUnsaved_ = false;
    bool restoresView_ = true;
    bool writesView_ = true;
    QTimer timer_;
};

} // namespace spanfire::gui
