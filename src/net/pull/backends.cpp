#include "net/pull/backends.h"

#include "model/base/text.h"
#include "model/reception/address.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>

namespace spanfire::net {
namespace {

bool holdsProfiles(BackendKind kind) {
    return kind == BackendKind::Pyroscope;
}

std::string namesOf(const std::vector<DataSource>& sources) {
    std::vector<std::string> names;
    names.reserve(sources.size());
    for (const auto& source : sources)
        names.push_back(fmt::format("{} ({})", source.name, source.uid));
    return names.empty() ? "none" : printable(absl::StrJoin(names, ", "));
}

class BackendChoice {
public:
    explicit BackendChoice(const ClientOptions& options) : options_(options) {}

    Result<void> addDirect(const Endpoint& endpoint) {
        if (has(endpoint.kind))
            return fail(Errc::Usage, "one pull takes one backend for {}; pull from {} apart",
                        holdsProfiles(endpoint.kind) ? "profiles" : "traces", endpoint.url);
        use(endpoint);
        return {};
    }

    Result<void> addGrafana(Endpoint grafana, const std::string& named,
                            const std::string& preferred) {
        ApiClient client(grafana, options_);
        auto listed = listDataSources(client);
        SPANFIRE_TRY(listed);
        // A link names the organisation, and a connection need not. Both must stand for the same
        // data.
        const auto organisation = grafana.tenant.empty() ? organisationOf(client) : grafana.tenant;
        SPANFIRE_TRY(organisation);
        grafana.tenant = *organisation;
        const auto& all = backends.dataSources = *std::move(listed);
        std::vector<std::string> names = absl::StrSplit(named, ',', absl::SkipWhitespace());
        if (!preferred.empty())
            names.insert(names.begin(), preferred);
        for (const auto& name : names) {
            const auto found = std::ranges::find_if(
                all, [&](const auto& each) { return each.isCalled(trim(name)); });
            if (found == all.end())
                return fail(client.named(
                    {Errc::NotFound,
                     fmt::format(
                         "'{}' is not one of its Jaeger, Tempo and Pyroscope data sources: {}",
                         printable(name), namesOf(all))}));
            if (!has(found->kind) || (name == preferred && &name == names.data()))
                use(proxied(grafana, *found));
        }
        for (const auto kind : {BackendKind::Tempo, BackendKind::Pyroscope}) {
            auto alike = all;
            std::erase_if(alike, [&](const auto& each) {
                return holdsProfiles(each.kind) != holdsProfiles(kind);
            });
            if (!has(kind) && alike.size() == 1)
                use(proxied(grafana, alike[0]));
            else if (!has(kind) && !alike.empty())
                backends.undecided.push_back(fmt::format(
                    "Grafana has several data sources for {}; choose one with --data-sources: {}",
                    holdsProfiles(kind) ? "profiles" : "traces", namesOf(alike)));
        }
        if (!backends.traces && !backends.profiles && backends.undecided.empty())
            return fail(client.named(
                {Errc::NotFound,
                 "it has no Jaeger, Tempo or Pyroscope data source that this token may see"}));
        return {};
    }

    Backends backends;

private:
    bool has(BackendKind kind) const {
        return holdsProfiles(kind) ? backends.profiles != nullptr : backends.traces != nullptr;
    }

    void use(const Endpoint& endpoint) {
        if (holdsProfiles(endpoint.kind))
            backends.profiles = std::make_unique<Pyroscope>(endpoint, options_);
        else
            backends.traces =
                (endpoint.kind == BackendKind::Jaeger ? openJaeger : openTempo)(endpoint, options_);
    }

    const ClientOptions& options_;
};

} // namespace

Result<std::set<std::string>> Backends::services(coverage::Interval time) const {
    using Names = Result<std::set<std::string>>;
    auto traced = traces ? traces->services(time) : Names();
    SPANFIRE_TRY(traced);
    auto profiled = profiles ? profiles->services({}, time) : Names();
    SPANFIRE_TRY(profiled);
    traced->merge(*profiled);
    return traced;
}

Result<Endpoint> endpointOf(const Connection& connection, BackendKind kind) {
    if (const auto header = oneHeader("tenant", connection.tenant); !header)
        return fail(within("the tenant", header.error()));
    return loadCredentials(connection).map([&](Credentials credentials) {
        return Endpoint{.kind = kind,
                        .url = connection.urlOf(kind),
                        .tenant = connection.tenant,
                        .credentials = std::move(credentials)};
    });
}

Result<Backends> openBackends(std::span<const Connection> connections, const ClientOptions& options,
                              const std::string& preferred) {
    BackendChoice choice(options);
    std::map<const Connection*, Endpoint> loaded; // Once for each, since a file may be a pipe.
    for (const auto kind : kBackendKinds)
        for (const auto& connection : connections) {
            if (connection.urlOf(kind).empty())
                continue;
            if (!loaded.contains(&connection)) {
                auto endpoint = endpointOf(connection, kind);
                SPANFIRE_TRY(endpoint);
                loaded[&connection] = *std::move(endpoint);
            }
            auto& endpoint = loaded[&connection];
            endpoint.kind = kind;
            endpoint.url = connection.urlOf(kind);
            if (const auto url = parseUrl(endpoint.url); url && !url->secure &&
                                                         !reception::isLoopback(url->host) &&
                                                         !endpoint.credentials.headers.empty())
                choice.backends.warnings.push_back(
                    fmt::format("credentials sent to {} cross the network unencrypted; use https",
                                endpoint.url));
            SPANFIRE_TRY(kind == BackendKind::Grafana
                             ? choice.addGrafana(endpoint, connection.dataSources, preferred)
                             : choice.addDirect(endpoint));
        }
    return std::move(choice.backends);
}

} // namespace spanfire::net
