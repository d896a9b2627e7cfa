#pragma once

#include <string>
#include <string_view>

namespace spanfire::exports {

/// Text for XML and HTML, in content or in quotes. Characters that XML forbids become escapes.
std::string markupText(std::string_view text);

} // namespace spanfire::exports
