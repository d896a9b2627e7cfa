#include "truth.h"

#include "model/base/json_writer.h"
#include "model/base/time.h"

#include <algorithm>
#include <numeric>

namespace spanfire::load {

void Truth::add(const Window& window) {
    samples_ += window.samples.size();
    spans_ += window.spans.size();
    traces_ += std::ranges::count(window.spans, SpanId{}, &Span::parent);
    for (const auto& sample : window.samples) {
        cpuByStack_.resize(std::max<std::size_t>(cpuByStack_.size(), sample.stack + 1));
        cpuByStack_[sample.stack] += sample.cpuNs;
        firstSecondNs_ += sample.timeNs <= kStartNs + kSecondNs ? sample.cpuNs : 0;
    }
    const auto found = std::ranges::find_if(window.spans, [](const Span& span) {
        return span.ownCpuNs > 0 && span.cpuWithDescendantsNs > span.ownCpuNs;
    });
    if (found != window.spans.end())
        checkedSpans_.push_back(*found);
}

std::string Truth::json(const Simulation& simulation) const {
    constexpr std::size_t kTopFunctions = 5;
    constexpr std::size_t kCheckedSpans = 10;
    const auto functions = simulation.functions().size();
    std::vector<std::int64_t> self(functions);
    std::vector<std::int64_t> total(functions);
    std::vector<std::size_t> lastStack(functions); // From 1.
    for (std::size_t stack = 0; stack < cpuByStack_.size(); ++stack) {
        const auto& locations = simulation.stacks()[stack];
        self[simulation.locations()[locations.back()].functions.front()] += cpuByStack_[stack];
        for (const auto location : locations)
            for (const auto function : simulation.locations()[location].functions)
                if (std::exchange(lastStack[function], stack + 1) != stack + 1)
                    total[function] += cpuByStack_[stack];
    }
    std::vector<std::size_t> bySelf(functions);
    std::iota(bySelf.begin(), bySelf.end(), 0);
    std::ranges::sort(bySelf, std::greater(), [&](std::size_t function) { return self[function]; });
    bySelf.resize(kTopFunctions);

    JsonWriter json;
    json.beginObject()
        .field("samples", samples_)
        .field("spans", spans_)
        .field("traces", traces_)
        .field("cpu_total_ns", std::reduce(cpuByStack_.begin(), cpuByStack_.end()))
        .field("start_ns", kStartNs)
        .field("first_second_ns", firstSecondNs_);
    json.key("top").beginArray();
    for (const auto function : bySelf)
        json.beginObject()
            .field("name", simulation.functions()[function].name)
            .field("self", self[function])
            .field("total", total[function])
            .endObject();
    json.endArray().key("spans_checked").beginArray();
    const auto count = std::min(kCheckedSpans, checkedSpans_.size());
    for (std::size_t at = 0; at < count; ++at) {
        const auto& span = checkedSpans_[at * checkedSpans_.size() / count];
        json.beginObject()
            .field("span_id", toHex(span.id))
            .field("trace_id", toHex(span.trace))
            .field("own_ns", span.ownCpuNs)
            .field("with_descendants_ns", span.cpuWithDescendantsNs)
            .endObject();
    }
    return json.endArray().endObject().text();
}

} // namespace spanfire::load
