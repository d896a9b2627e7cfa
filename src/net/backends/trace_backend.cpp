#include "net/backends/trace_backend.h"

#include "model/base/text.h"
#include "model/formats/read.h"

namespace spanfire::net {

std::string TraceFilter::text() const {
    auto text = traceQl;
    const auto add = [&](std::string_view key, std::string_view op, std::string_view value) {
        text += fmt::format("{}{}{}{}", text.empty() ? "" : " ", key, op, value);
    };
    if (!operation.empty())
        add("operation", "=", operation);
    for (const auto& [key, value] : tags)
        add(key, "=", value);
    if (minDurationNs > 0)
        add("duration", ">=", formatExactDuration(minDurationNs));
    if (maxDurationNs > 0)
        add("duration", "<=", formatExactDuration(maxDurationNs));
    return text;
}

Result<std::vector<data::Batch>> TraceBackend::decodeSpans(std::string_view reply) const {
    std::vector<data::Batch> batches;
    if (trim(reply).empty())
        return batches;
    const auto report =
        formats::readBytes(client.endpoint().url, reply, {}, [&](data::Batch batch) {
            batches.push_back(std::move(batch));
            return Result<void>();
        });
    if (!report || !report->errors.empty())
        return fail(
            client.named(within("its answer", report ? report->errors[0] : report.error())));
    if (!report->warnings.empty()) // To a reader of files, a last line that is cut short is one.
        return fail(client.named({Errc::Malformed, "its answer: " + report->warnings[0]}));
    return batches;
}

Result<void> TraceBackend::checkTime(TimeRange trace, coverage::Interval asked) const {
    constexpr std::int64_t kSlackNs = 60 * kSecondNs;
    if (trace.overlaps({asked.fromNs - kSlackNs, asked.toNs + kSlackNs}))
        return {};
    return fail(client.named(
        {Errc::Unsupported,
         fmt::format("it ignores the time range: a search from {} to {} gave a trace of {}. Pull "
                     "single traces with --trace",
                     formatTime(asked.fromNs), formatTime(asked.toNs),
                     formatTime(trace.firstNs))}));
}

void keepTraces(std::vector<data::Batch>& batches, const std::set<TraceId>& kept) {
    for (auto& batch : batches)
        std::erase_if(batch.spans,
                      [&](const data::Span& span) { return !kept.contains(span.trace); });
    std::erase_if(batches, [](const data::Batch& batch) { return batch.spans.empty(); });
}

std::optional<TraceId> traceIdFromShortHex(std::string_view text) {
    constexpr std::size_t kDigits = 32;
    if (text.empty() || text.size() > kDigits)
        return std::nullopt;
    return traceIdFromHex(std::string(kDigits - text.size(), '0').append(text));
}

} // namespace spanfire::net
