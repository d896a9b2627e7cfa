#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace spanfire::store {

struct Blob {
    std::string_view bytes;
};

/// A result row. What it returns lasts until the next row.
class Row {
public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::int64_t integer(int column) const;
    std::string_view bytes(int column) const;
    std::string copy(int column) const { return std::string(bytes(column)); }

private:
    sqlite3_stmt* statement_;
};

/// A connection, for one thread at a time.
///
/// The first failure sticks: later statements do nothing until `transaction` or `status` has
/// reported it. So a series of statements is checked once, and none runs on a failed one's result.
class Database {
public:
    using Parameter = std::variant<std::nullptr_t, std::int64_t, std::string_view, Blob>;
    using Parameters = std::initializer_list<Parameter>;
    enum class Mode {
        Read,
        Write, ///< For opening: if the file cannot be written, it is read.
        Create,
        ReadFileAlone,    ///< For opening: takes no lock, and neither reads nor creates a log.
        ReadWithoutIndex, ///< For opening: takes no lock, and indexes the log in memory.
    };
    enum class Checkpoint { Passive, Truncate };

    /// An empty path is a private file that SQLite deletes itself.
    static Result<std::unique_ptr<Database>> open(const std::string& path, Mode mode);
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;
    ~Database();

    /// Several statements with no parameters.
    void script(const std::string& sql);
    void run(std::string_view sql, Parameters parameters = {},
             const std::function<void(const Row&)>& eachRow = {});
    /// The first column of the last row; zero if there is none.
    std::int64_t integer(std::string_view sql, Parameters parameters = {});
    std::string bytes(std::string_view sql, Parameters parameters = {});
    /// The first column of every row.
    std::vector<std::int64_t> integers(std::string_view sql, Parameters parameters = {});

    /// Commits what `work` did, or rolls it back if it or any statement failed.
    Result<void> transaction(Mode mode, const std::function<Result<void>()>& work);
    /// Reports and forgets the first failure.
    Result<void> status();

    /// Without the free pages.
    std::int64_t usedBytes();
    /// What a file that held the database would hold.
    Result<std::string> fileBytes();

    /// Replaces all that the other database holds by this one's latest commit.
    Result<void> copyTo(Database& other, std::stop_token stop = {});

    /// Moves the log into the main file, without waiting for readers. True if all of it is there.
    bool checkpoint(Checkpoint kind);
    /// Whether the disk takes this many more bytes. Nothing is committed.
    Result<void> tryWriting(std::int64_t byteCount);
    /// For a log that no longer belongs to the file: closing then does not merge it.
    void leaveWalOnClose();

    /// Gives up at once, instead of waiting, when another connection holds a lock.
    void stopWaiting();

private:
    Database() = default;
    bool check(int code);
    sqlite3_stmt* prepare(std::string_view sql);

    sqlite3* connection_ = nullptr;
    std::map<std::string, sqlite3_stmt*, std::less<>> statements_;
    Result<void> status_;
};

} // namespace spanfire::store
