#include "model/answers/page.h"

#include "model/base/markdown.h"
#include "model/base/text.h"

#include <algorithm>

namespace spanfire::answers {
namespace {

std::size_t characterCount(std::string_view text) {
    return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::vector<std::string> titlesOf(const Table& table) {
    std::vector<std::string> titles;
    titles.reserve(table.columns.size());
    for (const auto& column : table.columns)
        titles.push_back(column.title);
    return titles;
}

struct AsText {
    std::string operator()(const Table& table) const {
        // A longer cell pushes the rest of its own row aside, and pads no other.
        constexpr std::size_t kWidestColumn = 80;
        if (table.rows.empty())
            return {};
        const auto titles = titlesOf(table);
        std::vector<std::size_t> widths(titles.size());
        const auto measure = [&](const std::vector<std::string>& row) {
            for (std::size_t at = 0; at < row.size(); ++at)
                if (const auto width = characterCount(printable(row[at])); width <= kWidestColumn)
                    widths[at] = std::max(widths[at], width);
        };
        std::string text;
        const auto write = [&](const std::vector<std::string>& row) {
            std::string line;
            for (std::size_t at = 0; at < row.size(); ++at) {
                const auto cell = printable(row[at]);
                const std::string gap(widths[at] - std::min(widths[at], characterCount(cell)), ' ');
                line += table.columns[at].align == kRight ? gap + cell : cell + gap;
                line += "  ";
            }
            line.erase(line.find_last_not_of(' ') + 1);
            text += line + '\n';
        };
        measure(titles);
        std::ranges::for_each(table.rows, measure);
        if (!std::ranges::all_of(titles, &std::string::empty))
            write(titles);
        std::ranges::for_each(table.rows, write);
        return text;
    }

    std::string operator()(const auto& block) const {
        std::string text;
        for (const auto& line : block.lines)
            text += printable(line) + '\n';
        return text;
    }
};

struct AsMarkdown {
    std::string operator()(const Table& table) const {
        if (table.rows.empty())
            return {};
        std::string text;
        const auto write = [&](const std::vector<std::string>& row) {
            for (const auto& cell : row)
                text += "| " + escapeMarkdown(cell) + " ";
            text += "|\n";
        };
        write(titlesOf(table));
        for (const auto& column : table.columns)
            text += column.align == kRight ? "|--:" : "|---";
        text += "|\n";
        std::ranges::for_each(table.rows, write);
        return text;
    }

    std::string operator()(const Paragraph& paragraph) const {
        std::string text;
        for (const auto& line : paragraph.lines)
            text += (text.empty() ? "" : "\n") + escapeMarkdown(line) + '\n';
        return text;
    }

    std::string operator()(Preformatted block) const {
        for (auto& line : block.lines)
            line = printable(line);
        return block.lines.empty() ? "" : codeBlock(block.lines).substr(1);
    }
};

std::string joinBlocks(const Page& page, const auto& write) {
    std::string text;
    for (const auto& block : page)
        if (const auto written = std::visit(write, block); !written.empty())
            text += (text.empty() ? "" : "\n") + written;
    return text;
}

} // namespace

void Table::add(std::vector<std::string> cells) {
    cells.resize(columns.size());
    rows.push_back(std::move(cells));
}

std::string toText(const Page& page) {
    return joinBlocks(page, AsText());
}

std::string toMarkdown(const Page& page) {
    return joinBlocks(page, AsMarkdown());
}

} // namespace spanfire::answers
