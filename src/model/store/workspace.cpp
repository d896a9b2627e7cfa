#include "model/store/workspace.h"

#include "model/base/staged_file.h"
#include "model/store/excerpt.h"
#include "model/store/packing.h"
#include "model/store/snapshot_builder.h"
#include "model/store/writer.h"
#include "model/store/writer_lock.h"

#include <algorithm>
#include <mutex>
#include <set>

namespace spanfire::store {
namespace fs = std::filesystem;
namespace {

/// Closing any descriptor of a file drops all of this process's POSIX locks on it, SQLite's too. So
/// a header is read only while no connection of ours has that file open.
class OpenFiles {
public:
    static OpenFiles& instance() {
        static OpenFiles files;
        return files;
    }

    Result<std::uint32_t> versionOf(const fs::path& resolved) {
        const std::scoped_lock lock(mutex_);
        return open_.contains(resolved) ? kFormatVersion : formatVersionOf(resolved);
    }
    void add(const fs::path& resolved) {
        const std::scoped_lock lock(mutex_);
        open_.insert(resolved);
    }
    void remove(const fs::path& resolved) {
        const std::scoped_lock lock(mutex_);
        open_.erase(open_.find(resolved));
    }

private:
    std::mutex mutex_;
    std::multiset<fs::path> open_;
};

void removeJournalsOf(const fs::path& resolved) {
    std::error_code ignored;
    for (const char* suffix : {"-wal", "-shm", "-journal"})
        fs::remove(resolved.string() + suffix, ignored);
}

/// Made whole beside its place, so that a process killed meanwhile leaves no half workspace.
Result<void> createFile(const fs::path& resolved) {
    StagedFile staged(resolved);
    SPANFIRE_TRY(Database::open(staged.path(), Database::Mode::Create).and_then([](auto database) {
        return createSchema(*database);
    }));
    removeJournalsOf(resolved);
    return staged.commit();
}

bool isAbsentOrEmpty(const fs::path& path) {
    std::error_code error;
    return fs::status(path, error).type() == fs::file_type::not_found ||
           (fs::is_regular_file(path, error) && fs::is_empty(path, error));
}

} // namespace

struct Workspace::State {
    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        if (lock && database) {
            // At rest a workspace is one plain file, which opens from a read-only folder too. If a
            // reader is in the way it stays in WAL mode, with everything in the main file.
            database->stopWaiting();
            database->script("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA journal_mode = DELETE");
        }
        writer.reset();
        database.reset();
        if (!resolved.empty())
            OpenFiles::instance().remove(resolved);
    }

    Result<void> connect(const fs::path& file) {
        if (writable) {
            auto acquired = WriterLock::acquire(file);
            SPANFIRE_TRY(acquired);
            lock = std::move(*acquired);
            if (isAbsentOrEmpty(file))
                SPANFIRE_TRY(createFile(file));
        }
        if (std::error_code error; fs::exists(file, error) && !fs::is_regular_file(file, error))
            return fail(Errc::Unsupported, "not a file");
        SPANFIRE_TRY(OpenFiles::instance().versionOf(file).and_then(checkVersion));
        OpenFiles::instance().add(file);
        resolved = file;
        // Only a writable connection can undo what a killed writer left in a rollback journal.
        std::error_code ignored;
        const bool needsWrite = writable || fs::exists(file.string() + "-journal", ignored);
        auto opened =
            Database::open(file, needsWrite ? Database::Mode::Write : Database::Mode::Read);
        SPANFIRE_TRY(opened);
        database = std::move(*opened);
        if (writable)
            database->script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
        return prepare();
    }

    Result<void> prepare() {
        database->script("PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST");
        dropped = readDropped(*database);
        return database->status();
    }

    Error named(const Error& error) const {
        return within(path.empty() ? "temporary workspace" : path.string(), error);
    }

    fs::path path;
    fs::path resolved;
    bool writable = false;
    std::unique_ptr<WriterLock> lock;

    std::mutex readerMutex; ///< Taken before `databaseMutex`.
    Position position;
    std::unique_ptr<SnapshotBuilder> builder;
    std::shared_ptr<const Snapshot> latest;

    std::mutex databaseMutex;
    std::unique_ptr<Database> database;
    std::unique_ptr<Writer> writer; ///< Made on demand, and again after a rollback.
    std::uint64_t maxBytes = 0;

    std::mutex droppedMutex; ///< Its own, so that asking never waits for a commit.
    Dropped dropped;
};

Workspace::Workspace(std::unique_ptr<State> state) : state_(std::move(state)) {}

Workspace::~Workspace() = default;

Result<std::shared_ptr<Workspace>> Workspace::open(const fs::path& path, Access access) {
    if (path.empty())
        return fail(Errc::Usage, "a workspace needs a file name");
    auto state = std::make_unique<State>();
    state->path = path;
    state->writable = access == Access::Write;
    if (const auto connected = state->connect(resolvedPath(path)); !connected)
        return fail(state->named(connected.error()));
    return std::shared_ptr<Workspace>(new Workspace(std::move(state)));
}

