#include "net/pull/links.h"

#include "model/base/percent_encoding.h"
#include "model/base/text.h"
#include "net/backends/json_reply.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>

namespace spanfire::net {
namespace {

using formats::malformed;
using JsonKind = formats::Json::Kind;

template <class T>
T orRefuse(Result<T> result) {
    if (!result)
        throw formats::Refusal(result.error());
    return *std::move(result);
}

class UrlParameters {
public:
    explicit UrlParameters(std::string query) {
        std::ranges::replace(query, '+', ' ');
        const std::vector<std::string> items = absl::StrSplit(query, '&');
        for (const auto& item : items) {
            const std::pair<std::string, std::string> pair =
                absl::StrSplit(item, absl::MaxSplits('=', 1));
            // The Drilldown apps write a variable that has no value as this word.
            if (!pair.second.empty() && pair.second != "undefined")
                values_[percentDecoded(pair.first)].push_back(percentDecoded(pair.second));
        }
    }

    std::vector<std::string> all(const std::string& name) const {
        return values_.contains(name) ? values_.at(name) : std::vector<std::string>();
    }
    std::string operator[](const std::string& name) const {
        return values_.contains(name) ? values_.at(name).front() : "";
    }

private:
    std::map<std::string, std::vector<std::string>> values_;
};

/// Unix time, RFC 3339, "now" or "now-6h".
std::optional<std::int64_t> linkTime(std::string text) {
    static const RE2 kWeeks(R"(now-(\d{1,4})w)");
    if (text.empty())
        return std::nullopt;
    const auto written = text;
    if (int weeks = 0; RE2::FullMatch(text, kWeeks, &weeks))
        text = fmt::format("-{}d", 7 * weeks);
    const auto timeNs = parseTime(text.starts_with("now-") ? text.substr(3) : text, nowNs());
    if (!timeNs || written.ends_with('M'))
        malformed("its time {} is not understood; copy the link with an absolute time range",
                  formats::excerpt(written));
    return *timeNs;
}

coverage::Interval linkRange(const std::string& from, const std::string& to) {
    return orRefuse(pullRange(linkTime(from), linkTime(to)));
}

std::string textOrNumber(formats::Json value) {
    return value.is(JsonKind::String) || !value ? std::string(value.text()) : value.serialized();
}

std::optional<TraceId> linkedTraceId(std::string_view text) {
    constexpr std::size_t kFewestDigits = 12;
    return trim(text).size() < kFewestDigits ? std::nullopt : traceIdFromShortHex(trim(text));
}

PullRequest traceRequest(const std::string& id) {
    const auto trace = linkedTraceId(id);
    if (!trace)
        malformed("{} is no trace id", formats::excerpt(id));
    return {.traces = {*trace}, .time = linkRange("", "")};
}

PullRequest searchRequest(coverage::Interval time, const std::string& limit) {
    PullRequest request{.time = time, .takesWholeProfiles = false};
    if (const auto most = parseInt<std::size_t>(limit); most > 0U)
        request.limit = *most;
    return request;
}

PullRequest profileRequest(coverage::Interval time, const std::string& type, LabelSelector selector,
                           const std::vector<std::string>& spans) {
    PullRequest request{.time = time, .searchesTraces = false};
    if (!type.empty())
        request.types = {type};
    const auto service = std::ranges::find_if(selector, [](const LabelMatcher& each) {
        return each.name == "service_name" && each.op == "=";
    });
    if (service != selector.end())
        request.services = {selector.extract(service).value().value};
    request.profileFilter = std::move(selector);
    for (const auto& text : spans) {
        const auto span = spanIdFromHex(text);
        if (!span)
            malformed("{} is no span id", formats::excerpt(text));
        request.spans.push_back(*span);
    }
    return request;
}

/// `get` gives the search form's fields, which Jaeger's page and Grafana's query name alike.
template <class Get>
PullRequest jaegerSearch(coverage::Interval time, const Get& get) {
    static const RE2 kTag(R"re(\s*([^\s=]+)=(?:"([^"]*)"|(\S*))\s*)re");
    auto request = searchRequest(time, get("limit"));
    if (get("service").empty())
        malformed("its search names no service");
    request.services = {get("service")};
    auto& filter = request.traceFilter;
    if (lowerCase(get("operation")) != "all")
        filter.operation = get("operation");
    for (const auto& [name, target] : {std::pair("minDuration", &filter.minDurationNs),
                                       std::pair("maxDuration", &filter.maxDurationNs)})
        if (!get(name).empty())
            *target = orRefuse(parseDuration(get(name)));
    const std::string tags = get("tags");
    if (tags.starts_with('{')) {
        formats::JsonParser parser;
        const auto members = parser.parse(tags).members();
        for (auto member = members.begin(); member != members.end(); ++member)
            filter.tags.emplace(member.key(), textOrNumber(*member));
        return request;
    }
    std::array<std::string, 3> parts;
    for (re2::StringPiece rest(tags); !rest.empty(); filter.tags[parts[0]] = parts[1] + parts[2])
        if (!RE2::Consume(&rest, kTag, parts.data(), &parts[1], &parts[2]))
            malformed("its tags {} are not KEY=VALUE", formats::excerpt(tags));
    return request;
}

/// A number, a duration, a truth value, a kind or a status goes without quotes.
std::string traceQlCondition(const std::string& key, const std::string& op,
                             const std::string& value, bool isText) {
    static const RE2 kBare(R"(-?[\d.]+(ns|us|µs|ms|s|m|h)?|true|false|nil)");
    static const RE2 kEnumeration("(span:)?(kind|status)");
    const bool isBare = RE2::FullMatch(key, kEnumeration) ||
                        (!isText && !op.ends_with('~') && RE2::FullMatch(value, kBare));
    return fmt::format("{} {} {}", key, op, isBare ? value : quotedText(value));
}

std::string traceQlOf(const std::vector<std::string>& conditions) {
    return fmt::format("{{ {} }}", absl::StrJoin(conditions, " && "));
}

/// The query that Tempo's search form stands for.
std::string traceQlOfForm(formats::Json filters) {
    std::vector<std::string> conditions;
    for (const auto filter : filters.items()) {
        std::string key(filter["tag"].text());
        const auto scope = filter["scope"].text();
        const bool isIntrinsic = scope == "intrinsic" || key == "name" || key == "status" ||
                                 key == "kind" || key == "duration";
        if (!isIntrinsic)
            key = fmt::format("{}.{}", scope == "unscoped" ? "" : scope, key);
        const std::string op(filter["operator"].text());
        std::vector<std::string> choices;
        const auto add = [&](formats::Json value) {
            if (!textOrNumber(value).empty())
                choices.push_back(traceQlCondition(key, op, textOrNumber(value),
                                                   filter["valueType"].text() == "string"));
        };
        if (filter["value"].is(JsonKind::Array))
            std::for_each(filter["value"].items().begin(), filter["value"].items().end(), add);
        else
            add(filter["value"]);
        if (const auto joined = absl::StrJoin(choices, op.starts_with('!') ? " && " : " || ");
            !choices.empty())
            conditions.push_back(choices.size() == 1 ? joined : "(" + joined + ")");
    }
    return traceQlOf(conditions);
}

/// Nothing for a query of logs, metrics or anything else.
std::optional<PullRequest> exploreRequest(formats::Json query, const std::string& from,
                                          const std::string& to) {
    const auto get = [&](const char* name) { return textOrNumber(query[name]); };
    if (query["profileTypeId"] || query["labelSelector"]) {
        std::vector<std::string> spans;
        for (const auto span : query["spanSelector"].items())
            spans.emplace_back(span.text());
        return profileRequest(linkRange(from, to), get("profileTypeId"),
                              orRefuse(parseSelector(get("labelSelector"))), spans);
    }
    const auto type = get("queryType");
    if (type == "search")
        return jaegerSearch(linkRange(from, to), get);
    const bool isForm = type == "traceqlSearch";
    if (!isForm && linkedTraceId(get("query")))
        return traceRequest(get("query"));
    if (!isForm && (query["expr"] || get("query").find('{') == std::string::npos))
        return std::nullopt;
    auto request = searchRequest(linkRange(from, to), get("limit"));
    request.traceFilter.traceQl = isForm ? traceQlOfForm(query["filters"]) : get("query");
    return request;
}

void addPane(PageLink& link, formats::Json pane) {
    const auto nameOfSource = [](formats::Json source) {
        return std::string(source.is(JsonKind::Object) ? source["uid"].text() : source.text());
    };
    // The oldest links have a list: from, to, the data source, and then the queries.
    std::vector<formats::Json> parts{pane["range"]["from"], pane["range"]["to"],
                                     pane["datasource"]};
    if (pane.is(JsonKind::Array))
        parts.clear();
    for (const auto part : (pane.is(JsonKind::Array) ? pane : pane["queries"]).items())
        parts.push_back(part);
    for (std::size_t at = 3; at < parts.size(); ++at) {
        const auto query = parts[at];
        if (query["hide"].flag())
            continue;
        if (auto request = exploreRequest(query, textOrNumber(parts[0]), textOrNumber(parts[1])))
            link.queries.push_back(
                {nameOfSource(query["datasource"] ? query["datasource"] : parts[2]),
                 *std::move(request)});
    }
    if (const auto span = spanIdFromHex(pane["panelsState"]["trace"]["spanId"].text()))
        link.span = span;
}

void readExplore(PageLink& link, const UrlParameters& parameters) {
    formats::JsonParser parser;
    if (const auto panes = parameters["panes"]; !panes.empty())
        for (const auto pane : parser.parse(panes).members())
            addPane(link, pane);
    for (const auto* side : {"left", "right"})
        if (const auto pane = parameters[side]; !pane.empty())
            addPane(link, parser.parse(pane));
    if (link.queries.empty())
        malformed("it has no query for traces or profiles");
}

/// "key|=|value", repeated or between commas.
std::vector<LabelMatcher> drilldownFilters(const UrlParameters& parameters) {
    static const RE2 kFilter(R"(([^|,]+)\|([=!~<>]{1,2})\|([^|]*?)(?:$|,([^|,]+\|.*)))");
    std::vector<LabelMatcher> filters;
    for (auto rest : parameters.all("var-filters"))
        while (!rest.empty()) {
            auto& filter = filters.emplace_back();
            const auto text = rest;
            if (!RE2::FullMatch(text, kFilter, &filter.name, &filter.op, &filter.value, &rest))
                malformed("its filter {} is not KEY|OPERATOR|VALUE", formats::excerpt(text));
            RE2::GlobalReplace(&filter.value, "__gfp__", "|");
            RE2::GlobalReplace(&filter.value, "__gfc__", ",");
        }
    return filters;
}

void readProfilesDrilldown(PageLink& link, const UrlParameters& parameters) {
    const auto filters = drilldownFilters(parameters);
    LabelSelector selector(filters.begin(), filters.end());
    if (const auto service = parameters["var-serviceName"]; !service.empty())
        selector.insert({"service_name", "=", service});
    link.queries.push_back(
        {parameters["var-dataSource"],
         profileRequest(linkRange(parameters["from"], parameters["to"]),
                        parameters["var-profileMetricId"], selector,
                        absl::StrSplit(parameters["var-spanSelector"], ',', absl::SkipEmpty()))});
}

void readTracesDrilldown(PageLink& link, const UrlParameters& parameters) {
    link.span = spanIdFromHex(parameters["spanId"]);
    if (const auto id = parameters["traceId"]; !id.empty())
        return link.queries.push_back({parameters["var-ds"], traceRequest(id)});
    auto conditions = parameters.all("var-primarySignal");
    for (const auto& [key, op, value] : drilldownFilters(parameters))
        conditions.push_back(traceQlCondition(key, op, value, false));
    auto request = searchRequest(linkRange(parameters["from"], parameters["to"]), "");
    request.traceFilter.traceQl = traceQlOf(conditions);
    link.queries.push_back({parameters["var-ds"], std::move(request)});
}

struct PageAddress {
    std::string prefix; ///< The path of the server's root.
    std::string page;
};

std::optional<PageAddress> pageAddressOf(const Url& url) {
    static const RE2 kPage(
        "(.*?)/(a/grafana-(?:pyroscope|exploretraces)-app(?:/.*)?|explore|search|"
        "goto/[\\w-]+|trace/[[:xdigit:]]{12,32})/?");
    PageAddress address;
    // Zipkin's API has /api/v2/trace/ID, and Tempo's /api/search.
    if (!RE2::FullMatch(url.path, kPage, &address.prefix, &address.page) ||
        (address.prefix + "/").find("/api/") != std::string::npos)
        return std::nullopt;
    const UrlParameters parameters(url.query);
    if ((address.page == "explore" && (parameters["panes"] + parameters["left"]).empty()) ||
        (address.page == "search" && parameters["service"].empty()))
        return std::nullopt;
    return address;
}

PageLink readLink(const Url& url, const PageAddress& address) {
    const UrlParameters parameters(url.query);
    const auto& page = address.page;
    const auto origin = url.shown.substr(0, url.shown.find('/', url.shown.find("//") + 2));
    PageLink link{BackendKind::Grafana, origin + address.prefix, parameters["orgId"]};
    if (page == "explore") {
        readExplore(link, parameters);
    } else if (page.starts_with("goto/")) {
        link.shortPath = "/" + page;
    } else if (page.starts_with("a/grafana-pyroscope-app")) {
        readProfilesDrilldown(link, parameters);
    } else if (page.starts_with("a/")) {
        readTracesDrilldown(link, parameters);
    } else if (page == "search") {
        link.kind = BackendKind::Jaeger;
        const auto lookback = parameters["lookback"].empty() ? "" : "now-" + parameters["lookback"];
        const auto time = linkRange(parameters["start"].empty() ? lookback : parameters["start"],
                                    parameters["end"]);
        link.queries.push_back(
            {{}, jaegerSearch(time, [&](const char* name) { return parameters[name]; })});
    } else {
        link.kind = BackendKind::Jaeger;
        link.queries.push_back({{}, traceRequest(page.substr(page.find('/') + 1))});
        link.span = spanIdFromHex(parameters["uiFind"]);
    }
    return link;
}

} // namespace

bool isPageLink(const std::string& text) {
    const auto url = parseUrl(text);
    return url && pageAddressOf(*url);
}

Result<PageLink> parsePageLink(const std::string& text) {
    const auto url = parseUrl(text);
    SPANFIRE_TRY(url);
    const auto address = pageAddressOf(*url);
    if (!address)
        return fail(Errc::Usage, "this is not a link to Grafana's Explore or Drilldown, or to a "
                                 "trace or a search in Jaeger");
    if (const auto host = text.find("//") + 2; text.find('@') < text.find_first_of("/?#", host))
        return fail(Errc::Usage,
                    "a link may not hold a password; set up a connection with spanfire connect");
    return formats::guarded([&] { return readLink(*url, *address); })
        .map_error([](const Error& error) { return within("cannot read the link", error); });
}

} // namespace spanfire::net
