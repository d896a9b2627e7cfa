#include "model/base/text.h"
#include "model/data/attributes.h"
#include "net/backends/json_reply.h"
#include "net/backends/trace_backend.h"

#include <algorithm>

namespace spanfire::net {
namespace {

bool hasTag(const data::Dictionary& dictionary, const data::Span& span, const std::string& key,
            const std::string& value) {
    if (key == "error" && (value == "true") == (span.status == data::StatusCode::Error))
        return true;
    if (key == "span.kind" && value == nameOf(span.kind))
        return true;
    const auto holds = [&](data::AttributesId set) {
        return data::findAttribute(dictionary, set, key) &&
               data::attributeText(dictionary, set, key) == value;
    };
    return holds(span.attributes) || holds(dictionary[span.resource].attributes) ||
           holds(dictionary[span.scope].attributes) ||
           std::ranges::any_of(span.events, holds, &data::SpanEvent::attributes);
}

/// Jaeger ignores a condition that it does not know, so each is checked again here.
bool satisfies(const data::Dictionary& dictionary, const data::Span& span,
               const TraceSearch& search) {
    const auto& filter = search.filter;
    return data::serviceName(dictionary, span.resource) == search.service &&
           (filter.operation.empty() || dictionary[span.name] == filter.operation) &&
           span.durationNs() >= filter.minDurationNs &&
           (filter.maxDurationNs == 0 || span.durationNs() <= filter.maxDurationNs) &&
           std::ranges::all_of(filter.tags, [&](const auto& tag) {
               return hasTag(dictionary, span, tag.first, tag.second);
           });
}

QueryParameters jaegerParameters(const TraceSearch& search, coverage::Interval time,
                                 std::size_t limit) {
    const auto& filter = search.filter;
    QueryParameters parameters{{"query.service_name", search.service},
                               {"query.start_time_min", formatTime(time.fromNs)},
                               {"query.start_time_max", formatTime(time.toNs)},
                               {"query.num_traces", std::to_string(limit)},
                               {"query.raw_traces", "true"}};
    if (!filter.operation.empty())
        parameters.emplace_back("query.operation_name", filter.operation);
    if (filter.minDurationNs > 0)
        parameters.emplace_back("query.duration_min", fmt::format("{}ns", filter.minDurationNs));
    if (filter.maxDurationNs > 0)
        parameters.emplace_back("query.duration_max", fmt::format("{}ns", filter.maxDurationNs));
    if (!filter.tags.empty()) {
        JsonWriter tags;
        tags.beginObject();
        for (const auto& [key, value] : filter.tags)
            tags.field(key, value);
        parameters.emplace_back("query.attributes", tags.endObject().text());
    }
    return parameters;
}

class Jaeger final : public TraceBackend {
public:
    using TraceBackend::TraceBackend;

    Limits limits() const override { return {1'000'000, 20, 200, 5'000}; }

    Result<std::set<std::string>> services(coverage::Interval /*time*/) override {
        const auto reply = client.call({"/api/v3/services"});
        SPANFIRE_TRY(reply);
        return fromJson(reply->body,
                        [](formats::Json root) {
                            std::set<std::string> names;
                            for (const auto name : root["services"].items())
                                names.emplace(name.text());
                            return names;
                        })
            .map_error([&](const Error& error) { return client.named(error); });
    }

    Result<FetchedTrace> fetchTrace(TraceId id) override {
        return spansAt("/api/v3/traces/" + toHex(id), {{"raw_traces", "true"}})
            .map([&](std::vector<data::Batch> batches) {
                keepTraces(batches, {id});
                return FetchedTrace{std::move(batches)};
            });
    }

    Result<SearchPage> search(const TraceSearch& search, coverage::Interval time,
                              std::size_t limit) override {
        auto batches =
            spansAt("/api/v3/traces",
                    jaegerParameters(search, time.roundedOut(limits().resolutionNs), limit));
        SPANFIRE_TRY(batches);
        struct Times {
            TimeRange all;
            TimeRange matching;
        };
        std::map<TraceId, Times> traces;
        for (const auto& batch : *batches)
            for (const auto& span : batch.spans) {
                auto& times = traces[span.trace];
                times.all.include(span.startNs);
                if (satisfies(batch.dictionary, span, search))
                    times.matching.include(span.startNs);
            }
        SearchPage page{.returned = traces.size(),
                        .isFull = traces.size() >= limit,
                        .batches = *std::move(batches)};
        for (const auto& [id, times] : traces) {
            SPANFIRE_TRY(checkTime(times.all, time));
            if (!times.matching.empty())
                page.matches.push_back({id, times.matching.firstNs});
        }
        return page;
    }

    Result<std::optional<std::int64_t>> countRequests(const std::string& /*service*/,
                                                      coverage::Interval /*time*/) override {
        return std::nullopt;
    }

private:
    /// "Nothing found" is a 404, or from Jaeger 1 a 500. A proxy's own 404 must not pass for it.
    Result<std::vector<data::Batch>> spansAt(std::string path, QueryParameters parameters) {
        const auto reply = client.call({.path = std::move(path),
                                        .parameters = std::move(parameters),
                                        .alsoExpected = {404, 500}});
        SPANFIRE_TRY(reply);
        if (reply->status / 100 == 2)
            return decodeSpans(reply->body);
        const auto words = fromJson(reply->body, [](formats::Json root) {
                               return lowerCase(root["error"]["message"].text());
                           }).value_or("");
        if (words.find("trace not found") != words.npos ||
            words.find("no traces found") != words.npos)
            return {};
        return fail(client.failureOf(*reply));
    }
};

} // namespace

std::unique_ptr<TraceBackend> openJaeger(Endpoint endpoint, ClientOptions options) {
    return std::make_unique<Jaeger>(std::move(endpoint), std::move(options));
}

} // namespace spanfire::net
