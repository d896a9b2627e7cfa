#pragma once

#include <string>
#include <string_view>

namespace spanfire {

/// "a%20b" is "a b". A percent sign without two hex digits stands for itself, as in a browser.
std::string percentDecoded(std::string_view text);

} // namespace spanfire
