#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spanfire {

/// Names from telemetry must not turn into links, images or HTML.
std::string escapeMarkdown(std::string_view text);

/// With a blank line before it. Its fence is longer than any run of backticks inside.
std::string codeBlock(const std::vector<std::string>& lines, std::string_view language = {});

} // namespace spanfire
