#pragma once

#include "model/analysis/compare/diff_text.h"
#include "support/datasets.h"
#include "support/story.h"

namespace spanfire::test {

/// Stacks with their numbers of 10 ms samples.
using Counts = std::vector<std::pair<std::string, std::int64_t>>;

inline data::Batch fileOf(const std::string& name, const Counts& counts, double seconds = 0) {
    std::vector<SampleSpec> samples;
    for (const auto& [stack, count] : counts)
        samples.push_back({stack, count * 10 * kMs});
    Story story(name);
    story.profile(samples, {.durationNs = static_cast<std::int64_t>(seconds * kSecondNs)});
    return story.batch();
}

struct Compared {
    std::shared_ptr<const query::Dataset> data;
    analysis::Diff diff;

    analysis::FunctionChange row(std::string_view name) const {
        for (const auto& each : diff.functions)
            if (data->frames().name(each.frame) == name)
                return each;
        throw std::runtime_error("no such row");
    }
    std::string cause() const { return diff.cause ? diff.cause->function : "(none)"; }
    /// "+a" for each increase and then "-b" for each saving, in brackets if it is offset.
    std::string changes() const {
        std::string text;
        for (const auto* causes : {&diff.increases, &diff.savings})
            for (const auto& each : *causes) {
                const auto word = (each.change > 0 ? "+" : "-") + each.function;
                text += (text.empty() ? "" : " ") + (each.offset ? "[" + word + "]" : word);
            }
        return text;
    }
};

inline Compared compareBatches(std::vector<data::Batch> batches, const analysis::Sides& sides) {
    const auto data = datasetOf(std::move(batches));
    return {data, must(diff(*data, sides))};
}

inline analysis::Sides filesAAndB(const analysis::Scaling& scaling = {}) {
    auto sides = analysis::sourceSides("a", "b");
    sides.scaling = scaling;
    return sides;
}

/// Files that state no duration, which are compared in total by default.
inline Compared compareFiles(const Counts& base, const Counts& next,
                             const analysis::Scaling& scaling = {}) {
    return compareBatches({fileOf("a", base), fileOf("b", next)}, filesAAndB(scaling));
}

} // namespace spanfire::test
