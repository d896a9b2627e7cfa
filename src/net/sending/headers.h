#pragma once

#include "model/base/result.h"

#include <map>
#include <string>
#include <string_view>

/// The headers that a user adds to requests. Any may be a secret, so no error quotes one.
namespace spanfire::net {

/// By lower-case name. Names and values are fit for both HTTP and gRPC.
using Headers = std::map<std::string, std::string>;

/// "Name: value" on each line; blank lines and those that start with # are skipped.
Result<Headers> parseHeaderLines(std::string_view text);
/// "name=value,name=value" with percent-encoded values, as OTEL_EXPORTER_OTLP_HEADERS has them.
Result<Headers> parseHeaderList(std::string_view text);
/// White space around the token is ignored.
Result<Headers> bearerHeader(std::string_view token);

Result<Headers> basicHeader(std::string_view user, std::string_view password);
Result<Headers> oneHeader(std::string_view name, std::string_view value);

/// A backend's words, less any header's value that it quotes.
std::string withoutSecrets(std::string text, const Headers& headers);
/// The same as one short line that is safe to show.
std::string quotable(std::string text, const Headers& headers);

} // namespace spanfire::net
