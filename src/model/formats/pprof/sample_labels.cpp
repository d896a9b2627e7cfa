#include "model/formats/pprof/sample_labels.h"

#include "model/base/text.h"
#include "model/data/attributes.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <limits>

namespace spanfire::formats::pprof {
namespace {

using data::ValueKind;

struct Spelled {
    data::Link link;
    std::int64_t timeNs = 0;
};

/// The link that the labels give once their ids have their leading zeros back.
data::Link unpaddedLink(const data::Dictionary& dictionary, data::AttributesId labels) {
    const auto padded = [&](std::string_view key, int digits) {
        const auto* label = data::findAttribute(dictionary, labels, key);
        const bool isText = label && label->value.kind == ValueKind::String;
        return fmt::format("{:0>{}}", isText ? dictionary[label->value.text] : "", digits);
    };
    return {.span = spanIdFromHex(padded("span_id", 16)).value_or(SpanId{}),
            .trace = traceIdFromHex(padded("trace_id", 32)).value_or(TraceId{})};
}

/// The key decides between hex and decimal, since 16 decimal digits are also valid hex.
SpanId spanOf(const data::Dictionary& dictionary, const data::Value& value, bool decimal) {
    const auto text = dictionary[value.text];
    if (value.kind == ValueKind::Int)
        return SpanId{static_cast<std::uint64_t>(value.number)};
    if (value.kind == ValueKind::Bytes)
        return spanIdFromBytes(text).value_or(SpanId{});
    if (!decimal)
        return spanIdFromHex(text).value_or(SpanId{});
    if (text.starts_with('-'))
        return SpanId{static_cast<std::uint64_t>(parseInt<std::int64_t>(text).value_or(0))};
    return SpanId{parseInt<std::uint64_t>(text).value_or(0)};
}

TraceId traceOf(const data::Dictionary& dictionary, const data::Value& value) {
    const auto text = dictionary[value.text];
    return (value.kind == ValueKind::Bytes ? traceIdFromBytes(text) : traceIdFromHex(text))
        .value_or(TraceId{});
}

std::int64_t timeOf(const data::Dictionary& dictionary, const data::Value& value,
                    std::int64_t unitNs) {
    const auto time = value.kind == ValueKind::Int
                          ? value.number
                          : parseInt<std::int64_t>(dictionary[value.text]).value_or(0);
    return time > 0 && time <= std::numeric_limits<std::int64_t>::max() / unitNs ? time * unitNs
                                                                                 : 0;
}

Spelled spelledBy(const data::Dictionary& dictionary, data::AttributesId labels) {
    // The eBPF profiler passes a Go program's labels on under this prefix.
    constexpr std::string_view kPrefix = "process.context.label.";
    Spelled spelled;
    auto& link = spelled.link;
    const auto offer = [](SpanId& id, SpanId found) { id = found == SpanId{} ? id : found; };
    for (const auto& label : dictionary[labels]) {
        auto key = dictionary[label.key];
        key.remove_prefix(key.starts_with(kPrefix) ? kPrefix.size() : 0);
        if (key == "span_id" || (key == "profile_id" && link.span == SpanId{}))
            offer(link.span, spanOf(dictionary, label.value, false));
        else if (key == "span id")
            offer(link.span, spanOf(dictionary, label.value, true));
        else if (key == "local root span id")
            offer(link.localRoot, spanOf(dictionary, label.value, true));
        else if (key == "trace_id")
            link.trace = traceOf(dictionary, label.value);
        else if (key == "end_timestamp_ns")
            spelled.timeNs = timeOf(dictionary, label.value, 1);
        else if (key == "source.event.time") // Splunk's, in milliseconds.
            spelled.timeNs = timeOf(dictionary, label.value, 1'000'000);
    }
    return spelled;
}

/// A stated link wins, and takes from the labels only what it lacks.
data::Link completed(data::Link stated, const data::Link& spelled) {
    if (stated.span == SpanId{})
        stated.span = spelled.span;
    if (stated.span != spelled.span && spelled.span != SpanId{})
        return stated;
    if (!stated.trace)
        stated.trace = spelled.trace;
    if (stated.localRoot == SpanId{})
        stated.localRoot = spelled.localRoot;
    return stated;
}

} // namespace

void applySampleLabels(const data::Dictionary& dictionary, data::Profile& profile, HexIds ids) {
    struct Outcome {
        std::uint32_t link = 0;
        std::int64_t timeNs = 0;
    };
    auto& samples = profile.samples;
    samples.link.resize(samples.size());
    absl::flat_hash_map<std::uint64_t, Outcome> known;
    for (std::size_t row = 0; row < samples.size(); ++row) {
        const auto labels = samples.attributes[row];
        if (labels == data::AttributesId{})
            continue;
        auto& link = samples.link[row];
        const auto [found, isNew] = known.try_emplace(std::uint64_t{raw(labels)} << 32 | link);
        auto& outcome = found->second;
        if (isNew) {
            auto spelled = spelledBy(dictionary, labels);
            if (ids == HexIds::Unpadded)
                spelled.link = completed(spelled.link, unpaddedLink(dictionary, labels));
            const auto whole = completed(profile.links[link], spelled.link);
            outcome = {link, spelled.timeNs};
            if (whole != profile.links[link]) {
                outcome.link = static_cast<std::uint32_t>(profile.links.size());
                profile.links.push_back(whole);
            }
        }
        link = outcome.link;
        if (outcome.timeNs != 0 && samples.timeOf(row) == 0) {
            samples.timeNs.resize(samples.size());
            samples.timeNs[row] = outcome.timeNs;
        }
    }
}

} // namespace spanfire::formats::pprof
