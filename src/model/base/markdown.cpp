#include "model/base/markdown.h"

#include "model/base/text.h"

#include <fmt/core.h>

namespace spanfire {

std::string escapeMarkdown(std::string_view text) {
    constexpr std::string_view kMarks = "\\`*_[]<>&|~#";
    std::string escaped;
    for (const char letter : printable(text)) {
        if (kMarks.find(letter) != kMarks.npos)
            escaped += '\\';
        escaped += letter;
    }
    return escaped;
}

std::string codeBlock(const std::vector<std::string>& lines, std::string_view language) {
    std::string body;
    for (const auto& line : lines)
        body += line + "\n";
    std::string fence = "```";
    while (body.find(fence) != body.npos)
        fence += '`';
    return fmt::format("\n{0}{1}\n{2}{0}\n", fence, language, validUtf8(body));
}

} // namespace spanfire
