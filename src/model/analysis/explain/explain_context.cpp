#include "model/analysis/explain/explain_context.h"

#include <cmath>
#include <numeric>

namespace spanfire::analysis {

Result<std::optional<Diff>> diffIfPossible(const ExplainContext& context, const Sides& sides,
                                           DiffOptions options) {
    options.traits = false;
    auto result = diff(context.data, sides, options, context.stop);
    if (result)
        return std::move(*result);
    if (result.error().code == Errc::Cancelled)
        return cancelled();
    return std::nullopt;
}

std::string nameInText(const ServiceScope& scope) {
    return scope.service.name.empty() ? "the service" : scope.service.name;
}

std::string clockTime(std::int64_t timeNs) {
    return formatTime(timeNs).substr(11, 8) + " UTC";
}

std::string whereTimeWent(const OperationChange& operation) {
    if (!operation.isCall)
        return "in " + operation.name;
    return "waiting for " + operation.name +
           (operation.callee.empty() ? "" : " (" + operation.callee + ")");
}

const OperationChange* slowestOperation(const Diff& diff, bool callsOnly) {
    const OperationChange* slowest = nullptr;
    for (const auto& each : diff.operations)
        if (each.selfTimeNs.increased() && (each.isCall || !callsOnly) &&
            (!slowest || each.selfTimeNs.change > slowest->selfTimeNs.change))
            slowest = &each;
    return slowest;
}

void blame(Finding& finding, const Cause& cause) {
    finding.function = cause.function;
    finding.functionLabel = cause.label;
    finding.path = cause.path;
    if (!cause.operation.empty())
        finding.operation = cause.operation;
}

std::optional<Episode> highestStretch(std::span<const double> values) {
    const double sum = std::reduce(values.begin(), values.end());
    const auto count = static_cast<double>(values.size());
    Episode best{.threshold = sum / count};
    // Each round takes the run with the largest excess over the threshold, then centres that anew.
    for (int round = 0; round < 4; ++round) {
        double bestExcess = 0;
        double excess = 0;
        for (std::size_t first = 0, at = 0; at < values.size(); ++at) {
            excess += values[at] - best.threshold;
            if (excess <= 0) {
                excess = 0;
                first = at + 1;
            } else if (excess > bestExcess) {
                bestExcess = excess;
                best = {first, at + 1, best.threshold};
            }
        }
        const auto length = static_cast<double>(best.end - best.first);
        if (bestExcess == 0 || length == count)
            return std::nullopt;
        const double inside = bestExcess + length * best.threshold;
        best.threshold = (inside / length + (sum - inside) / (count - length)) / 2;
    }
    return best;
}

double logLevelForStretch(double alpha, std::size_t length) {
    return std::log(2 * alpha) - 2 * std::log(static_cast<double>(length));
}

} // namespace spanfire::analysis
