#pragma once

#include "net/backends/connection.h"

#include <filesystem>
#include <vector>

/// The named connections in the user's settings.
namespace spanfire::net {

/// None if there is no such file. Errors name it.
Result<std::vector<Connection>> readConnections(const std::filesystem::path& file);
Result<void> writeConnections(const std::filesystem::path& file,
                              std::span<const Connection> connections);

Result<Connection> connectionNamed(std::span<const Connection> saved, std::string_view name);

/// The connection whose backend of this kind has exactly this URL's scheme, host, port and path;
/// null if there is none. Of several, one that has this tenant or none is preferred.
const Connection* connectionFor(std::span<const Connection> saved, BackendKind kind,
                                const std::string& url, std::string_view tenant = {});

} // namespace spanfire::net
