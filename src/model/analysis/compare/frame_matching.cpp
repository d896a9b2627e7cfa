#include "model/analysis/compare/frame_matching.h"

#include "model/base/text.h"

#include <absl/container/flat_hash_map.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

namespace spanfire::analysis {
namespace {

using query::FrameId;

/// Each alternative keeps its first group, if it has one, and drops the rest of what it matches.
constexpr const char* kUnstableParts =
    R"((?::\d+)+(\)|$| - ))"                               // A line and a column.
    R"(|:L#\d+:C#\d+)"                                     // The same, by Pyroscope for Node.js.
    R"(|[/.+@]?0x[0-9a-fA-F]+)"                            // An address or an offset.
    R"(|(\$\$Lambda)[$./\d]*?(?:[/.]0x[0-9a-f]+|[/.]\d+))" // Classes that the JVM makes up.
    R"(|(CGLIB\$\$)[0-9a-f]+)"
    R"(|(\$|\$_|\$Proxy|Accessor|\.func|\.gowrap|\.deferwrap|\)#|>[bd]__|DisplayClass)\d[\d_]*)";

/// Functions that only a number tells apart. One file or function may hold many.
bool isNumberedFunction(const query::Frame& frame) {
    static const RE2 kNumbered(R"(anonymous|<\w+>|[lL]ambda\$\w+\$\d|\{lambda|\$_?\d+[.:])"
                               R"(|\.(func|gowrap|deferwrap)\d|>[bd]__\d|^block )",
                               RE2::Latin1);
    const bool isMadeUp = frame.name.find("$$Lambda") != std::string_view::npos;
    return !frame.symbolized ||
           (!isMadeUp && RE2::PartialMatch({frame.name.data(), frame.name.size()}, kNumbered));
}

struct Namesake {
    FrameId frame{};
    PerSide<double> share{}; ///< Of the side's cost in all the namesakes.
};

/// Whether a side's functions nearly all go by the same names on the other side.
bool keptTheirNumbers(const std::vector<Namesake>& namesakes) {
    constexpr double kNearlyAll = 0.9;
    return std::ranges::any_of(kBothSides, [&](std::size_t side) {
        double all = 0;
        double shared = 0;
        for (const auto& each : namesakes) {
            all += each.share[side];
            shared += each.share[1 - side] > 0 ? each.share[side] : 0;
        }
        return shared >= kNearlyAll * all;
    });
}

/// An edit shifts numbers but keeps their order. Equally many could also be chance, so the costs
/// must be roughly alike too. Returns false, with nothing matched, if that does not hold.
bool matchInOrder(const std::vector<Namesake>& namesakes, std::vector<FrameId>& matches) {
    constexpr double kMostShareMoved = 0.25;
    PerSide<std::vector<Namesake>> present;
    for (const auto side : kBothSides)
        std::ranges::copy_if(namesakes, std::back_inserter(present[side]),
                             [&](const Namesake& each) { return each.share[side] > 0; });
    const auto& [base, next] = present;
    if (base.size() != next.size())
        return false;
    double moved = 0;
    for (std::size_t at = 0; at < base.size(); ++at)
        moved += std::abs(base[at].share[kBase] - next[at].share[kNext]) / 2;
    if (moved > kMostShareMoved)
        return false;
    for (std::size_t at = 0; at < base.size(); ++at)
        matches[raw(base[at].frame)] = next[at].frame;
    return true;
}

void matchNamesakes(const query::Frames& frames, std::vector<Namesake> namesakes,
                    PerSide<std::vector<FrameId>>& matches) {
    for (const auto side : kBothSides) {
        double all = 0;
        for (const auto& each : namesakes)
            all += each.share[side];
        for (auto& each : namesakes)
            each.share[side] /= std::max(all, 1.0);
    }
    // Names that differ only in a number sort as the numbers do, the shorter first.
    std::ranges::sort(namesakes, {}, [&](const Namesake& each) {
        return std::pair(frames.name(each.frame).size(), frames.name(each.frame));
    });
    const auto& first = frames[namesakes[0].frame];
    if (isNumberedFunction(first) &&
        (keptTheirNumbers(namesakes) ||
         (first.symbolized && matchInOrder(namesakes, matches[kBase]))))
        return;
    const auto heaviest = std::ranges::max(namesakes, {}, [](const Namesake& each) {
        return std::pair(each.share[kNext], each.share[kBase]);
    });
    for (const auto& each : namesakes)
        matches[kBase][raw(each.frame)] = matches[kNext][raw(each.frame)] = heaviest.frame;
}

} // namespace

std::string stableName(std::string_view name) {
    static const RE2 kUnstable(kUnstableParts, RE2::Latin1);
    std::string stable(name);
    RE2::GlobalReplace(&stable, kUnstable, R"(\1\2\3\4)");
    return stable;
}

PerSide<std::vector<FrameId>> matchFrames(const query::Frames& frames,
                                          const PerSide<const query::CallTree*>& sides) {
    std::vector<PerSide<double>> costs(frames.size());
    for (const auto side : kBothSides)
        for (query::Node node = 1; node < sides[side]->size(); ++node)
            costs[raw(sides[side]->frame[node])][side] +=
                std::abs(static_cast<double>(sides[side]->total[node].value));

    PerSide<std::vector<FrameId>> matches;
    absl::flat_hash_map<std::pair<std::string, std::string_view>, std::vector<Namesake>> byName;
    for (std::uint32_t at = 0; at < frames.size(); ++at) {
        const auto& frame = frames[matches[kBase].emplace_back(FrameId{at})];
        if (costs[at] == PerSide<double>{} ||
            frame.name.find_first_of(":$#+@.") == std::string_view::npos)
            continue;
        if (auto stable = stableName(frame.label); stable != frame.label)
            byName[{std::move(stable), baseName(frame.file)}].push_back({FrameId{at}, costs[at]});
    }
    matches[kNext] = matches[kBase];
    for (auto& [name, namesakes] : byName)
        if (namesakes.size() > 1)
            matchNamesakes(frames, std::move(namesakes), matches);
    return matches;
}

} // namespace spanfire::analysis
