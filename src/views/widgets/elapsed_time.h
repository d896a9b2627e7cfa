#pragma once

#include <QString>

#include <cstdint>

namespace spanfire::views {

/// A time counted from the start of a recording, with enough digits to tell two times apart that
/// differ by `precisionNs`: "1.25 s", "40 ms".
QString elapsedText(std::int64_t elapsedNs, std::int64_t precisionNs);

/// The local time of day or, for a time that is no date, how long after `originNs` it is.
QString momentText(std::int64_t timeNs, std::int64_t originNs);

} // namespace spanfire::views
