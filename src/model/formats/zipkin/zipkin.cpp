#include "model/formats/zipkin/zipkin.h"

#include "model/base/text.h"
#include "model/formats/io/building.h"
#include "model/formats/io/tagged_spans.h"

#include <algorithm>
#include <map>
#include <set>

namespace spanfire::formats::zipkin {
namespace {

using namespace data;

bool isSpan(Json json) {
    return json["traceId"] && json["id"];
}

/// One side of a span. Zipkin lets a client and its server share an id, and lets either be
/// reported in several pieces.
struct Side {
    Span span;
    std::vector<Attribute> tags;
    std::string_view service;
    bool shared = false;
};

class ZipkinReader {
public:
    void add(Json json) {
        readOrReject(batch_, "span", ++count_, [&] { sides_.push_back(side(json)); });
    }

    Batch finish() {
        separateServers();
        std::map<std::pair<TraceId, SpanId>, Side*> whole;
        std::vector<Side*> inOrder;
        for (auto& each : sides_) {
            const auto [known, isNew] = whole.try_emplace({each.span.trace, each.span.id}, &each);
            if (isNew)
                inOrder.push_back(&each);
            else
                merge(*known->second, each);
        }
        for (auto* each : inOrder) {
            std::set<StringId> keys;
            std::erase_if(each->tags,
                          [&](const auto& tag) { return !keys.insert(tag.key).second; });
            applyTags(builder_, std::move(each->tags), each->span, batch_);
            checkTimes(batch_, each->span);
            batch_.spans.push_back(std::move(each->span));
        }
        batch_.dictionary = builder_.dictionary();
        return std::move(batch_);
    }

private:
    void addEndpoint(Json endpoint, std::string_view prefix, std::vector<Attribute>& tags) {
        if (const auto address = endpoint["ipv4"] ? endpoint["ipv4"] : endpoint["ipv6"])
            tags.push_back(builder_.attribute(fmt::format("{}.address", prefix), address.text()));
        if (const auto port = endpoint["port"].integer(); port != 0)
            tags.push_back(numberAttribute(builder_, fmt::format("{}.port", prefix), port));
    }

    Side side(Json json) {
        if (json["binaryAnnotations"])
            refuse(Errc::Unsupported, "Zipkin's v1 format; fetch the trace from /api/v2 instead");
        Side result{.span = {.trace = traceIdOf(json["traceId"]),
                             .id = spanIdOf(json["id"]),
                             .parent = spanIdOf(json["parentId"]),
                             .startNs = startNsOf(json["timestamp"]),
                             .name = builder_.intern(json["name"].text())},
                    .service = json["localEndpoint"]["serviceName"].text(),
                    .shared = json["shared"].flag()};
        auto& span = result.span;
        if (!span.trace || span.id == SpanId{})
            invalidRecord("it needs a traceId and an id");
        for (const auto note : json["annotations"].items())
            span.events.push_back(
                {microsecondsAsNs(note["timestamp"]), builder_.intern(note["value"].text())});
        if (span.startNs == 0 && !span.events.empty())
            span.startNs = span.events[0].timeNs;
        span.endNs = endNsOf(span.startNs, json["duration"]);
        if (span.parent == span.id)
            span.parent = {};
        auto service = builder_.attribute("service.name", result.service);
        span.resource = builder_.intern(
            Resource{builder_.attributes({&service, result.service.empty() ? 0U : 1U})});
        addTags(json, result);
        return result;
    }

    void addTags(Json json, Side& to) {
        const auto tags = json["tags"].members();
        for (auto tag = tags.begin(); tag != tags.end(); ++tag)
            to.tags.push_back({builder_.intern(tag.key()), plainValue(builder_, *tag)});
        if (const auto kind = lowerCase(trim(json["kind"].text())); !kind.empty()) {
            to.tags.push_back(builder_.attribute("span.kind", kind));
            to.span.kind = kind == "server"   ? SpanKind::Server
                           : kind == "client" ? SpanKind::Client
                                              : SpanKind::Unspecified;
        }
        if (const auto peer = json["remoteEndpoint"]["serviceName"].text(); !peer.empty())
            to.tags.push_back(builder_.attribute("peer.service", peer));
        addEndpoint(json["remoteEndpoint"], "network.peer", to.tags);
        addEndpoint(json["localEndpoint"], "network.local", to.tags);
    }

    /// A server that shares its client's id gets one of its own, becomes the client's child, and
    /// takes the children that ran in its service. The same input always gives the same id.
    void separateServers() {
        std::set<std::pair<TraceId, SpanId>> clients;
        for (const auto& each : sides_)
            if (each.span.kind == SpanKind::Client && !each.shared)
                clients.emplace(each.span.trace, each.span.id);
        // By the shared id and the service, then by start: a retried call has several servers.
        using Key = std::tuple<TraceId, SpanId, std::string_view>;
        std::map<Key, std::map<std::int64_t, SpanId>> servers;
        for (auto& [span, tags, service, shared] : sides_) {
            shared |= span.kind == SpanKind::Server && clients.contains({span.trace, span.id});
            if (shared && span.startNs != 0)
                servers[{span.trace, span.id, service}][span.startNs] = ownId(span, service);
        }
        const auto serverOf = [&](const Side& each, SpanId id) -> std::optional<SpanId> {
            const auto found = servers.find({each.span.trace, id, each.service});
            if (found == servers.end())
                return std::nullopt;
            const auto after = found->second.upper_bound(each.span.startNs);
            return (after == found->second.begin() ? after : std::prev(after))->second;
        };
        for (auto& each : sides_) {
            auto& span = each.span;
            if (each.shared)
                span.parent = std::exchange(
                    span.id, serverOf(each, span.id).value_or(ownId(span, each.service)));
            else
                span.parent = serverOf(each, span.parent).value_or(span.parent);
        }
    }

    static SpanId ownId(const Span& span, std::string_view service) {
        return SpanId{hashBytes(fmt::format("{} {} {}", toHex(span.id), service, span.startNs)) |
                      1};
    }

    static void merge(Side& into, const Side& piece) {
        auto& span = into.span;
        const auto fill = [](auto& mine, auto theirs) {
            mine = mine == decltype(theirs){} ? theirs : mine;
        };
        fill(span.name, piece.span.name);
        fill(span.parent, piece.span.parent);
        fill(span.resource, piece.span.resource);
        if (piece.span.endNs - piece.span.startNs > span.endNs - span.startNs ||
            span.startNs == 0) {
            span.startNs = piece.span.startNs;
            span.endNs = piece.span.endNs;
        }
        if (span.events != piece.span.events)
            span.events.insert(span.events.end(), piece.span.events.begin(),
                               piece.span.events.end());
        into.tags.insert(into.tags.end(), piece.tags.begin(), piece.tags.end());
    }

    DictionaryBuilder builder_;
    Batch batch_;
    std::vector<Side> sides_;
    std::uint64_t count_ = 0;
};

} // namespace

bool recognize(Json root) {
    return isSpan(root) || isSpan(root.front());
}

void read(Json root, std::string_view, ReadContext& context) {
    ZipkinReader reader;
    if (isSpan(root))
        reader.add(root);
    else
        for (const auto span : root.items())
            reader.add(span);
    context.emit("zipkin", reader.finish());
}

} // namespace spanfire::formats::zipkin
