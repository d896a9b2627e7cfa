#include "model/query/entities/entity_peers.h"

#include "model/base/text.h"
#include "model/data/attributes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <set>

namespace spanfire::query {
namespace {

constexpr std::string_view kPeerNameKeys[] = {"service.peer.name", "peer.service"};
constexpr std::string_view kPeerAddressKeys[] = {"server.address", "net.peer.name"};
constexpr std::string_view kPeerPortKeys[] = {"server.port", "net.peer.port"};
constexpr std::string_view kProductKeys[] = {"db.system.name", "db.system", "db.type",
                                             "messaging.system"};
constexpr std::string_view kOwnNameKeys[] = {"service.name", "k8s.pod.name", "k8s.pod.ip",
                                             "k8s.deployment.name"};
/// Zipkin and early Jaeger clients say what they call only through the peer's name.
constexpr std::string_view kStoreNames[] = {
    "cassandra", "elasticsearch", "kafka",      "mariadb",  "memcache", "memcached", "mongodb",
    "mysql",     "postgres",      "postgresql", "rabbitmq", "redis",    "sqlite",    "valkey"};

/// What a span's attributes say about the other end.
struct Target {
    Matcher name;
    Matcher address;
    std::string port;
    Matcher product;
    bool isStore = false;

    /// What a map calls it.
    const Matcher& title() const {
        return !name.value.empty() ? name : !product.value.empty() ? product : address;
    }
    std::string endpoint() const { return lowerCase(address.value) + ":" + port; }
};

Matcher firstPresent(const data::Dictionary& dictionary, data::AttributesId set,
                     std::span<const std::string_view> keys) {
    for (const auto key : keys)
        if (auto value = data::attributeText(dictionary, set, key); !value.empty())
            return {std::string(key), {}, std::move(value)};
    return {};
}

Target targetOf(const data::Dictionary& dictionary, data::AttributesId set) {
    Target target{firstPresent(dictionary, set, kPeerNameKeys),
                  firstPresent(dictionary, set, kPeerAddressKeys),
                  firstPresent(dictionary, set, kPeerPortKeys).value,
                  firstPresent(dictionary, set, kProductKeys)};
    target.isStore = std::ranges::any_of(dictionary[set], [&](const data::Attribute& attribute) {
        const auto key = dictionary[attribute.key];
        return key.starts_with("db.") || key.starts_with("messaging.") || key.starts_with("sql.");
    });
    return target;
}

/// A call's answer is a span that something else recorded under it.
SpanIndex answerTo(const Dataset& data, SpanIndex call) {
    const auto& spans = data.spans();
    // The answer comes early in the subtree; a client library may put spans of its own before it.
    const auto below = spans.subtree(call).subspan(1);
    const auto near = below.first(std::min<std::size_t>(below.size(), 32));
    const auto found = std::ranges::find_if(near, [&](SpanIndex span) {
        return spans[span].kind == data::SpanKind::Server || spans.isRequest(span);
    });
    return found == near.end() ? kNoSpan : *found;
}

/// The calls that name a peer in the same words.
struct CallGroup {
    Target target;
    std::vector<SpanIndex> calls;
    bool accountedFor = false; ///< Answered, or a store.
};

std::vector<CallGroup> groupCalls(const Dataset& data, std::set<std::string>& served) {
    const auto& spans = data.spans();
    std::vector<CallGroup> groups;
    std::map<std::string, std::size_t> byWords;
    absl::flat_hash_map<data::AttributesId, std::size_t> bySet;
    const auto groupOf = [&](data::AttributesId set) {
        const auto [known, isNew] = bySet.try_emplace(set);
        if (isNew) {
            auto target = targetOf(data.dictionary(), set);
            const auto words = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", target.name.key,
                                           target.name.value, target.address.key, target.endpoint(),
                                           target.product.value, target.isStore);
            known->second = byWords.try_emplace(words, groups.size()).first->second;
            if (known->second == groups.size())
                groups.push_back({std::move(target)});
        }
        return known->second;
    };
    for (const auto index : spans.all()) {
        const auto& span = spans[index];
        if (span.kind == data::SpanKind::Server) {
            const auto& own = groups[groupOf(span.attributes)].target;
            if (!own.address.value.empty())
                served.insert(own.endpoint());
        } else if (span.kind == data::SpanKind::Client || span.kind == data::SpanKind::Producer) {
            const auto at = groupOf(span.attributes);
            const auto parent = spans.parent(index);
            // An RPC library and the HTTP library under it both record the one call.
            if (parent != kNoSpan && spans[parent].kind == data::SpanKind::Client &&
                groupOf(spans[parent].attributes) == at)
                continue;
            auto& group = groups[at];
            group.calls.push_back(index);
            group.accountedFor = group.accountedFor || group.target.isStore ||
                                 span.kind == data::SpanKind::Producer ||
                                 answerTo(data, index) != kNoSpan;
        }
    }
    std::erase_if(groups, [](const CallGroup& group) { return group.calls.empty(); });
    return groups;
}

std::set<std::string> namesThatSend(const Dataset& data, std::span<const Activity> activities) {
    const auto& dictionary = data.dictionary();
    std::set<std::string> names(std::begin(kStoreNames), std::end(kStoreNames));
    for (const auto& each : activities)
        for (const auto key : kOwnNameKeys)
            names.insert(lowerCase(
                data::attributeText(dictionary, dictionary[each.resource].attributes, key)));
    names.erase("");
    return names;
}

/// "cart.shop.svc:80" may be the service "cart".
bool namesOneOf(const std::set<std::string>& names, std::string_view address) {
    const auto host = lowerCase(address.substr(0, address.rfind(':')));
    return names.contains(host) || names.contains(host.substr(0, host.find('.')));
}

std::vector<SilentPeer> silentAmong(const Dataset& data, std::span<const Activity> activities,
                                    std::vector<CallGroup>& groups,
                                    const std::set<std::string>& served) {
    const auto senders = namesThatSend(data, activities);
    std::map<std::string, std::string> nameAt;
    for (const auto& group : groups)
        if (!group.target.name.value.empty() && !group.target.address.value.empty())
            nameAt.try_emplace(group.target.endpoint(), group.target.name.value);

    // The largest group gives a peer its matcher.
    std::ranges::stable_sort(groups, std::greater{}, [](auto& each) { return each.calls.size(); });
    std::map<std::string, SilentPeer> peers;
    std::set<std::string> heard;
    for (const auto& [target, calls, accountedFor] : groups) {
        const bool named = !target.name.value.empty();
        const auto& matcher = named ? target.name : target.address;
        const auto alias = named ? nameAt.end() : nameAt.find(target.endpoint());
        const auto& name = alias == nameAt.end() ? matcher.value : alias->second;
        // Not peers: an OTLP exporter's calls, and a server's calls to its own listening address.
        const bool isOwn = target.port == "4317" || target.port == "4318" || name == "0.0.0.0";
        if (accountedFor || isOwn || senders.contains(lowerCase(name)) ||
            (!named && (namesOneOf(senders, name) || served.contains(target.endpoint())))) {
            // Several servers may share an address, so one that answers speaks for its port alone.
            if (named || alias != nameAt.end() || target.port.empty())
                heard.insert(name);
        } else if (!name.empty()) {
            auto& peer = peers.try_emplace(name, SilentPeer{name, matcher}).first->second;
            peer.calls.insert(peer.calls.end(), calls.begin(), calls.end());
        }
    }
    std::vector<SilentPeer> silent;
    for (auto& [name, peer] : peers)
        if (!heard.contains(name))
            silent.push_back(std::move(peer));
    return silent;
}

/// A client library's own span under a call that names its peer already.
bool isPartOfACall(const Dataset& data, SpanIndex span) {
    const auto& spans = data.spans();
    const auto parent = spans.parent(span);
    return parent != kNoSpan && !spans.isRequest(span) &&
           spans[parent].kind == data::SpanKind::Client &&
           !peerOrStoreNamedBy(data.dictionary(), spans[parent].attributes).empty();
}

/// Names by their lower case.
using ServiceNames = std::map<std::string, std::string_view>;

/// Empty if the target is no service that sends telemetry.
std::string_view serviceNamedBy(const Target& target, const ServiceNames& services) {
    const auto host = lowerCase(target.address.value.substr(0, target.address.value.rfind(':')));
    for (const auto& name : {lowerCase(target.name.value), host, host.substr(0, host.find('.'))})
        if (const auto found = services.find(name); found != services.end())
            return found->second;
    return {};
}

/// The group's unanswered calls, if it is known where they went. The service that answered all of
/// the others stands for its address.
std::optional<Peer> peerOf(const Dataset& data, const CallGroup& group,
                           const ServiceNames& services) {
    const auto& spans = data.spans();
    Peer peer{.matcher = group.target.title()};
    if (peer.matcher.value.empty())
        return std::nullopt;
    std::set<data::ResourceId> answered;
    for (const auto call : group.calls) {
        if (const auto answer = answerTo(data, call); answer != kNoSpan)
            answered.insert(spans[answer].resource);
        else if (!isPartOfACall(data, call))
            peer.calls.push_back(call);
    }
    std::set<std::string_view> answerers;
    for (const auto resource : answered)
        answerers.insert(data::serviceName(data.dictionary(), resource));
    const bool isStore =
        group.target.isStore || spans[group.calls[0]].kind == data::SpanKind::Producer ||
        namesOneOf({std::begin(kStoreNames), std::end(kStoreNames)}, peer.matcher.value);
    peer.name = serviceNamedBy(group.target, services);
    if (peer.name.empty() && isStore) {
        peer.name = peer.matcher.value;
        peer.kind = Peer::Kind::Store;
    } else if (peer.name.empty() && answerers.size() == 1) {
        peer.name = *answerers.begin();
    }
    return peer.name.empty() || peer.calls.empty() ? std::nullopt : std::optional(std::move(peer));
}

} // namespace

