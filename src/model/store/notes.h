#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

/// What people keep in a workspace beside its data: notes, and the view that they left it in.
/// Retention and rebuilding never touch them, and writing them makes no new commit of data.
namespace spanfire::store {

class Workspace;

/// The window's flags that show a view, a word each.
using ViewFlags = std::vector<std::string>;

struct Note {
    /// Random, so that the notes of two copies of a workspace can be merged.
    std::int64_t id = 0;
    std::int64_t writtenNs = 0;
    std::string text;
    ViewFlags view;

    bool operator==(const Note&) const = default;
};

/// A note with a new id, written now.
Note newNote(std::string text, ViewFlags view);

struct Notes {
    std::vector<Note> all; ///< Oldest first.
    std::optional<ViewFlags> lastView;
    bool needsMigration = false; ///< The workspace's format is from before notes.
};

/// Changes leave alone what others have written meanwhile.
struct NoteChanges {
    std::map<std::int64_t, std::optional<Note>> notes; ///< By id; nothing deletes the note.
    std::optional<ViewFlags> lastView;

    bool isEmpty() const { return notes.empty() && !lastView; }
    /// Adds changes that were made after these.
    void add(const NoteChanges& later);
    void applyTo(std::vector<Note>& all) const;
};

Result<Notes> readNotes(Workspace& workspace);

/// One durable commit. It needs no writer's lock, so it also works on a workspace that is open for
/// reading while a receiver writes to it. An earlier format is migrated first, which does need it.
Result<void> writeNotes(Workspace& workspace, const NoteChanges& changes);

/// Gives `to` the notes that it lacks, and the last view if it has none.
Result<void> copyNotes(Workspace& from, Workspace& to);

} // namespace spanfire::store
