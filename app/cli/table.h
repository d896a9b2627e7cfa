#pragma once

#include "model/base/json_writer.h"

#include <string>
#include <string_view>
#include <vector>

namespace spanfire::cli {

/// Aligned columns for a terminal. Cells stay text: control characters are escaped.
class Table {
public:
    enum class Align { Left, Right };
    struct Column {
        std::string title;
        Align align = Align::Left;
    };

    /// With no titles at all, no heading is printed.
    explicit Table(std::vector<Column> columns);
    void add(std::vector<std::string> cells);
    void print() const;

private:
    std::vector<Column> columns_;
    std::vector<std::vector<std::string>> rows_;
};

/// One line on standard output, escaped as a table's cells are.
void printLine(std::string_view text = {});
/// "and 12 more functions (--limit 0 lists all)", unless none were left out.
void printLeftOut(std::size_t count, std::string_view noun);
void printJson(const JsonWriter& json);

} // namespace spanfire::cli
