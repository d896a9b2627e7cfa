#pragma once

#include "model/base/result.h"
#include "model/store/entry.h"
#include "model/store/retention.h"
#include "model/store/snapshot.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

namespace spanfire::store {

enum class Access {
    Read,  ///< Changes no data, and follows what another process writes.
    Write, ///< Creates the file if needed. Fails with `Errc::Busy` if it has a writer.
};

class Connection;
class Database;

/// What a transaction is for.
enum class Purpose {
    Read,
    Bookkeeping, ///< What a power failure may undo, so it does not wait for the disk.
    Append,      ///< New records, which only `Workspace::append` adds.
    Rewrite,     ///< Changes to what is stored.
    Notes,       ///< What `notes.h` keeps, which a reader may write too.
};

/// For a read that may take long.
struct ReadControl {
    std::stop_token stop;
    std::function<void(std::size_t done, std::size_t total)> progress; ///< On the reading thread.
};

/// One SQLite file. Any thread may call it; no call belongs on a UI thread.
class Workspace {
public:
    /// A foreign file, or one from a newer release, is refused untouched. Errors name the path.
    static Result<std::shared_ptr<Workspace>> open(const std::filesystem::path& path,
                                                   Access access);
    /// A writable workspace with no name, which leaves nothing behind even if the process dies.
    static Result<std::shared_ptr<Workspace>> temporary();
    /// The same with all that this one stores, the original messages and the backlog included.
    Result<std::shared_ptr<Workspace>> temporaryCopy(std::stop_token stop = {});
    /// Whether the file starts as a workspace does, of whatever version.
    static bool isWorkspace(const std::filesystem::path& path);

    ~Workspace();

    /// Empty for a temporary workspace.
    const std::filesystem::path& path() const;
    bool writable() const;

    /// The latest commit. For the whole extent it reads only what is new since the last call, and
    /// returns the same object if nothing is. It never holds up a commit to a file.
    Result<std::shared_ptr<const Snapshot>> snapshot(const Extent& extent = {},
                                                     const ReadControl& control = {});
    /// Keeps the bytes as the `overview` of snapshots of this commit.
    Result<void> storeOverview(std::int64_t commit, std::string_view bytes);

    /// The number of the latest commit, without reading its data.
    Result<std::int64_t> lastCommit();

    /// How much of the file is in use.
    Result<std::int64_t> storedBytes();

    /// Stores all of the entries in one durable commit, or none. It consumes their records.
    /// `ingest::Ingest` is its one caller.
    Result<std::vector<Receipt>> append(std::span<Entry> entries);

    /// The default keeps everything.
    void setRetention(const Retention& retention);
    Dropped dropped() const;
    /// Why nothing can be stored at present: the disk is full, or the file is gone or damaged. It
    /// never waits.
    std::optional<Error> writeFailure() const;

    /// For the store's other parts. Commits wait meanwhile; a failure undoes all of the work.
    Result<void> transact(Purpose purpose, const std::function<Result<void>(Database&)>& work);

    /// Writes a compact copy. What was at the path is replaced only once the copy is whole.
    Result<void> saveAs(const std::filesystem::path& path);
    /// A temporary workspace as the bytes of a file.
    Result<std::string> fileBytes();

private:
    struct State;
    explicit Workspace(std::unique_ptr<State> state);
    static Result<std::shared_ptr<Workspace>> start(std::unique_ptr<State> state);
    static Result<std::shared_ptr<Workspace>>
    startTemporary(std::unique_ptr<Connection> connection);

    std::unique_ptr<State> state_;
};

} // namespace spanfire::store
