#pragma once

#include <map>
#include <string>
#include <string_view>

namespace spanfire::formats::pyroscope {

/// Whether this Content-Type is multipart/form-data.
bool isForm(std::string_view contentType);

/// The parts of such a body (RFC 7578) by name, as views into it. Fails with a `Refusal`.
std::map<std::string, std::string_view> readForm(std::string_view contentType,
                                                 std::string_view body);

} // namespace spanfire::formats::pyroscope
