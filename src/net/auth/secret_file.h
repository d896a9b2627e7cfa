#pragma once

#include "model/base/result.h"

#include <string>

namespace spanfire::net {

/// A token, key or certificate file as UTF-8 without a byte order mark. It may be a pipe. Errors
/// name the path, and nothing that is in the file.
Result<std::string> readSecretFile(const std::string& path);

} // namespace spanfire::net
