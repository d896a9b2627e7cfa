#include "cli/table.h"

#include "model/base/text.h"
#include "model/base/units.h"

#include <algorithm>
#include <cstdio>

namespace spanfire::cli {
namespace {

std::size_t characterCount(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

void writeLine(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fputc('\n', stdout);
}

} // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
    std::vector<std::string> titles;
    titles.reserve(columns_.size());
    for (const auto& column : columns_)
        titles.push_back(column.title);
    if (!std::ranges::all_of(titles, &std::string::empty))
        add(std::move(titles));
}

void Table::add(std::vector<std::string> cells) {
    cells.resize(columns_.size());
    for (auto& cell : cells)
        cell = printable(cell);
    rows_.push_back(std::move(cells));
}

void Table::print() const {
    std::vector<std::size_t> widths(columns_.size());
    // A longer cell pushes the rest of its own row aside, and pads no other.
    constexpr std::size_t kWidestColumn = 80;
    for (const auto& row : rows_)
        for (std::size_t at = 0; at < row.size(); ++at)
            if (const auto width = characterCount(row[at]); width <= kWidestColumn)
                widths[at] = std::max(widths[at], width);
    for (const auto& row : rows_) {
        std::string line;
        for (std::size_t at = 0; at < row.size(); ++at) {
            const std::string gap(widths[at] - std::min(widths[at], characterCount(row[at])), ' ');
            line += columns_[at].align == Align::Right ? gap + row[at] : row[at] + gap;
            line += "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        writeLine(line);
    }
}

void printLine(std::string_view text) {
    writeLine(printable(text));
}

void printLeftOut(std::size_t count, std::string_view noun) {
    if (count > 0)
        printLine(
            fmt::format("and {} (--limit 0 lists all)",
                        countOf(static_cast<std::int64_t>(count), fmt::format("more {}", noun))));
}

void printJson(const JsonWriter& json) {
    writeLine(json.text());
}

} // namespace spanfire::cli