std::vector<SilentPeer> silentPeers(const Dataset& data, std::span<const Activity> activities) {
    std::set<std::string> served;
    auto groups = groupCalls(data, served);
    return silentAmong(data, activities, groups, served);
}

std::string_view nameOf(Peer::Kind kind) {
    constexpr std::string_view kNames[] = {"service", "silent", "store"};
    return kNames[raw(kind)];
}

std::vector<Peer> unansweredCalls(const Dataset& data, std::span<const Activity> activities) {
    std::set<std::string> served;
    auto groups = groupCalls(data, served);
    std::vector<Peer> peers;
    std::vector<bool> isSilent(data.spans().size());
    for (auto& silent : silentAmong(data, activities, groups, served)) {
        for (const auto call : silent.calls)
            isSilent[raw(call)] = true;
        peers.push_back({silent.name, Peer::Kind::Silent, silent.matcher, std::move(silent.calls)});
    }
    ServiceNames services;
    for (const auto& each : activities)
        if (const auto name = data::serviceName(data.dictionary(), each.resource); !name.empty())
            services.try_emplace(lowerCase(name), name);
    for (const auto& group : groups)
        if (auto peer =
                isSilent[raw(group.calls[0])] ? std::nullopt : peerOf(data, group, services))
            peers.push_back(std::move(*peer));
    return peers;
}

