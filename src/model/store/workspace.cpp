#include "model/store/workspace.h"

#include "model/base/out_of_memory.h"
#include "model/base/staged_file.h"
#include "model/store/connection.h"
#include "model/store/excerpt.h"
#include "model/store/migration.h"
#include "model/store/open_file.h"
#include "model/store/snapshot_builder.h"
#include "model/store/write_health.h"
#include "model/store/writer.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace spanfire::store {

namespace fs = std::filesystem;

struct Workspace::State {
    using Clock = std::chrono::steady_clock;

    Error named(const Error& error) const {
        return within(path.empty() ? "temporary workspace" : path.string(), error);
    }

    /// Gives `work` the database, and names the workspace in its error.
    template <class Work>
    auto read(const Work& work) {
        const std::scoped_lock lock(connectionMutex);
        return catchOutOfMemory([&] {
                   return connection->forReading().and_then(
                       [&](Database* database) { return work(*database); });
               })
            .map_error([&](const Error& error) { return named(error); });
    }

    /// One transaction. It counts as done only if the file still has its name afterwards.
    Result<void> write(Purpose purpose, const std::function<Result<void>(Database&)>& work) {
        const std::scoped_lock lock(connectionMutex);
        if (purpose == Purpose::Notes && !writable)
            return connection->writeWithoutLock(work).map_error(
                [&](const Error& error) { return named(error); });
        const auto commit = [&](Database* database) -> Result<void> {
            if (purpose == Purpose::Append)
                SPANFIRE_TRY(health.admit(*database));
            const bool skipsSync = purpose == Purpose::Bookkeeping && !path.empty();
            if (skipsSync)
                database->script("PRAGMA synchronous = NORMAL");
            auto done =
                database->transaction(Database::Mode::Write, [&] { return work(*database); });
            if (skipsSync)
                database->script("PRAGMA synchronous = FULL");
            // The writer's keys are stale after a rollback or a rewrite.
            if (purpose == Purpose::Append ? !done : purpose == Purpose::Rewrite)
                writer.reset();
            if (purpose == Purpose::Append)
                health.recordCommit(done);
            committedAt = Clock::now();
            SPANFIRE_TRY(done);
            return forWriting().map([](Database* /*unused*/) {});
        };
        return forWriting().and_then(commit).map_error(
            [&](const Error& error) { return named(error); });
    }

    Result<Database*> forWriting() {
        auto database = connection->forWriting();
        if (!database && writable)
            health.recordUnwritable(database.error());
        if (database &&
            std::exchange(writerGeneration, connection->generation()) != connection->generation()) {
            writer.reset();
            limitWal(**database);
        }
        return database;
    }

    Result<void> makeWriter(Database& database) {
        if (writer)
            return {};
        return Writer::open(database).map([&](auto opened) { writer = std::move(opened); });
    }

    /// Under a size limit, the log takes a twentieth of it. The next commit reports a failure.
    void limitWal(Database& database) const {
        constexpr std::uint64_t kPageBytes = 4096;
        constexpr std::uint64_t kDefaultPages = 1000;
        const auto pages =
            maxBytes == 0 ? kDefaultPages
                          : std::clamp<std::uint64_t>(maxBytes / 20 / kPageBytes, 1, kDefaultPages);
        database.script(
            fmt::format("PRAGMA wal_autocheckpoint = {}; PRAGMA journal_size_limit = {}", pages,
                        pages * kPageBytes));
    }

    /// Keeps the main file whole, since that alone is what people copy, and notices when it moves.
    void maintainUntil(const std::stop_token& stop) {
        constexpr auto kTick = std::chrono::milliseconds(200);
        constexpr auto kMergeEvery = std::chrono::seconds(1);
        std::condition_variable_any never;
        auto mergedAt = Clock::now();
        std::unique_lock lock(connectionMutex);
        while (!never.wait_for(lock, stop, kTick, [&] { return stop.stop_requested(); })) {
            // A failure here comes again at the next tick, and at the next commit.
            [[maybe_unused]] const auto maintained = catchOutOfMemory([&] {
                return forWriting().map([&](Database* database) {
                    if (committedAt && Clock::now() - mergedAt >= kMergeEvery) {
                        // A busy writer uses its log again, and would only have to regrow it.
                        const bool idle = *committedAt < std::exchange(mergedAt, Clock::now());
                        if (!idle)
                            database->checkpoint(Database::Checkpoint::Passive);
                        else if (database->checkpoint(Database::Checkpoint::Truncate))
                            committedAt.reset();
                    }
                    health.recheck(*database);
                });
            });
        }
    }

    void setDropped(const Dropped& now) {
        const std::scoped_lock lock(droppedMutex);
        dropped = now;
    }

    fs::path path;
    bool writable = false;

    std::mutex readerMutex; ///< Taken before `connectionMutex`.
    int readerGeneration = 0;
    Position position;
    std::unique_ptr<SnapshotBuilder> builder;
    std::shared_ptr<const Snapshot> latest;

    std::mutex connectionMutex;
    std::unique_ptr<Connection> connection;
    int writerGeneration = 0;
    std::unique_ptr<Writer> writer; ///< Made again after a rollback.
    std::uint64_t maxBytes = 0;
    /// When the last commit was; unset once the log is empty. It starts as set, since a crashed
    /// writer may have left commits in the log.
    std::optional<Clock::time_point> committedAt = Clock::now();
    WriteHealth health;

    std::mutex droppedMutex; ///< Its own, so that asking never waits for a commit.
    Dropped dropped;

    std::jthread maintenance; ///< Last, so that it ends first.
};

Workspace::Workspace(std::unique_ptr<State> state) : state_(std::move(state)) {}

