#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <vector>

namespace spanfire::views {

struct SyntaxToken {
    enum class Kind : std::uint8_t { Keyword, Type, String, Number, Comment };

    Kind kind = Kind::Keyword;
    std::uint32_t start = 0; ///< In bytes from the start of its line.
    std::uint32_t length = 0;
};

/// By line. There may be fewer entries than lines; plain text has no token.
using Syntax = std::vector<std::vector<SyntaxToken>>;

/// The language follows from the file's name. An unknown one gives no tokens, and neither does a
/// line so long that it must be generated.
Result<Syntax> syntaxOf(const std::filesystem::path& file, const std::vector<std::string>& lines,
                        std::stop_token stop);

} // namespace spanfire::views
