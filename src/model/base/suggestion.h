#pragma once

#include <span>
#include <string>
#include <string_view>

namespace spanfire {

/// "; did you mean 'top'?", to end a message about a word that is none of the known ones. Empty
/// unless a known word is within a typo of it.
std::string didYouMean(std::string_view word, std::span<const std::string_view> known);

} // namespace spanfire