bool isPeerKey(std::string_view key) {
    return std::ranges::count(kPeerNameKeys, key) + std::ranges::count(kPeerAddressKeys, key) +
               std::ranges::count(kProductKeys, key) >
           0;
}

std::string peerOrStoreNamedBy(const data::Dictionary& dictionary, data::AttributesId attributes) {
    return targetOf(dictionary, attributes).title().value;
}

std::string peerNamedBy(const data::Dictionary& dictionary, data::AttributesId attributes) {
    const auto target = targetOf(dictionary, attributes);
    return target.name.value.empty() ? target.address.value : target.name.value;
}

std::vector<Caller> callersIn(const Dataset& data, std::span<const SpanIndex> calls) {
    const auto& spans = data.spans();
    std::map<std::pair<std::string_view, std::string_view>, std::pair<Caller, std::set<SpanIndex>>>
        rows;
    for (const auto call : calls) {
        const auto& span = spans[call];
        auto& [caller, requests] = rows[{data::serviceName(data.dictionary(), span.resource),
                                         data.dictionary()[span.name]}];
        ++caller.calls;
        caller.errors += span.status == data::StatusCode::Error ? 1 : 0;
        caller.waitNs += static_cast<double>(span.durationNs());
        const auto request = spans.requestOf(call);
        if (request != kNoSpan && requests.insert(request).second)
            caller.requestNs += static_cast<double>(spans[request].durationNs());
    }
    std::vector<Caller> callers;
    for (auto& [names, row] : rows) {
        std::tie(row.first.service, row.first.operation) = names;
        callers.push_back(std::move(row.first));
    }
    std::ranges::stable_sort(callers, std::greater{}, &Caller::waitNs);
    return callers;
}

} // namespace spanfire::query
