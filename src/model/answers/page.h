#pragma once

#include <string>
#include <variant>
#include <vector>

namespace spanfire::answers {

struct Table {
    enum class Align { Left, Right };
    struct Column {
        std::string title;
        Align align = Align::Left;
    };

    /// With no titles at all, a terminal shows no heading.
    explicit Table(std::vector<Column> all) : columns(std::move(all)) {}
    void add(std::vector<std::string> cells);

    std::vector<Column> columns;
    std::vector<std::vector<std::string>> rows;
};

inline constexpr auto kRight = Table::Align::Right;

/// Sentences, a line each.
struct Paragraph {
    std::vector<std::string> lines;
};

/// Lines whose indentation matters.
struct Preformatted {
    std::vector<std::string> lines;
};

/// An answer as people read it. Blocks are separated by a blank line; empty ones are skipped.
using Page = std::vector<std::variant<Paragraph, Preformatted, Table>>;

/// Aligned columns for a terminal. Control characters are escaped.
std::string toText(const Page& page);
std::string toMarkdown(const Page& page);

} // namespace spanfire::answers
