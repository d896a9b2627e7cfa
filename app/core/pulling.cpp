#include "core/pulling.h"

#include "core/run/program.h"
#include "net/backends/saved_connections.h"

#include <algorithm>

namespace spanfire::core {
namespace {

using net::BackendKind;
using net::Connection;

void amend(Connection& connection, const Connection& given) {
    for (const auto& option : net::connectionOptions())
        if (const auto& value = given.*option.member; !value.empty() && option.valueName != "URL")
            connection.*option.member = value;
}

/// The connection for the link's server, which is added to the list if it is not in it.
Result<Connection*> connectionOfLink(const net::PageLink& link,
                                     std::vector<Connection>& connections) {
    if (const auto* chosen =
            net::connectionFor(connections, link.kind, link.base, link.organisation))
        return &connections[chosen - connections.data()];
    const auto saved = net::readConnections(connectionsFile());
    SPANFIRE_TRY(saved);
    const auto* known = net::connectionFor(*saved, link.kind, link.base, link.organisation);
    auto added = known ? *known : Connection();
    for (const auto kind : net::kBackendKinds)
        if (std::ranges::any_of(connections,
                                [&](const auto& each) { return !each.urlOf(kind).empty(); }))
            added.urlOf(kind).clear();
    added.urlOf(link.kind) = link.base;
    return &connections.emplace_back(std::move(added));
}

Result<net::PageLink> resolveShortLink(const net::PageLink& link, const Connection& connection,
                                       const net::ClientOptions& options) {
    auto endpoint = net::endpointOf(connection, BackendKind::Grafana);
    SPANFIRE_TRY(endpoint);
    net::ApiClient grafana(*std::move(endpoint), options);
    const auto reply =
        grafana.call({.path = link.shortPath, .alsoExpected = {301, 302, 303, 307, 308}});
    SPANFIRE_TRY(reply);
    if (!net::isPageLink(reply->location))
        return fail(grafana.named({Errc::Unsupported,
                                   "the short link leads to neither Explore nor Drilldown. Set up "
                                   "a connection with a token, or open "
                                   "the link in a browser and copy the long one"}));
    // Grafana may know itself by another address than ours, which must get no credentials.
    return net::parsePageLink(reply->location).map([&](net::PageLink whole) {
        whole.base = link.base;
        return whole;
    });
}

} // namespace

std::filesystem::path connectionsFile() {
    return userFolder(programHere({}), "XDG_CONFIG_HOME", ".config") / "connections.json";
}

Result<void> saveConnection(const Connection& connection) {
    auto saved = net::readConnections(connectionsFile());
    SPANFIRE_TRY(saved);
    std::erase_if(*saved, [&](const Connection& each) { return each.name == connection.name; });
    saved->push_back(connection);
    return net::writeConnections(connectionsFile(), *saved);
}

Result<std::vector<Connection>> chooseConnections(const std::vector<std::string>& names,
                                                  const Connection& given) {
    if (names.empty() && !given.hasUrl() && given != Connection())
        return fail(Errc::Usage,
                    "say which server these settings are for, with --grafana, --jaeger, --tempo, "
                    "--pyroscope or --connection");
    const auto saved = net::readConnections(connectionsFile());
    SPANFIRE_TRY(saved);
    std::vector<Connection> chosen;
    for (const auto& name : names) {
        const auto named = net::connectionNamed(*saved, name);
        SPANFIRE_TRY(named);
        amend(chosen.emplace_back(*named), given.hasUrl() ? Connection() : given);
    }
    if (given.hasUrl() && given.hasCredentials()) {
        chosen.push_back(given);
        return chosen;
    }
    for (const auto kind : net::kBackendKinds) {
        if (given.urlOf(kind).empty())
            continue;
        auto& added = chosen.emplace_back();
        added.urlOf(kind) = given.urlOf(kind);
        if (const auto* known = net::connectionFor(*saved, kind, given.urlOf(kind), given.tenant))
            amend(added, *known);
        amend(added, given);
    }
    return chosen;
}

Result<OpenedLink> openLink(const std::string& text, std::vector<Connection> chosen,
                            const net::ClientOptions& client) {
    auto link = net::parsePageLink(text);
    SPANFIRE_TRY(link);
    const auto own = connectionOfLink(*link, chosen);
    SPANFIRE_TRY(own);
    for (auto& other : chosen)
        if (&other != *own)
            other.urlOf(link->kind).clear();
    if (link->kind == BackendKind::Grafana && !link->organisation.empty())
        (*own)->tenant = link->organisation;
    if (!link->shortPath.empty())
        link = resolveShortLink(*link, **own, client);
    SPANFIRE_TRY(link);
    if (link->queries.empty())
        return fail(Errc::Unsupported, "the short link leads to another short link");
    return OpenedLink{*std::move(link), std::move(chosen)};
}

ingest::ImportReport pullLink(ingest::Ingest& ingest, const OpenedLink& opened,
                              const net::ClientOptions& client,
                              const ingest::ImportOptions& options, const std::string& sourceName) {
    ingest::ImportReport report;
    for (const auto& query : opened.link.queries) {
        const auto backends = net::openBackends(opened.connections, client, query.dataSource);
        if (backends)
            addTo(report, net::pull(ingest, *backends, query.request, options, sourceName));
        else if (backends.error().code != Errc::Cancelled)
            report.errors.push_back(backends.error());
    }
    report.files = std::min(report.files, 1);
    report.cancelled = options.stop.stop_requested();
    return report;
}

void addTo(ingest::ImportReport& report, const ingest::ImportReport& more) {
    report.files += more.files;
    report.added += more.added;
    report.repeated += more.repeated;
    report.errors.insert(report.errors.end(), more.errors.begin(), more.errors.end());
    report.warnings.insert(report.warnings.end(), more.warnings.begin(), more.warnings.end());
    report.cancelled |= more.cancelled;
}

} // namespace spanfire::core
