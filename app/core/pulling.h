#pragma once

#include "net/pull/links.h"
#include "net/pull/pull.h"

#include <filesystem>

/// Pulling with the connections in the user's settings.
namespace spanfire::core {

/// $XDG_CONFIG_HOME/spanfire/connections.json.
std::filesystem::path connectionsFile();

/// Adds the connection to the saved ones, in place of one with its name.
Result<void> saveConnection(const net::Connection& connection);

/// The saved connections with these names, and one for each URL in `given`. A URL that comes
/// without credentials has those that are saved for it. Without a URL, `given` amends the named
/// connections.
Result<std::vector<net::Connection>> chooseConnections(const std::vector<std::string>& names,
                                                       const net::Connection& given);

/// The link, with a short one resolved, and the connections to pull it with: `chosen`, and unless
/// one of them is for the link's server, the one saved for it. With none, that server gets no
/// credentials.
struct OpenedLink {
    net::PageLink link;
    std::vector<net::Connection> connections;
};

Result<OpenedLink> openLink(const std::string& text, std::vector<net::Connection> chosen,
                            const net::ClientOptions& client);

ingest::ImportReport pullLink(ingest::Ingest& ingest, const OpenedLink& opened,
                              const net::ClientOptions& client,
                              const ingest::ImportOptions& options,
                              const std::string& sourceName = {});

void addTo(ingest::ImportReport& report, const ingest::ImportReport& more);

} // namespace spanfire::core
