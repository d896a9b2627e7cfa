#include "net/backends/grafana.h"

#include "net/backends/json_reply.h"

namespace spanfire::net {
namespace {

std::optional<BackendKind> kindOfDataSource(std::string_view type) {
    if (type == "jaeger" || type == "tempo")
        return type == "jaeger" ? BackendKind::Jaeger : BackendKind::Tempo;
    if (type == "grafana-pyroscope-datasource" || type == "phlare")
        return BackendKind::Pyroscope;
    return std::nullopt;
}

} // namespace

Result<std::vector<DataSource>> listDataSources(ApiClient& grafana) {
    auto reply = grafana.call({.path = "/api/datasources", .alsoExpected = {403}});
    const bool mayOnlyQuery = reply && reply->status == 403;
    if (mayOnlyQuery)
        reply = grafana.call({"/api/frontend/settings"});
    SPANFIRE_TRY(reply);
    return fromJson(reply->body,
                    [&](formats::Json root) {
                        std::vector<DataSource> sources;
                        for (const auto each :
                             mayOnlyQuery ? root["datasources"].members() : root.items())
                            if (const auto kind = kindOfDataSource(each["type"].text()))
                                sources.push_back({std::string(each["uid"].text()),
                                                   std::string(each["name"].text()), *kind});
                        return sources;
                    })
        .map_error(
            [&](const Error& error) { return grafana.named(within("its data sources", error)); });
}

Result<std::string> organisationOf(ApiClient& grafana) {
    return grafana.call({.path = "/api/org", .alsoExpected = {401, 403, 404}})
        .map([](const HttpReply& reply) {
            const auto id = fromJson(reply.body, [](formats::Json root) {
                                return root["id"].integer();
                            }).value_or(0);
            return id > 0 ? std::to_string(id) : "";
        });
}

Endpoint proxied(Endpoint grafana, const DataSource& source) {
    grafana.kind = source.kind;
    grafana.url += "/api/datasources/proxy/uid/" + percentEncoded(source.uid);
    grafana.isProxied = true;
    return grafana;
}

} // namespace spanfire::net
