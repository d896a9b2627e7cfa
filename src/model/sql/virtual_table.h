#pragma once

#include "model/sql/table.h"

struct sqlite3;

namespace spanfire::sql {

/// A table as SQLite knows it. It must outlive the connection.
struct LentTable {
    Table table;
    std::optional<Error> failure; ///< Why reading it stopped the statement.
};

/// Creates the virtual table in the connection, and returns SQLite's result code.
int lend(sqlite3* connection, LentTable& table);

} // namespace spanfire::sql
