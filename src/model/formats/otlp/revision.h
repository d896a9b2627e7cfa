#pragma once

#include "model/base/result.h"

#include <string_view>

namespace spanfire::formats::otlp {

/// The distinct wire layouts of OTLP Profiles. 1.4 reads as 1.5, and 1.11 and 1.12 as 1.10.
enum class Revision { V3, V5, V6, V7, V8, V9, V10 };

/// "1.3" to "1.12", also as "v1.9.0".
Result<Revision> parseRevision(std::string_view text);
std::string_view nameOf(Revision revision);

} // namespace spanfire::formats::otlp
