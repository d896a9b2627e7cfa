#include "model/analysis/compare/sample_weights.h"

#include "model/base/units.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spanfire::analysis {
namespace {

/// The usual settings of profilers, for files that give no other sign.
constexpr double kAssumedPeriodNs = 1e7;
constexpr double kAssumedPeriodBytes = 512 * 1024;
/// No profiler samples less often, so a larger common step of times is only round numbers.
constexpr double kLongestPeriodNs = 1e8;

/// One profile's selected rows.
struct RowValues {
    std::vector<std::int64_t> values; ///< Their magnitudes.
    absl::flat_hash_set<query::Node> stacks;
};

/// Counts that people round by hand share a step too, but a small one, in few values.
double commonStep(const std::vector<std::int64_t>& values) {
    constexpr std::int64_t kSurePeriod = 10'000;
    constexpr std::int64_t kLeastPeriod = 1000;
    constexpr std::size_t kManyValues = 8;
    constexpr double kLeastSamples = 20;
    std::int64_t step = 0;
    double sum = 0;
    for (const auto value : values) {
        step = std::gcd(step, value);
        sum += static_cast<double>(value);
    }
    const bool isPeriod =
        step >= kSurePeriod || (step >= kLeastPeriod && values.size() >= kManyValues);
    return isPeriod && sum >= kLeastSamples * static_cast<double>(step) ? static_cast<double>(step)
                                                                        : 0;
}

/// The value of one sample as the values themselves show it; zero if they look like counts.
double inferredWeight(RowValues rows) {
    constexpr double kLeastRowWeight = 50;
    constexpr double kLeastVaryingPeriod = 100'000;
    constexpr std::size_t kManyRows = 20;
    if (const double step = commonStep(rows.values); step > 0)
        return step;
    // Many rows of a real profile hold one sample each.
    const auto quartile = rows.values.begin() + std::ssize(rows.values) / 4;
    std::ranges::nth_element(rows.values, quartile);
    const auto small = static_cast<double>(*quartile);
    // Austin writes a row for each sample, with its microseconds; perf's periods vary.
    const bool rowPerSample = rows.values.size() >= 2 * rows.stacks.size();
    const double least = rowPerSample ? kLeastRowWeight : kLeastVaryingPeriod;
    return rows.values.size() >= kManyRows && small >= least ? small : 0;
}

/// Nothing if the profile's header does not tell.
std::optional<double> statedWeight(const query::Dataset& data, const query::TypeEntry& type,
                                   std::uint32_t profile) {
    const auto& header = data.profile(profile);
    // A heap profile's object counts are scaled up, and are not counts of samples.
    if (type.type.unit == "bytes") {
        const bool stated =
            header.period > 0 && data.dictionary()[header.periodType.unit] == "bytes";
        return stated ? static_cast<double>(header.period) : kAssumedPeriodBytes;
    }
    const double periodNs = periodNsOf(data, profile);
    const auto unitNs = nanosecondsPer(type.type.unit);
    const bool isCounted = data.types().facts(profile).countColumn.has_value();
    // CPU time that a profiler adds up in one row, as Node's does for other threads, is no sample.
    if (periodNs > 0 && unitNs && (type.isCpu || !isCounted))
        return std::max(1.0, periodNs / static_cast<double>(*unitNs));
    if (periodNs > 0 && !isCounted && type.nsPerUnit > 0)
        return 1;
    // In folded stacks, "samples" is only the name of the one column.
    const bool countsItself = query::countsSamples(type.type) && header.types.size() == 1;
    return isCounted && (periodNs > 0 || !countsItself) ? std::optional(0.0) : std::nullopt;
}

double unstatedWeight(const query::TypeEntry& type, RowValues rows) {
    const double inferred = inferredWeight(std::move(rows));
    if (const auto scale = nanosecondsPer(type.type.unit)) {
        const auto unitNs = static_cast<double>(*scale);
        if (!type.isCpu)
            return 0;
        return inferred > 0 && inferred * unitNs < kLongestPeriodNs ? inferred
                                                                    : kAssumedPeriodNs / unitNs;
    }
    return type.type.unit == "count" || type.type.unit.empty() ? std::max(inferred, 1.0) : inferred;
}

/// The count beside the one column of times, in a profile that is not sampled by a clock.
std::optional<std::size_t> waitCountColumn(const query::Dataset& data, std::uint32_t profile) {
    const auto& types = data.profile(profile).types;
    if (types.size() != 2 || data.types().facts(profile).countColumn)
        return std::nullopt;
    for (std::size_t column = 0; column < types.size(); ++column)
        if (data.dictionary()[types[column].unit] == "count")
            return column;
    return std::nullopt;
}

} // namespace

double periodNsOf(const query::Dataset& data, std::uint32_t profile) {
    const auto& header = data.profile(profile);
    const auto unitNs = nanosecondsPer(data.dictionary()[header.periodType.unit]).value_or(0);
    return std::max(0.0, static_cast<double>(header.period) * static_cast<double>(unitNs));
}

SampleWeights sampleWeights(const query::Dataset& data, const query::SampleSet& samples) {
    SampleWeights weights;
    std::map<std::uint32_t, RowValues> unstated;
    for (const auto& group : samples.groups) {
        const auto profile = group.run.profile;
        if (weights.contains(profile))
            continue;
        if (const auto stated = statedWeight(data, *samples.type, profile)) {
            weights[profile] = *stated;
            continue;
        }
        auto& rows = unstated[profile];
        for (const auto& sample : samples.samplesOf(group)) {
            rows.values.push_back(query::samplesCountedBy(sample.cost.value));
            rows.stacks.insert(sample.node);
        }
    }
    for (auto& [profile, rows] : unstated)
        weights[profile] = unstatedWeight(*samples.type, std::move(rows));
    return weights;
}

void countWaits(const query::Dataset& data, query::SampleSet& samples) {
    // Waits differ in length, and those in one queue are not independent.
    constexpr std::int64_t kWaitsPerSample = 4;
    if (!samples.type || samples.type->isCpu || !nanosecondsPer(samples.unit()))
        return;
    // A profiler that records one wait in N multiplies its counts by N.
    std::map<std::uint32_t, std::int64_t> steps;
    for (const auto& group : samples.groups) {
        const auto column = waitCountColumn(data, group.run.profile);
        if (!column)
            continue;
        const auto [step, isNew] = steps.try_emplace(group.run.profile, 0);
        if (isNew)
            for (auto rows = data.rowsOf(group.run.profile); rows.next();)
                step->second = std::gcd(step->second, query::samplesCountedBy(rows.value(*column)));
        auto rows = data.rowsOf(group.run);
        for (auto& sample : std::span(samples.samples).subspan(group.first, group.count))
            sample.cost.samples = std::max<std::int64_t>(
                1, query::samplesCountedBy(rows.seek(sample.row).value(*column)) /
                       std::max<std::int64_t>(1, step->second) / kWaitsPerSample);
    }
}

} // namespace spanfire::analysis
