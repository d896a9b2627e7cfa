#include "model/sql/sql.h"

#include "model/base/suggestion.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/query/selection/pattern.h"
#include "model/sql/tables.h"
#include "model/sql/virtual_table.h"

#include <sqlite3.h>

#include <chrono>
#include <deque>

namespace spanfire::sql {
namespace {

/// Lets through what a SELECT does, and nothing else.
int authorize(void* /*context*/, int action, const char* first, const char* second,
              const char* /*database*/, const char* /*trigger*/) {
    bool allowed = action == SQLITE_SELECT || action == SQLITE_READ || action == SQLITE_RECURSIVE;
    if (action == SQLITE_PRAGMA)
        allowed = lowerCase(first) == "table_info";
    if (action == SQLITE_FUNCTION) // These two would run code from elsewhere.
        allowed = lowerCase(second) != "load_extension" && lowerCase(second) != "fts3_tokenizer";
    return allowed ? SQLITE_OK : SQLITE_DENY;
}

std::string_view textOfValue(sqlite3_value* value) {
    const auto* letters = reinterpret_cast<const char*>(sqlite3_value_text(value));
    return {letters, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

/// `text REGEXP expression`, which SQLite leaves to the application.
void searchRegexp(sqlite3_context* context, int /*count*/, sqlite3_value** values) {
    if (sqlite3_value_type(values[0]) == SQLITE_NULL ||
        sqlite3_value_type(values[1]) == SQLITE_NULL)
        return;
    const auto search = [&](const query::Pattern& pattern) {
        sqlite3_result_int(context, pattern.isFoundIn(textOfValue(values[1])) ? 1 : 0);
    };
    if (const auto* kept = static_cast<const query::Pattern*>(sqlite3_get_auxdata(context, 0)))
        return search(*kept);
    const auto pattern = query::Pattern::compile(textOfValue(values[0]));
    if (!pattern)
        return sqlite3_result_error(context, pattern.error().message.c_str(), -1);
    search(*pattern);
    sqlite3_set_auxdata(context, 0, new query::Pattern(*pattern),
                        [](void* kept) { delete static_cast<query::Pattern*>(kept); });
}

Value valueAt(sqlite3_stmt* statement, int column) {
    const int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return nullptr;
    if (type == SQLITE_INTEGER)
        return std::int64_t{sqlite3_column_int64(statement, column)};
    if (type == SQLITE_FLOAT)
        return sqlite3_column_double(statement, column);
    const auto* start = static_cast<const char*>(sqlite3_column_blob(statement, column));
    const std::string_view bytes(start, sqlite3_column_bytes(statement, column));
    return type == SQLITE_BLOB ? toHex(bytes) : std::string(bytes);
}

/// An empty database in memory that holds the tables, for one statement.
class Connection {
public:
    Connection(std::vector<Table> tables, const Limits& limits, std::stop_token stop)
        : limits_(limits), stop_(std::move(stop)) {
        for (auto& table : tables)
            tables_.push_back({std::move(table)});
    }

    Result<ResultSet> run(std::string_view text) {
        SPANFIRE_TRY(open());
        auto statement = prepare(text);
        SPANFIRE_TRY(statement);
        if (!*statement)
            return fail(Errc::Usage, "the query is empty");
        if (const auto second = prepare(text); !second || *second)
            return fail(Errc::Usage, "the query has more than one statement");
        return readRows(statement->get());
    }

private:
    using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

    Result<void> open() {
        constexpr int kLongestValue = 64 << 20;
        constexpr int kStepsBetweenChecks = 1000;
        sqlite3* made = nullptr;
        int code = sqlite3_open_v2(":memory:", &made, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                                   nullptr);
        connection_.reset(made);
        for (auto& table : tables_)
            code = code == SQLITE_OK ? lend(made, table) : code;
        // SQLite declares a table-valued function on first use, which the authorizer takes for a
        // write.
        constexpr const char* kSetup =
            "SELECT 1 FROM json_each('[]'), json_tree('[]'), pragma_table_info('span');"
            "PRAGMA temp_store = MEMORY; PRAGMA query_only = ON";
        if (code != SQLITE_OK || sqlite3_exec(made, kSetup, nullptr, nullptr, nullptr) != SQLITE_OK)
            return fail(Errc::Io, "SQLite: {}", sqlite3_errmsg(made));
        sqlite3_create_function(made, "regexp", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                                searchRegexp, nullptr, nullptr);
        sqlite3_limit(made, SQLITE_LIMIT_ATTACHED, 0);
        sqlite3_limit(made, SQLITE_LIMIT_LENGTH, kLongestValue);
        sqlite3_set_authorizer(made, authorize, nullptr);
        sqlite3_progress_handler(
            made, kStepsBetweenChecks,
            [](void* self) { return static_cast<Connection*>(self)->mayGoOn() ? 0 : 1; }, this);
        return {};
    }

    /// Takes the first statement off the text. Null if there are only comments.
    Result<Statement> prepare(std::string_view& text) {
        sqlite3_stmt* made = nullptr;
        while (!made && !text.empty()) {
            const char* rest = nullptr;
            if (sqlite3_prepare_v2(connection_.get(), text.data(), static_cast<int>(text.size()),
                                   &made, &rest) != SQLITE_OK)
                return fail(lastError());
            if (rest == text.data())
                return fail(Errc::Usage, "the query holds a zero byte");
            text.remove_prefix(rest - text.data());
        }
        Statement statement(made, sqlite3_finalize);
        if (made && sqlite3_stmt_readonly(made) == 0)
            return fail(notAllowed());
        return statement;
    }

    Result<ResultSet> readRows(sqlite3_stmt* statement) {
        constexpr std::size_t kBytesPerValue = 64; // With its share of the row.
        ResultSet result;
        const int width = sqlite3_column_count(statement);
        for (int column = 0; column < width; ++column)
            result.columns.emplace_back(sqlite3_column_name(statement, column));
        for (int code = sqlite3_step(statement); code != SQLITE_DONE;
             code = sqlite3_step(statement)) {
            if (code != SQLITE_ROW)
                return fail(lastError());
            if (limits_.rows != 0 && result.rows.size() == limits_.rows) {
                result.truncated = true;
                break;
            }
            auto& row = result.rows.emplace_back();
            row.reserve(width);
            for (int column = 0; column < width; ++column) {
                const auto* text =
                    std::get_if<std::string>(&row.emplace_back(valueAt(statement, column)));
                resultBytes_ += kBytesPerValue + (text ? text->size() : 0);
            }
            if (!mayGoOn())
                return fail(*stoppedBy_);
        }
        return result;
    }

    bool mayGoOn() {
        const auto memory =
            sqlite3_memory_used() - memoryAtStart_ + static_cast<std::int64_t>(resultBytes_);
        if (stop_.stop_requested())
            stoppedBy_ = cancelled().value();
        else if (limits_.memoryBytes != 0 && memory > limits_.memoryBytes)
            stoppedBy_ = {
                Errc::TooLarge,
                fmt::format("the query needs more than {} of memory; narrow it or add a LIMIT",
                            formatBytes(static_cast<double>(limits_.memoryBytes)))};
        else if (limits_.timeNs != 0 && std::chrono::steady_clock::now() - start_ >
                                            std::chrono::nanoseconds(limits_.timeNs))
            stoppedBy_ = {Errc::TooLarge, fmt::format("the query was stopped after {}",
                                                      formatExactDuration(limits_.timeNs))};
        return !stoppedBy_;
    }

    static Error notAllowed() {
        return {Errc::Usage,
                "a query can only read: SELECT, WITH, EXPLAIN and PRAGMA table_info are allowed"};
    }

    Error lastError() const {
        if (stoppedBy_)
            return *stoppedBy_;
        for (const auto& table : tables_)
            if (table.failure)
                return *table.failure;
        const std::string_view message = sqlite3_errmsg(connection_.get());
        const int code = sqlite3_errcode(connection_.get());
        if (code == SQLITE_AUTH || message.ends_with("may not be modified"))
            return notAllowed();
        return {code == SQLITE_ERROR ? Errc::Usage : Errc::TooLarge,
                fmt::format("SQL: {}{}", message, hintFor(message))};
    }

    std::string hintFor(std::string_view message) const {
        std::vector<std::string_view> names;
        for (const auto& lent : tables_) {
            if (message.starts_with("no such table"))
                names.push_back(lent.table.name);
            if (message.starts_with("no such column"))
                for (const auto& column : lent.table.columns)
                    names.push_back(column.name);
        }
        const auto name = message.substr(message.find_last_of(" .") + 1);
        // A column of another table is not misspelt.
        return std::ranges::count(names, name) == 0 ? didYouMean(name, names) : "";
    }

    Limits limits_;
    std::stop_token stop_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    std::int64_t memoryAtStart_ = sqlite3_memory_used();
    std::size_t resultBytes_ = 0;
    std::optional<Error> stoppedBy_;
    std::deque<LentTable> tables_;
    std::unique_ptr<sqlite3, decltype(&sqlite3_close)> connection_{nullptr, sqlite3_close};
};

} // namespace

Result<ResultSet> run(const query::Dataset& data, const query::Selection& selection,
                      std::string_view statement, const Limits& limits, std::stop_token stop) {
    return Connection(tablesOf(data, selection, stop), limits, stop).run(statement);
}

std::string describeTables() {
    const query::Dataset nothing(std::make_shared<const store::Snapshot>());
    std::string text;
    for (const auto& table : tablesOf(nothing, {}, {})) {
        text += table.name;
        for (const char* separator = "("; const auto& column : table.columns)
            text.append(std::exchange(separator, ", ")).append(column.name);
        text += ")\n";
    }
    return text;
}

} // namespace spanfire::sql