Result<std::shared_ptr<Workspace>> Workspace::temporary() {
    auto state = std::make_unique<State>();
    state->writable = true;
    const auto ready = Database::open("", Database::Mode::Create).and_then([&](auto database) {
        state->database = std::move(database);
        // Small imports then never reach the disk.
        state->database->script("PRAGMA cache_size = -16384");
        return createSchema(*state->database).and_then([&] { return state->prepare(); });
    });
    if (!ready)
        return fail(state->named(ready.error()));
    return std::shared_ptr<Workspace>(new Workspace(std::move(state)));
}

bool Workspace::isWorkspace(const fs::path& path) {
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) &&
           OpenFiles::instance().versionOf(resolvedPath(path)).has_value();
}

const fs::path& Workspace::path() const {
    return state_->path;
}

bool Workspace::writable() const {
    return state_->writable;
}

Result<std::shared_ptr<const Snapshot>> Workspace::snapshot() {
    auto& state = *state_;
    const std::scoped_lock reading(state.readerMutex);
    std::unique_lock connection(state.databaseMutex);
    const auto rows = readNewRows(*state.database, state.position);
    connection.unlock();
    if (!rows)
        return fail(state.named(rows.error()));
    if (rows->end.commit == state.position.commit)
        return state.latest;

    if (rows->fromStart || !state.builder)
        state.builder = std::make_unique<SnapshotBuilder>(rows->end.segments > 1);
    state.position = {}; // Should decoding fail, the next call starts over.
    auto extended = state.builder->extend(*rows);
    if (!extended)
        return fail(state.named(extended.error()));
    state.position = rows->end;
    state.latest = *extended;
    const std::scoped_lock lock(state.droppedMutex);
    if (!state.writable)
        state.dropped = rows->dropped;
    return extended;
}

Result<std::shared_ptr<const Snapshot>> Workspace::excerpt(SpanId span, TraceId trace) {
    const std::scoped_lock connection(state_->databaseMutex);
    return readExcerpt(*state_->database, span, trace).map_error([&](const Error& error) {
        return state_->named(error);
    });
}

Result<std::vector<Receipt>> Workspace::append(std::span<Entry> entries) {
    auto& state = *state_;
    if (!state.writable)
        return fail(state.named({Errc::Io, "it is open for reading only"}));
    const std::scoped_lock connection(state.databaseMutex);
    std::vector<Receipt> receipts;
    Dropped dropped;
    const auto committed = state.database->transaction(Database::Mode::Write, [&] {
        if (!state.writer)
            state.writer = std::make_unique<Writer>(*state.database);
        return state.writer->append(entries, state.maxBytes).map([&](auto all) {
            receipts = std::move(all);
            dropped = readDropped(*state.database);
        });
    });
    if (!committed) {
        state.writer.reset();
        return fail(state.named(committed.error()));
    }
    const std::scoped_lock lock(state.droppedMutex);
    state.dropped = dropped;
    return receipts;
}

void Workspace::setMaxSize(std::uint64_t bytes) {
    constexpr std::uint64_t kPageBytes = 4096;
    constexpr std::uint64_t kDefaultLogPages = 1000;
    const std::scoped_lock connection(state_->databaseMutex);
    state_->maxBytes = bytes;
    const auto logPages =
        bytes == 0 ? kDefaultLogPages
                   : std::clamp<std::uint64_t>(bytes / 20 / kPageBytes, 1, kDefaultLogPages);
    // A failure here is reported by the next commit.
    state_->database->script(
        fmt::format("PRAGMA wal_autocheckpoint = {}; PRAGMA journal_size_limit = {}", logPages,
                    logPages * kPageBytes));
}

Dropped Workspace::dropped() const {
    const std::scoped_lock lock(state_->droppedMutex);
    return state_->dropped;
}

Result<void> Workspace::transact(Purpose purpose,
                                 const std::function<Result<void>(Database&)>& work) {
    auto& state = *state_;
    if (purpose != Purpose::Read && !state.writable)
        return fail(state.named({Errc::Io, "it is open for reading only"}));
    const std::scoped_lock connection(state.databaseMutex);
    auto& database = *state.database;
    if (purpose == Purpose::Rewrite)
        state.writer.reset(); // Its dictionaries would fall behind.
    const bool skipsSync = purpose == Purpose::Note && state.lock;
    if (skipsSync)
        database.script("PRAGMA synchronous = NORMAL");
    const auto done = database.transaction(purpose == Purpose::Read ? Database::Mode::Read
                                                                    : Database::Mode::Write,
                                           [&] { return work(database); });
    if (skipsSync)
        database.script("PRAGMA synchronous = FULL");
    return done.map_error([&](const Error& error) { return state.named(error); });
}

Result<std::string> Workspace::fileBytes() {
    const std::scoped_lock connection(state_->databaseMutex);
    return state_->database->fileBytes().map_error(
        [&](const Error& error) { return state_->named(error); });
}

Result<void> Workspace::saveAs(const fs::path& path) {
    const auto destination = resolvedPath(path);
    if (destination == state_->resolved)
        return {}; // Every commit is there already.
    const auto saved = WriterLock::acquire(destination).and_then([&](auto /*heldMeanwhile*/) {
        StagedFile staged(destination);
        const std::scoped_lock connection(state_->databaseMutex);
        state_->database->run("VACUUM INTO ?", {staged.path().native()});
        return state_->database->status().and_then([&] {
            removeJournalsOf(destination);
            return staged.commit();
        });
    });
    return saved.map_error([&](const Error& error) { return within(path.string(), error); });
}

} // namespace spanfire::store
