#pragma once

#include "net/pull/request.h"

namespace spanfire::net {

/// What a page of Grafana or of Jaeger shows, as its URL says.
struct PageLink {
    struct Query {
        std::string dataSource; ///< Grafana's UID or name; may be empty.
        PullRequest request;
    };

    BackendKind kind{}; ///< Grafana or Jaeger.
    std::string base;   ///< The server's own URL.
    std::string organisation;
    std::string shortPath; ///< Of a short link, which says nothing until Grafana is asked.
    std::vector<Query> queries;
    std::optional<SpanId> span; ///< The one that the page has selected.
};

/// Whether the URL is one of a page that `parsePageLink` knows, rather than of a file.
bool isPageLink(const std::string& text);

/// Explore, the Drilldown apps for profiles and traces, a short link, or Jaeger's trace or search
/// page.
Result<PageLink> parsePageLink(const std::string& text);

} // namespace spanfire::net
