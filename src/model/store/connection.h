#pragma once

#include "model/store/sqlite.h"

#include <filesystem>
#include <memory>

namespace spanfire::store {

class SharedConnection;

/// SQLite's connection to a workspace. People move, replace and delete files that are open, and
/// SQLite finds a file's log by name, so each use first looks at what the name stands for now.
/// It is for one thread at a time.
class Connection {
public:
    /// Follows the file: it merges the log of a writer that died, and reconnects to a workspace
    /// that takes its place. Paths are resolved.
    static Result<std::unique_ptr<Connection>> toRead(const std::filesystem::path& path);
    /// Takes the writer's locks, and creates or migrates the file if needed.
    /// `readers` is this process's other connection to the file, if it has one. SQLite keeps one
    /// index of the log for both, so the writer disconnects it whenever it closes its own.
    static Result<std::unique_ptr<Connection>>
    toWrite(const std::filesystem::path& path, std::shared_ptr<SharedConnection> readers = {});
    /// A file with no name, which leaves nothing behind even if the process dies.
    static Result<std::unique_ptr<Connection>> temporary();
    virtual ~Connection() = default;

    /// The pointer lasts until `generation` changes.
    virtual Result<Database*> forReading() = 0;
    /// The same without following the name to another file.
    Result<Database*> forReadingOn() { return database_ ? database_.get() : forReading(); }
    /// Fails if a commit would not be found under the workspace's name.
    virtual Result<Database*> forWriting() = 0;
    /// One transaction by a reader, for tables of which the writer keeps nothing in memory.
    /// SQLite's own lock orders it among the writer's commits.
    virtual Result<void> writeWithoutLock(const std::function<Result<void>(Database&)>& work);
    /// Whether the name still stands for this file.
    virtual bool isAt(const std::filesystem::path& path) const = 0;

    /// Rises with each new SQLite connection. What was read through an earlier one may be of
    /// another workspace.
    int generation() const { return generation_; }

protected:
    Result<void> connect(const std::filesystem::path& path, Database::Mode mode);

    std::unique_ptr<Database> database_; // NOLINT(readability-identifier-naming)

private:
    int generation_ = 0;
};

/// Writes the database to a workspace file. What was at the path is replaced only once the copy is
/// whole, and not while it has a writer.
Result<void> saveCopy(Database& database, const std::filesystem::path& path);

} // namespace spanfire::store
