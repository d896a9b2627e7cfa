#include "net/backends/pyroscope.h"

#include "model/formats/io/fields.h"
#include "model/formats/io/refusal.h"

#include <protozero/pbf_writer.hpp>

namespace spanfire::net {
namespace {

constexpr std::int64_t kMillisecondNs = 1'000'000;
/// Half of what Pyroscope allows by default.
constexpr std::int64_t kLongestQueryNs = 12 * 3600 * kSecondNs;

/// A unary Connect call. The numbers of its fields are those of Pyroscope's querier.proto.
ApiRequest querierCall(std::string_view method, std::string message) {
    return {.path = fmt::format("/querier.v1.QuerierService/{}", method),
            // Without this parameter, labels that have a dot in their name are hidden.
            .headers = {{"accept", "*/*; allow-utf8-labelnames=true"},
                        {"content-type", "application/proto"}},
            .body = std::move(message)};
}

SeriesLabels labelsIn(const formats::Message& set) {
    SeriesLabels labels;
    for (formats::Fields pairs(set); pairs.next();) {
        std::array<std::string_view, 2> pair;
        for (formats::Fields field(pairs.message()); field.next();)
            if (field.number() == 1 || field.number() == 2)
                pair[field.number() - 1] = field.text();
        if (!pair[1].empty())
            labels.emplace(pair[0], pair[1]);
    }
    return labels;
}

std::string_view fieldOf(std::string_view message, std::uint32_t number) {
    for (formats::Fields fields(message); fields.next();)
        if (fields.number() == number)
            return fields.text();
    return {};
}

} // namespace

Result<std::set<SeriesLabels>> Pyroscope::series(const LabelSelector& selector,
                                                 std::span<const std::string> labels,
                                                 coverage::Interval time) {
    std::set<SeriesLabels> found;
    for (const auto piece : time.roundedOut(kMillisecondNs).cutEvery(kLongestQueryNs)) {
        std::string message;
        protozero::pbf_writer writer(message);
        if (!selector.empty())
            writer.add_string(1, toText(selector));
        for (const auto& label : labels)
            writer.add_string(2, label);
        writer.add_int64(3, piece.fromNs / kMillisecondNs);
        writer.add_int64(4, piece.toNs / kMillisecondNs);
        const auto reply = client.call(querierCall("Series", message));
        SPANFIRE_TRY(reply);
        const auto read = formats::guarded([&] {
            for (formats::Fields sets(reply->body); sets.next();)
                if (sets.number() == 2)
                    found.insert(labelsIn(sets.message()));
            return true;
        });
        if (!read)
            return fail(client.named(within("its list of series", read.error())));
    }
    return found;
}

Result<std::set<std::string>> Pyroscope::services(const LabelSelector& selector,
                                                  coverage::Interval time) {
    const std::string label = kServiceLabel;
    return series(selector, {&label, 1}, time).map([&](const std::set<SeriesLabels>& all) {
        std::set<std::string> names;
        for (const auto& labels : all)
            if (labels.contains(label))
                names.insert(labels.at(label));
        return names;
    });
}

Result<std::set<std::int64_t>> Pyroscope::busySteps(const std::string& typeId,
                                                    const LabelSelector& selector,
                                                    coverage::Interval time, std::int64_t stepNs) {
    std::set<std::int64_t> ends;
    const auto addPoints = [&](const formats::Message& series) {
        for (formats::Fields points(series); points.next();)
            if (points.number() == 2)
                for (formats::Fields field(points.message()); field.next();)
                    if (field.number() == 2)
                        ends.insert(
                            std::clamp(formats::checkedProduct(field.integer(), kMillisecondNs),
                                       time.fromNs, time.toNs));
    };
    for (const auto piece : time.cutEvery(kLongestQueryNs)) {
        std::string message;
        protozero::pbf_writer writer(message);
        writer.add_string(1, typeId);
        writer.add_string(2, toText(selector));
        writer.add_int64(3, piece.fromNs / kMillisecondNs);
        writer.add_int64(4, piece.toNs / kMillisecondNs);
        writer.add_double(6, static_cast<double>(stepNs) / kSecondNs);
        const auto reply = client.call(querierCall("SelectSeries", message));
        SPANFIRE_TRY(reply);
        const auto read = formats::guarded([&] {
            for (formats::Fields series(reply->body); series.next();)
                addPoints(series.message());
            return true;
        });
        if (!read)
            return fail(client.named(within("its time series", read.error())));
    }
    return ends;
}

Result<HttpReply> Pyroscope::callMerge(const MergeQuery& query, std::vector<int> alsoExpected) {
    constexpr std::int32_t kPprofFormat = 4;
    const bool hasLines = query.detail == FrameDetail::Lines;
    const bool isSpanProfile = !hasLines && !query.spans.empty();
    const bool isProfile = hasLines && query.spans.empty();
    std::string message;
    protozero::pbf_writer writer(message);
    writer.add_string(1, query.typeId);
    writer.add_string(2, toText(query.selector));
    const protozero::pbf_tag_type start = isSpanProfile ? 4 : 3;
    writer.add_int64(start, query.firstMs);
    writer.add_int64(start + 1, query.lastMs);
    writer.add_int64(start + 2, query.maxNodes);
    if (hasLines && !isProfile)
        writer.add_enum(6, kPprofFormat);
    for (const auto span : query.spans)
        writer.add_string(isSpanProfile ? 3 : 11, toHex(span));
    auto request = querierCall(isSpanProfile ? "SelectMergeSpanProfile"
                               : isProfile   ? "SelectMergeProfile"
                                             : "SelectMergeStacktraces",
                               message);
    request.alsoExpected = std::move(alsoExpected);
    return client.call(request);
}

Result<StackSums> Pyroscope::decodeMerge(const MergeQuery& query, std::string_view reply,
                                         MergedStacks& stacks) const {
    return formats::guarded([&] {
               if (query.detail == FrameDetail::Lines && query.spans.empty())
                   return stacks.readPprof(reply);
               const auto pprof = fieldOf(reply, 5);
               return pprof.empty() ? stacks.readFlameGraph(fieldOf(reply, 1))
                                    : stacks.readPprof(fieldOf(pprof, 1));
           })
        .map_error([&](const Error& error) { return client.named(within("its answer", error)); });
}

Result<StackSums> Pyroscope::merge(const MergeQuery& query, MergedStacks& stacks) {
    return callMerge(query, {}).and_then(
        [&](const HttpReply& reply) { return decodeMerge(query, reply.body, stacks); });
}

Result<std::optional<SpanSupport>> Pyroscope::spanSupport(MergeQuery query) {
    const std::scoped_lock lock(probing_);
    if (spanSupport_)
        return spanSupport_;
    MergedStacks scratch;
    query.spans = {};
    query.detail = FrameDetail::Names;
    query.maxNodes = 16;
    const auto all = merge(query, scratch);
    SPANFIRE_TRY(all);
    if (all->empty())
        return std::nullopt;
    constexpr SpanId kNoSuchSpan{0x6e6f2d7370616e21};
    query.spans = {&kNoSuchSpan, 1};
    for (const auto support : {SpanSupport::Lines, SpanSupport::Names}) {
        query.detail = support == SpanSupport::Lines ? FrameDetail::Lines : FrameDetail::Names;
        const auto reply = callMerge(query, {400, 404, 501});
        SPANFIRE_TRY(reply);
        if (reply->status / 100 != 2)
            continue;
        const auto sums = decodeMerge(query, reply->body, scratch);
        SPANFIRE_TRY(sums);
        if (sums->empty())
            return spanSupport_ = support;
    }
    return spanSupport_ = SpanSupport::None;
}

} // namespace spanfire::net
