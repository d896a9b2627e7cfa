#pragma once

#include <string>
#include <string_view>

namespace spanfire::formats {

struct RepairedJson {
    std::string text;
    bool hadStrayBytes = false;
};

/// Repairs what common writers produce against the standard: text that is not UTF-8, half of a
/// surrogate pair from JavaScript, Python's bare NaN and Infinity, which get quotes, and control
/// characters, which are escaped in a string and dropped elsewhere.
RepairedJson repairJson(std::string_view text);

} // namespace spanfire::formats
