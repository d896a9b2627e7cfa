#pragma once

#include "model/analysis/explain/measure/latency_parts.h"
#include "model/query/samples/samples.h"

#include <span>
#include <vector>

namespace spanfire::analysis::diagnosis {

/// What a sample type tells about a service.
enum class CostKind { Cpu, Wall, Blocked, Allocated, Heap, Other };

/// Some samples of one process and one stretch of time.
struct CostSlice {
    std::span<const query::Sample> samples;
    TimeRange time; ///< For linked samples, their request's start. Zero if it is unknown.
    data::ResourceId resource{};
    Index request = kNone;
    int sign = 1; ///< A cumulative reading is added in its own time, and subtracted in the next.

    std::int64_t middleNs() const { return time.firstNs + time.lengthNs() / 2; }
    double total() const;
};

struct ServiceCosts {
    std::vector<CostSlice> slices;  ///< In order of their middles.
    std::vector<CostSlice> windows; ///< When each process was profiled; these hold no samples.

    bool hasLinked() const {
        return std::ranges::any_of(slices,
                                   [](const CostSlice& slice) { return slice.request != kNone; });
    }
};

/// One sample type, by service. Each sample is charged to the innermost function of the program's
/// own code, since that is where a developer can change something.
struct ProfileCosts {
    const query::TypeEntry* type = nullptr;
    CostKind measures = CostKind::Other;
    bool isSnapshot = false;
    double quantum = 1; ///< The value of one sample, which gives the noise of a sum.
    query::SampleSet set;
    std::vector<query::Node> ownNode; ///< By node; 0 if no frame of its stack is the program's.
    std::vector<bool> inGc;           ///< By node.
    std::vector<ServiceCosts> byService;
};

/// One scan for each type that says something of its own.
Result<std::vector<ProfileCosts>> readCosts(const Scope& scope, const LatencyParts& latency);

/// What something cost after a split, against what the base predicts.
struct Gain {
    double expected = 0;
    double observed = 0;
    double linked = 0;   ///< The part of `observed` that is linked to requests.
    double variance = 0; ///< Of `added`, from sampling alone.

    double added() const { return observed - expected; }
    /// `added` in standard errors.
    double score() const;
    Gain& operator+=(const Gain& more);
};

struct FunctionGain {
    query::FrameId frame{};
    query::Node node = 0; ///< Its call that gained most.
    Gain gain;
};

struct CostGains {
    const ProfileCosts* costs = nullptr;
    bool comparable = false; ///< Both sides were profiled. If only the second was, all is a gain.
    double requests = 0;     ///< After the split, while profiled.
    double seconds = 0;      ///< Likewise.
    Gain total;
    Gain gc;
    /// By how much less `total.expected` would be if all unlinked work had followed the lesser of
    /// time and traffic.
    double leeway = 0;
    std::vector<FunctionGain> functions; ///< The largest gain first.

    /// How many times as much this grew as all the rest did. A busy host or more traffic raises
    /// everything alike.
    double growthOverRest(const Gain& gain) const;
};

/// Linked samples are compared route by route, so that a new mix of requests is no gain. Others
/// must outgrow both the time and the traffic. Snapshots are compared by their latest.
CostGains compareCosts(const Scope& scope, const LatencyParts& latency, const ProfileCosts& costs,
                       Index service, const Split& split);

/// Compares the samples that are linked to two groups of one service's requests.
CostGains compareCostsOf(const LatencyParts& latency, const ProfileCosts& costs, Index service,
                         const PerSide<std::vector<Index>>& requests);

/// Whether a function's name says nothing: "(anonymous)", "<lambda>".
bool isAnonymous(std::string_view function);

} // namespace spanfire::analysis::diagnosis
