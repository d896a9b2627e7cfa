#pragma once

#include <string>
#include <string_view>

/// For a document that simdjson has refused, which says neither where nor quite why.
namespace spanfire::formats {

/// Mends what common writers produce against the standard: text that is not UTF-8, half of a
/// surrogate pair from JavaScript, and Python's bare NaN and Infinity, which get quotes.
std::string mendedJson(std::string_view text);

/// The first fault of grammar, and its place in the document. Empty if there is none.
std::string describeJsonFault(std::string_view text);

} // namespace spanfire::formats
