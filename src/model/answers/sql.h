#pragma once

#include "model/answers/answer.h"
#include "model/sql/sql.h"

namespace spanfire::answers {

struct SqlQuestion {
    query::Selection selection;
    std::string statement;
    std::size_t limit = 0;
};

struct SqlAnswer : Answer {
    std::vector<std::string> columns;
    std::vector<std::vector<sql::Value>> rows;
};

Parameters parametersOf(SqlQuestion& question);
Result<SqlAnswer> ask(const query::Dataset& data, const SqlQuestion& question,
                      const Context& context = {});
void writeJson(JsonWriter& json, const SqlAnswer& answer);
Page pageOf(const SqlAnswer& answer);
std::string toCsv(const SqlAnswer& answer);

/// Numbers in full; empty for NULL.
std::string textOf(const sql::Value& value);
/// Whether the column has no text in it.
bool isNumeric(const SqlAnswer& answer, std::size_t column);

} // namespace spanfire::answers