Workspace::~Workspace() = default;

Result<std::shared_ptr<Workspace>>
Workspace::start(std::unique_ptr<State> state, Result<std::unique_ptr<Connection>> connection) {
    if (!connection)
        return fail(state->named(connection.error()));
    state->connection = *std::move(connection);
    SPANFIRE_TRY(state->read([&](Database& database) {
        return database.transaction(Database::Mode::Read, [&]() -> Result<void> {
            state->dropped = readDropped(database);
            state->writerGeneration = state->connection->generation();
            // The writer is made now, so that a receiver does not start on a workspace whose keys
            // are damaged.
            return state->writable ? state->makeWriter(database) : Result<void>();
        });
    }));
    if (state->writable && !state->path.empty())
        state->maintenance = std::jthread(std::bind_front(&State::maintainUntil, state.get()));
    return std::shared_ptr<Workspace>(new Workspace(std::move(state)));
}

Result<std::shared_ptr<Workspace>> Workspace::open(const fs::path& path, Access access) {
    if (path.empty())
        return fail(Errc::Usage, "a workspace needs a file name");
    auto state = std::make_unique<State>();
    state->path = path;
    state->writable = access == Access::Write;
    const auto connect = state->writable ? Connection::toWrite : Connection::toRead;
    return start(std::move(state), connect(resolvedPath(path)));
}

Result<std::shared_ptr<Workspace>> Workspace::temporary() {
    auto state = std::make_unique<State>();
    state->writable = true;
    return start(std::move(state), Connection::temporary());
}

Result<std::shared_ptr<Workspace>> Workspace::temporaryCopy(std::stop_token stop) {
    auto copy = Connection::temporary();
    SPANFIRE_TRY(copy);
    const auto to = (*copy)->forWriting();
    SPANFIRE_TRY(to);
    SPANFIRE_TRY(state_->read([&](Database& from) {
        return from.copyTo(**to, stop).and_then([&] { return migrate(**to); });
    }));
    auto state = std::make_unique<State>();
    state->writable = true;
    return start(std::move(state), std::move(copy));
}

bool Workspace::isWorkspace(const fs::path& path) {
    const auto file = OpenFile::open(path);
    return file && (*file)->header();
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
    const auto rows = state.read([&](Database& database) {
        if (const auto now = state.connection->generation();
            std::exchange(state.readerGeneration, now) != now)
            state.position = {};
        return readNewRows(database, state.position);
    });
    SPANFIRE_TRY(rows);
    if (rows->end.commit == state.position.commit)
        return state.latest;
    state.position = {}; // Should decoding fail, the next call starts over.
    auto extended = catchOutOfMemory([&] {
        if (rows->fromStart || !state.builder)
            state.builder = std::make_unique<SnapshotBuilder>(rows->end.segments > 1);
        return state.builder->extend(*rows);
    });
    if (!extended) {
        state.builder.reset();
        return fail(state.named(extended.error()));
    }
    state.position = rows->end;
    state.latest = *extended;
    if (!state.writable)
        state.setDropped(rows->dropped);
    return extended;
}

Result<std::shared_ptr<const Snapshot>> Workspace::excerpt(SpanId span, TraceId trace) {
    return state_->read([&](Database& database) { return readExcerpt(database, span, trace); });
}

Result<std::int64_t> Workspace::lastCommit() {
    return state_->read([](Database& database) {
        const auto commit = database.integer("SELECT commit_number FROM state");
        return database.status().map([&] { return commit; });
    });
}

Result<std::vector<Receipt>> Workspace::append(std::span<Entry> entries) {
    auto& state = *state_;
    std::vector<Receipt> receipts;
    Dropped dropped;
    const auto committed = state.write(Purpose::Append, [&](Database& database) -> Result<void> {
        SPANFIRE_TRY(state.makeWriter(database));
        return state.writer->append(entries, state.maxBytes).map([&](auto all) {
            receipts = std::move(all);
            dropped = readDropped(database);
        });
    });
    SPANFIRE_TRY(committed);
    state.setDropped(dropped);
    return receipts;
}

void Workspace::setMaxSize(std::uint64_t bytes) {
    const std::scoped_lock lock(state_->connectionMutex);
    state_->maxBytes = bytes;
    if (const auto database = state_->forWriting())
        state_->limitWal(**database);
}

Dropped Workspace::dropped() const {
    const std::scoped_lock lock(state_->droppedMutex);
    return state_->dropped;
}

std::optional<Error> Workspace::writeFailure() const {
    const auto failure = state_->health.failure();
    return failure ? std::optional(state_->named(*failure)) : std::nullopt;
}

Result<void> Workspace::transact(Purpose purpose,
                                 const std::function<Result<void>(Database&)>& work) {
    if (purpose == Purpose::Read)
        return state_->read([&](Database& database) {
            return database.transaction(Database::Mode::Read, [&] { return work(database); });
        });
    return state_->write(purpose, work);
}

Result<std::string> Workspace::fileBytes() {
    return state_->read([](Database& database) { return database.fileBytes(); });
}

Result<void> Workspace::saveAs(const fs::path& path) {
    const auto destination = resolvedPath(path);
    const std::scoped_lock lock(state_->connectionMutex);
    if (state_->connection->isAt(destination))
        return {}; // Every commit is there already.
    if (state_->writable && !state_->path.empty() && destination == resolvedPath(state_->path))
        return fail(state_->named({Errc::NotFound, "it was moved or deleted while it was being "
                                                   "written; save it under another name"}));
    return state_->connection->forReading()
        .and_then([&](Database* database) { return saveCopy(*database, destination); })
        .map_error([&](const Error& error) { return within(path.string(), error); });
}

} // namespace spanfire::store
