#pragma once

#include "model/store/notes.h"

#include <QObject>

namespace spanfire::views {

/// The notes of the open workspace, as the user has left them. The session collects the changes,
/// stores them, and hands back what is stored.
class Notebook : public QObject {
    Q_OBJECT
public:
    /// Where the notes stand.
    struct Storage {
        QString file;                ///< Empty until the workspace is saved.
        bool needsMigration = false; ///< The first note will change the file's format.
        bool hasUnsaved = false;     ///< Some changes are in no file yet.

        bool operator==(const Storage&) const = default;
    };

    /// Oldest first.
    const std::vector<store::Note>& notes() const { return notes_; }
    const Storage& storage() const { return storage_; }

    /// Adds the note, or replaces the one with its id.
    void write(const store::Note& note) { change({.notes = {{note.id, note}}}); }
    void remove(std::int64_t id) { change({.notes = {{id, std::nullopt}}}); }

    store::NoteChanges takeChanges() { return std::exchange(changes_, {}); }
    void showStored(std::vector<store::Note> notes, Storage storage);

signals:
    void changed();
    /// There are changes to take.
    void edited();
    /// The workspace may be closed next, so words that are still being typed must be written now.
    void closing();

private:
    void change(const store::NoteChanges& changes);

    std::vector<store::Note> notes_;
    store::NoteChanges changes_;
    Storage storage_;
};

} // namespace spanfire::views
