#pragma once

#include "model/ingest/demos.h"
#include "model/ingest/import.h"
#include "model/store/notes.h"
#include "views/state/app_state.h"

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace spanfire::gui {

/// What is open, as the UI thread knows it.
struct SessionStatus {
    std::shared_ptr<store::Workspace> workspace;
    std::filesystem::path path; ///< The file that it is, or was last saved to.
    std::vector<std::string> sources;
    std::vector<std::string> lastOpened; ///< The names that `open` gave its sources.
    bool unsaved = false;
    const ingest::Demo* demo = nullptr; ///< If that is what is open.
    int epoch = 0; ///< Incremented each time that the open content is replaced.
};

/// The notes with the user's changes, whether those could be written or not.
struct NotesStatus : store::Notes {
    bool hasUnsaved = false;
    std::optional<Error> failure; ///< Why they could not be read, or written to the file.
};

/// The workspace's latest commit with its indexes built. Null if `known` is of that commit.
Result<views::DatasetPtr> latestDataset(store::Workspace& workspace,
                                        const views::DatasetPtr& known = {});

/// "PREFIX-DATE.spanfire" in the user's data folder, which it creates. No file has that name yet.
Result<std::filesystem::path> newWorkspacePath(std::string_view prefix);

/// The slow half of a `Session`: every call here reads or writes files.
class SessionStore {
public:
    const SessionStatus& status() const { return status_; }

    /// `preview` gets a workspace that is opened in place, before all of it is read.
    ingest::ImportReport open(const std::vector<std::string>& sources,
                              const ingest::ImportOptions& options,
                              const std::function<void(store::Workspace&)>& preview = {});
    ingest::ImportReport openDemo(const ingest::Demo& demo, const ingest::ImportOptions& options);
    void close();
    /// With the notes and this last view.
    Result<void> saveAs(const std::filesystem::path& path, const store::ViewFlags& view = {});
    /// Writes the changes, and those that failed before, to the workspace and to its file.
    NotesStatus syncNotes(const store::NoteChanges& changes);
    /// Moves data that is in no workspace file yet to a `newWorkspacePath`.
    Result<std::shared_ptr<ingest::Ingest>> makeLasting();

private:
    void use(std::shared_ptr<store::Workspace> workspace);
    ingest::ImportReport add(const std::vector<std::string>& sources,
                             const ingest::ImportOptions& options);
    Result<std::shared_ptr<store::Workspace>> fileAt(const std::filesystem::path& path) const;
    Result<void> writeNotesToFile(NotesStatus& notes);
    Result<void> keepOthersWork();
    Result<void> makeWritable(const ingest::ImportOptions& options);

    SessionStatus status_;
    /// The commit of `status_.path` when it was opened, copied or saved.
    std::int64_t savedCommit_ = 0;
    store::NoteChanges unfiled_;             ///< What `status_.path` does not have yet.
    std::shared_ptr<ingest::Ingest> ingest_; ///< Null unless the workspace is writable.
};

} // namespace spanfire::gui
