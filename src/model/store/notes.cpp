#include "model/store/notes.h"

#include "model/base/staged_file.h"
#include "model/base/time.h"
#include "model/store/connection.h"
#include "model/store/packing.h"
#include "model/store/varint.h"
#include "model/store/workspace.h"

#include <algorithm>
#include <random>

namespace spanfire::store {
namespace {

constexpr std::int64_t kFirstFormatWithNotes = 3;

std::string packWords(const ViewFlags& words) {
    ByteWriter writer;
    for (const auto& word : words)
        writer.text(word);
    return pack(writer.bytes());
}

Result<ViewFlags> unpackWords(std::string_view packed) {
    const auto bytes = unpack(packed);
    SPANFIRE_TRY(bytes);
    ViewFlags words;
    ByteReader reader(*bytes);
    while (reader.ok() && reader.remaining() > 0)
        words.emplace_back(reader.text());
    if (!reader.ok())
        return damaged("a saved view is cut short");
    return words;
}

Result<Note> noteIn(const Row& row) {
    auto text = unpack(row.bytes(2));
    SPANFIRE_TRY(text);
    return unpackWords(row.bytes(3)).map([&](ViewFlags view) {
        return Note{row.integer(0), row.integer(1), *std::move(text), std::move(view)};
    });
}

bool predatesNotes(Database& database) {
    return database.integer("PRAGMA user_version") < kFirstFormatWithNotes;
}

Result<void> migrateForNotes(Workspace& workspace) {
    bool isOld = false;
    // This also refuses a file that is read-only, or that is gone: a writer would create it anew.
    SPANFIRE_TRY(workspace.transact(Purpose::Notes, [&](Database& database) {
        isOld = predatesNotes(database);
        return Result<void>();
    }));
    if (!isOld)
        return {};
    return Connection::toWrite(resolvedPath(workspace.path()))
        .map([](const auto& /*migrated*/) {})
        .map_error([&](const Error& error) { return within(workspace.path().string(), error); });
}

} // namespace

Note newNote(std::string text, ViewFlags view) {
    std::random_device random;
    return {std::uniform_int_distribution<std::int64_t>(1)(random), nowNs(), std::move(text),
            std::move(view)};
}

void NoteChanges::add(const NoteChanges& later) {
    for (const auto& [id, note] : later.notes)
        notes[id] = note;
    if (later.lastView)
        lastView = later.lastView;
}

void NoteChanges::applyTo(std::vector<Note>& all) const {
    std::erase_if(all, [&](const Note& note) { return notes.contains(note.id); });
    for (const auto& [id, note] : notes)
        if (note)
            all.push_back(*note);
    std::ranges::sort(all, {}, [](const Note& note) { return std::pair(note.writtenNs, note.id); });
}

Result<Notes> readNotes(Workspace& workspace) {
    Notes notes;
    const auto read = [&](Database& database) {
        Result<void> sound;
        notes.needsMigration = predatesNotes(database);
        if (notes.needsMigration)
            return sound;
        database.run("SELECT id, written_ns, text, view FROM note ORDER BY written_ns, id", {},
                     [&](const Row& row) {
                         if (sound)
                             sound = noteIn(row).map(
                                 [&](Note note) { notes.all.push_back(std::move(note)); });
                     });
        database.run("SELECT view FROM last_view", {}, [&](const Row& row) {
            if (sound)
                sound = unpackWords(row.bytes(0)).map([&](ViewFlags view) {
                    notes.lastView = std::move(view);
                });
        });
        return sound;
    };
    SPANFIRE_TRY(workspace.transact(Purpose::Read, read));
    return notes;
}

Result<void> writeNotes(Workspace& workspace, const NoteChanges& changes) {
    if (changes.isEmpty())
        return {};
    SPANFIRE_TRY(migrateForNotes(workspace));
    return workspace.transact(Purpose::Notes, [&](Database& database) {
        for (const auto& [id, note] : changes.notes) {
            if (note)
                database.run(
                    "INSERT OR REPLACE INTO note VALUES (?, ?, ?, ?)",
                    {id, note->writtenNs, Blob{pack(note->text)}, Blob{packWords(note->view)}});
            else
                database.run("DELETE FROM note WHERE id = ?", {id});
        }
        if (changes.lastView)
            database.run("INSERT OR REPLACE INTO last_view VALUES (1, ?)",
                         {Blob{packWords(*changes.lastView)}});
        return Result<void>();
    });
}

Result<void> copyNotes(Workspace& from, Workspace& to) {
    const auto offered = readNotes(from);
    SPANFIRE_TRY(offered);
    const auto held = readNotes(to);
    SPANFIRE_TRY(held);
    NoteChanges missing{.lastView = held->lastView ? std::nullopt : offered->lastView};
    for (const auto& note : offered->all)
        missing.notes[note.id] = note;
    for (const auto& note : held->all)
        missing.notes.erase(note.id);
    return writeNotes(to, missing);
}

} // namespace spanfire::store
