#include "net/backends/json_reply.h"
#include "net/backends/trace_backend.h"

#include <cmath>

namespace spanfire::net {
namespace {

using coverage::Interval;

constexpr std::int64_t kLongestSearchNs = 24 * 3600 * kSecondNs;
/// What Tempo 2 allows by default.
constexpr std::int64_t kLongestMetricsNs = 3 * 3600 * kSecondNs;

QueryParameters withSeconds(QueryParameters parameters, Interval time) {
    time = time.roundedOut(kSecondNs);
    parameters.emplace_back("start", std::to_string(time.fromNs / kSecondNs));
    parameters.emplace_back("end", std::to_string(time.toNs / kSecondNs));
    return parameters;
}

std::string serviceCondition(const std::string& service) {
    return "resource.service.name = " + quotedText(service);
}

class Tempo final : public TraceBackend {
public:
    using TraceBackend::TraceBackend;

    Limits limits() const override { return {kSecondNs, 1'000, 1'000, 64'000}; }

    Result<std::set<std::string>> services(Interval time) override {
        std::set<std::string> names;
        for (const auto piece : time.cutEvery(kLongestSearchNs)) {
            const auto reply = client.call(
                {"/api/v2/search/tag/resource.service.name/values", withSeconds({}, piece)});
            SPANFIRE_TRY(reply);
            SPANFIRE_TRY(read(*reply, [&](formats::Json root) {
                for (const auto each : root["tagValues"].items())
                    names.emplace(each["value"].text());
                return true;
            }));
        }
        return names;
    }

    Result<FetchedTrace> fetchTrace(TraceId id) override {
        auto reply = client.call({.path = "/api/v2/traces/" + toHex(id), .alsoExpected = {404}});
        if (reply && reply->status == 404) // A Tempo from before that path.
            reply = client.call({.path = "/api/traces/" + toHex(id), .alsoExpected = {404}});
        SPANFIRE_TRY(reply);
        FetchedTrace trace;
        if (reply->status == 404) // Only a Tempo answers the probe.
            return client.call({"/api/echo"}).map([&](const HttpReply&) { return trace; });
        const auto hasSpans = read(*reply, [&](formats::Json root) {
            trace.isPartial = isPartial(root);
            return root["batches"] || root["trace"]["resourceSpans"] || root["trace"]["batches"];
        });
        SPANFIRE_TRY(hasSpans);
        return decodeSpans(*hasSpans ? reply->body : "").map([&](std::vector<data::Batch> batches) {
            keepTraces(batches, {id});
            trace.batches = std::move(batches);
            return std::move(trace);
        });
    }

    Result<SearchPage> search(const TraceSearch& search, Interval time,
                              std::size_t limit) override {
        if (time.lengthNs() > kLongestSearchNs)
            return SearchPage{.isFull = true};
        const auto query = search.filter.traceQl.empty()
                               ? "{ " + serviceCondition(search.service) + " }"
                               : search.filter.traceQl;
        const auto reply = client.call(
            {"/api/search",
             withSeconds({{"q", query}, {"limit", std::to_string(limit)}, {"spss", "1"}}, time)});
        SPANFIRE_TRY(reply);
        std::vector<TimeRange> times;
        auto page = read(*reply, [&](formats::Json root) {
            SearchPage found;
            for (const auto trace : root["traces"].items()) {
                const auto id = traceIdFromShortHex(trace["traceID"].text());
                if (!id)
                    formats::malformed("{} is no trace id",
                                       formats::excerpt(trace["traceID"].text()));
                const auto startNs = trace["startTimeUnixNano"].amount();
                const auto lengthNs =
                    formats::checkedProduct(trace["durationMs"].amount(), 1'000'000);
                times.push_back({startNs, formats::checkedSum(startNs, lengthNs)});
                found.matches.push_back({*id, startNs});
            }
            const auto jobs = root["metrics"];
            found.returned = found.matches.size();
            found.isFull = found.returned >= limit ||
                           jobs["completedJobs"].integer() < jobs["totalJobs"].integer();
            return found;
        });
        for (const auto& ran : times)
            SPANFIRE_TRY(checkTime(ran, time));
        return page;
    }

    Result<std::optional<std::int64_t>> countRequests(const std::string& service,
                                                      Interval time) override {
        const auto query =
            fmt::format("{{ {} && (kind = server || kind = consumer) }} | count_over_time()",
                        serviceCondition(service));
        double count = 0;
        for (const auto piece : time.cutEvery(kLongestMetricsNs)) {
            const auto reply = client.call({.path = "/api/metrics/query",
                                            .parameters = withSeconds({{"q", query}}, piece),
                                            .alsoExpected = {400, 403, 404, 500, 501}});
            SPANFIRE_TRY(reply);
            const auto isWhole = read(*reply, [&](formats::Json root) {
                for (const auto series : root["series"].items())
                    count += series["value"].real();
                return !isPartial(root);
            });
            if (reply->status / 100 != 2 || !isWhole.value_or(false))
                return std::nullopt;
        }
        // Where metrics are not kept, the count is zero.
        return count >= 1 && count < 1e18 ? std::optional<std::int64_t>(std::llround(count))
                                          : std::nullopt;
    }

private:
    static bool isPartial(formats::Json root) {
        const auto status = root["status"];
        return status.is(formats::Json::Kind::String) ? status.text() == "PARTIAL"
                                                      : status.integer() == 1;
    }

    template <class Read>
    Result<std::invoke_result_t<Read, formats::Json>> read(const HttpReply& reply,
                                                           const Read& take) const {
        return fromJson(reply.body, take).map_error([&](const Error& error) {
            return client.named(within("its answer", error));
        });
    }
};

} // namespace

std::unique_ptr<TraceBackend> openTempo(Endpoint endpoint, ClientOptions options) {
    return std::make_unique<Tempo>(std::move(endpoint), std::move(options));
}

} // namespace spanfire::net
