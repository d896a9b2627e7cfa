#include "model/analysis/compare/recordings.h"

#include <re2/re2.h>

#include <algorithm>

namespace spanfire::analysis {
namespace {

/// Versions or pods with more profiles than this come from a profiler that is always on.
constexpr std::size_t kProfilesOfTwoRuns = 2;

/// By frame id: whether it is in the tree, and its name holds a match.
std::vector<bool> framesMatching(const query::Frames& frames, const query::CallTree& tree,
                                 const RE2& pattern) {
    std::vector<bool> seen(frames.size());
    std::vector<bool> matching(frames.size());
    for (const auto frame : tree.frame)
        if (const auto name = frames.name(frame); !seen[raw(frame)]) {
            seen[raw(frame)] = true;
            matching[raw(frame)] = RE2::PartialMatch({name.data(), name.size()}, pattern);
        }
    return matching;
}

/// Go's, JMH, Google Benchmark, Criterion and pytest-benchmark all repeat until a time is up.
bool runsUnderABenchmarkHarness(const query::Frames& frames, const query::CallTree& tree) {
    static const RE2 kHarness(R"(^testing\.\(\*B\)\.|_jmhStub|^benchmark::|^criterion::)"
                              R"(|pytest_benchmark)",
                              RE2::Latin1);
    return std::ranges::count(framesMatching(frames, tree, kHarness), true) > 0;
}

} // namespace

Recordings describeRecordings(const query::Dataset& data, const Sides& sides,
                              const ComparableSides& read, const query::CallTree& tree) {
    const auto& [base, next] = read.sides;
    const bool byFile = std::ranges::count(sides.next.where, "source", &query::Matcher::key) > 0;
    return {.seconds = {base.seconds, next.seconds},
            .scaling = sides.scaling,
            .areStretches =
                sides.base.hasTimeRange() || sides.next.hasTimeRange() ||
                (!byFile && base.weights.size() + next.weights.size() > kProfilesOfTwoRuns),
            .areBenchmarks = runsUnderABenchmarkHarness(data.frames(), tree),
            .sameUnit = read.sameUnit,
            .isTime = read.type.nsPerUnit > 0 || read.type.isCpu ||
                      query::countsSamples(read.type.type) || read.type.type.name == "cycles",
            .nsPerUnit = read.type.nsPerUnit};
}

std::vector<bool> pageFaultHandlers(const query::Frames& frames, const query::CallTree& tree) {
    static const RE2 kEntries(
        R"(^(((asm_)?exc_|async_|do_)?page_fault|el[01]_(da|ia|abort)|handle_mm_fault)(_\[k\])?$)",
        RE2::Latin1);
    return framesMatching(frames, tree, kEntries);
}

PerSide<double> removeIdleTime(const query::Frames& frames, const query::CallTree& tree,
                               const Ownership& ownership,
                               PerSide<std::vector<StackSample>>& samples) {
    static const RE2 kWaits(R"((?i)idle|\(program\)|park|sleep|wait|poll|select|accept)",
                            RE2::Latin1);
    const auto waits = framesMatching(frames, tree, kWaits);
    PerSide<double> removed{};
    for (const auto side : kBothSides)
        std::erase_if(samples[side], [&](const StackSample& sample) {
            const bool isIdle =
                ownership.ownerOf(sample.node) == 0 && waits[raw(tree.frame[sample.node])];
            removed[side] += isIdle ? static_cast<double>(sample.cost.value) : 0;
            return isIdle;
        });
    return removed;
}

} // namespace spanfire::analysis
