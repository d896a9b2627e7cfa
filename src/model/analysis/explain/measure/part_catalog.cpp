#include "model/analysis/explain/measure/part_catalog.h"

#include "model/analysis/explain/measure/folding.h"

#include <algorithm>

namespace spanfire::analysis::diagnosis {
namespace {

/// A path with fewer requests may hold an id that was not recognised, and is too rare to test.
constexpr std::size_t kLeastPathRequests = 10;

/// Where it knows no route, an HTTP instrumentation names a span by the method alone.
bool isBareMethod(std::string_view name) {
    constexpr std::string_view kMethods[] = {"GET",   "POST", "PUT",    "DELETE",
                                             "PATCH", "HEAD", "OPTIONS"};
    return std::ranges::count(kMethods, name.substr(name.starts_with("HTTP ") ? 5 : 0)) != 0;
}

std::string foldPath(std::string_view url) {
    return foldIds(splitUrl(url).path);
}

query::Matcher pathMatcher(std::string_view key, std::string_view path) {
    auto pattern = patternOfFolded(path);
    pattern = pattern.substr(1, pattern.size() - 2);
    if (key != "url.path" && key != "http.route")
        pattern = R"((\w+://[^/]*)?)" + pattern + R"((\?.*)?)";
    return {std::string(key),
            pattern == path ? query::Matcher::Op::Equal : query::Matcher::Op::Matches, pattern};
}

SpanFacts::Field pathField(const SpanFacts& facts) {
    return facts.text(SpanFacts::Route) != data::StringId{} ? SpanFacts::Route : SpanFacts::Url;
}

} // namespace

PartCatalog::PartCatalog(const Scope& scope, LatencyParts& latency)
    : scope_(scope), dictionary_(scope.data.dictionary()), latency_(latency),
      conventions_(dictionary_) {}

PartCatalog::Text PartCatalog::intern(std::string_view text) {
    if (const auto known = textIds_.find(text); known != textIds_.end())
        return known->second;
    const auto id = static_cast<Text>(texts_.size());
    return textIds_[texts_.emplace_back(text)] = id;
}

PartCatalog::Text PartCatalog::fold(Folded& known, data::StringId id,
                                    std::string (*how)(std::string_view)) {
    auto& folded = known[raw(id)];
    if (!folded)
        folded = intern(how(dictionary_[id]));
    return *folded;
}

PartCatalog::RouteKey PartCatalog::routeKey(query::SpanIndex request, const SpanFacts& facts) {
    const auto name = fold(names_, scope_.data.spans()[request].name, foldIds);
    return {scope_.serviceOf(request), name,
            isBareMethod(texts_[name]) ? fold(paths_, facts.text(pathField(facts)), foldPath) : 0};
}

void PartCatalog::countPath(query::SpanIndex request) {
    if (const auto& span = scope_.data.spans()[request]; isBareMethod(dictionary_[span.name]))
        ++pathCounts_[routeKey(request, conventions_.factsOf(span))];
}

Index PartCatalog::routeOf(query::SpanIndex request) {
    const auto& span = scope_.data.spans()[request];
    const auto sent = dictionary_[span.name];
    const auto facts = isBareMethod(sent) ? conventions_.factsOf(span) : SpanFacts{};
    auto key = routeKey(request, facts);
    auto& [service, name, path] = key;
    if (path != 0 && pathCounts_[key] < kLeastPathRequests)
        path = 0;
    const auto [known, isNew] = routes_.try_emplace(key, latency_.routes.size());
    if (isNew) {
        Route route{service, std::string(sent), std::string(sent)};
        route.matchers = {{"span.name", {}, route.name}};
        if (path != 0) {
            route.name += " " + texts_[path];
            route.matchers = {
                pathMatcher(dictionary_[facts.fields[pathField(facts)]->key], texts_[path])};
        }
        latency_.routes.push_back(std::move(route));
    } else if (auto& route = latency_.routes[known->second];
               route.operation != sent && route.name == route.operation) {
        route.name = texts_[name];
        route.matchers = {{"span.name", query::Matcher::Op::Matches, patternOfFolded(route.name)}};
    }
    return known->second;
}

std::pair<Index, bool> PartCatalog::findPart(const PartKey& key, std::string_view name) {
    const auto [known, isNew] = parts_.try_emplace(key, latency_.parts.size());
    if (isNew) {
        latency_.parts.push_back({.service = key[0], .operation = std::string(name)});
        attempts_.push_back(known->second);
    } else if (auto& part = latency_.parts[known->second];
               !part.nameVaries && part.operation != name) {
        part.operation = texts_[key[1]];
        part.nameVaries = true;
    }
    return {known->second, isNew};
}

Index PartCatalog::ownPart(Index route) {
    const auto& name = latency_.routes[route].name;
    const auto part =
        findPart({latency_.routes[route].service, intern(name), kNone, 0, route}, name).first;
    latency_.parts[part].nameVaries = name != latency_.routes[route].operation;
    return part;
}

Index PartCatalog::ownPart(query::SpanIndex span) {
    const auto name = scope_.data.spans()[span].name;
    return findPart({scope_.serviceOf(span), fold(names_, name, foldIds), kNone, 0, kNone},
                    dictionary_[name])
        .first;
}

PartCatalog::Text PartCatalog::endpointOf(const SpanFacts& facts) {
    using enum SpanFacts::Field;
    const auto host = facts.text(facts.fields[PeerName] ? PeerName : Address);
    if (host == data::StringId{} && !facts.fields[Store])
        return intern(splitUrl(dictionary_[facts.text(Url)]).host);
    const auto port = facts.fields[PeerName] ? 0 : conventions_.numberOf(facts, Port);
    const auto [known, isNew] = endpoints_.try_emplace({host, port, facts.text(Store)});
    if (isNew)
        known->second =
            intern(fmt::format("{}{}{}", dictionary_[facts.text(Store)], dictionary_[host],
                               port ? fmt::format(":{}", port) : ""));
    return known->second;
}

std::string PartCatalog::peerName(const SpanFacts& facts, Text endpoint) const {
    for (const auto field : {SpanFacts::PeerName, SpanFacts::Store})
        if (const auto name = dictionary_[facts.text(field)]; !name.empty())
            return std::string(name);
    // Only its port tells one server on this machine from another.
    const auto address = dictionary_[facts.text(SpanFacts::Address)];
    const bool needsPort = address.empty() || address == "localhost" || address.starts_with("127.");
    return needsPort ? texts_[endpoint] : std::string(address);
}

Index PartCatalog::peerAt(Index caller, Text endpoint, const SpanFacts& facts) {
    // Peers that nothing names cannot be matched between callers.
    const auto key = endpoint != 0 ? std::pair(kNone, endpoint) : std::pair(caller, kNone);
    const auto [known, isNew] = peers_.try_emplace(key, latency_.peers.size());
    if (isNew)
        latency_.peers.push_back(
            {.name = peerName(facts, endpoint),
             .isStore = facts.fields[SpanFacts::Store] || facts.fields[SpanFacts::Statement]});
    return known->second;
}

Index PartCatalog::tracedPeer(Index service) {
    const auto [known, isNew] = peers_.try_emplace({service, 0}, latency_.peers.size());
    if (isNew)
        latency_.peers.push_back({scope_.nameOf(service), service});
    return known->second;
}

Index PartCatalog::callPart(query::SpanIndex call, const SpanFacts& facts,
                            query::SpanIndex answer) {
    const auto& tree = scope_.data.spans();
    const auto caller = scope_.serviceOf(call == answer ? tree.parent(call) : call);
    const auto endpoint = call == answer ? 0 : endpointOf(facts);
    const auto statement = fold(statements_, facts.text(SpanFacts::Statement), foldStatement);
    const auto calleeRoute = answer == query::kNoSpan ? kNone : routeOf(answer);
    // The pods of a traced service have many addresses.
    PartKey key{caller, fold(names_, tree[call].name, foldIds), calleeRoute == kNone ? endpoint : 0,
                statement, calleeRoute};
    const auto [index, isNew] = findPart(key, dictionary_[tree[call].name]);
    if (!isNew)
        return index;
    const auto addressed = peerAt(caller, endpoint, facts);
    auto& part = latency_.parts[index];
    part.peer = calleeRoute == kNone ? addressed : tracedPeer(scope_.serviceOf(answer));
    part.calleeRoute = calleeRoute;
    part.statement = texts_[statement];
    if (endpoint == 0)
        return index;
    if (calleeRoute != kNone) {
        // Behind a gateway, several services answer at one address.
        const auto known = answeringPeers_.try_emplace(addressed, part.peer).first;
        known->second = known->second == part.peer ? part.peer : addressed;
    }
    attempts_[index] =
        firstAttempts_.try_emplace({caller, key[1], endpoint, statement}, index).first->second;
    return index;
}

void PartCatalog::finish() {
    for (auto& part : latency_.parts)
        if (const auto known = answeringPeers_.find(part.peer); known != answeringPeers_.end())
            part.peer = known->second;
}

} // namespace spanfire::analysis::diagnosis
