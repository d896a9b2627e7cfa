#include "views/time_strip/strip_ticks.h"

#include "model/base/units.h"
#include "views/widgets/elapsed_time.h"
#include "views/widgets/labels.h"

#include <QDateTime>
#include <QRegularExpression>

#include <cmath>

namespace spanfire::views {
namespace {

constexpr std::int64_t kMillisecondNs = 1'000'000;
constexpr std::int64_t kMinuteNs = 60 * kSecondNs;
constexpr std::int64_t kDayNs = 1440 * kMinuteNs;

/// The least of 1, 2 or 5 times a power of ten that is not below this.
double roundUp(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5})
        if (factor * power >= least)
            return factor * power;
    return 10 * power;
}

std::int64_t clockStepNs(double leastNs) {
    if (leastNs <= 10 * kSecondNs)
        return std::llround(roundUp(std::max(leastNs, double{kMillisecondNs})));
    for (const std::int64_t seconds :
         {15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200})
        if (static_cast<double>(seconds * kSecondNs) >= leastNs)
            return seconds * kSecondNs;
    return std::llround(std::ceil(leastNs / kDayNs)) * kDayNs;
}

/// "20 ms", not "20.0 ms".
QString withoutTrailingZeros(const std::string& figure) {
    static const QRegularExpression zeros(R"(\.0+(?!\d)|(?<=\.\d)0+(?!\d))");
    return qs(figure).remove(zeros);
}

std::vector<StripTick> elapsedTicks(const TimeRange& view, int most, std::int64_t originNs) {
    const std::int64_t stepNs = std::llround(
        roundUp(std::max(static_cast<double>(view.lengthNs()) / std::max(most, 2), 1.0)));
    const auto firstNs = view.firstNs - originNs;
    std::vector<StripTick> ticks;
    for (auto offsetNs = (stepNs - firstNs % stepNs) % stepNs; offsetNs <= view.lengthNs();
         offsetNs += stepNs)
        ticks.push_back({static_cast<double>(offsetNs), elapsedText(firstNs + offsetNs, stepNs)});
    return ticks;
}

} // namespace

std::vector<StripTick> clockTicks(const TimeRange& view, int most, std::int64_t originNs) {
    if (!isDate(view.lastNs))
        return elapsedTicks(view, most, originNs);
    const auto stepNs = clockStepNs(static_cast<double>(view.lengthNs()) / std::max(most, 2));
    const auto localTime = [](std::int64_t timeNs) {
        return QDateTime::fromMSecsSinceEpoch(timeNs / kMillisecondNs);
    };
    const char* format = stepNs < kSecondNs         ? "HH:mm:ss.zzz"
                         : stepNs < kMinuteNs       ? "HH:mm:ss"
                         : view.lengthNs() < kDayNs ? "HH:mm"
                         : stepNs < kDayNs          ? "d MMM HH:mm"
                                                    : "yyyy-MM-dd";
    const auto zoneNs = localTime(view.firstNs).offsetFromUtc() * kSecondNs;
    std::vector<StripTick> ticks;
    for (auto offsetNs = (stepNs - (view.firstNs % stepNs + zoneNs) % stepNs) % stepNs;
         offsetNs <= view.lengthNs() && std::ssize(ticks) <= most + 1; offsetNs += stepNs)
        ticks.push_back(
            {static_cast<double>(offsetNs), localTime(view.firstNs + offsetNs).toString(format)});
    return ticks;
}

std::vector<StripTick> durationTicks(double shortestNs, double longestNs) {
    const double leastRatio = std::pow(longestNs / shortestNs, 0.3);
    std::vector<StripTick> ticks;
    for (double tickNs = roundUp(shortestNs); tickNs <= longestNs;) {
        ticks.push_back({tickNs, withoutTrailingZeros(formatDuration(tickNs))});
        tickNs = roundUp(tickNs * leastRatio);
    }
    if (ticks.empty()) {
        const double middleNs = std::sqrt(shortestNs * longestNs);
        ticks.push_back({middleNs, qs(formatDuration(middleNs))});
    }
    return ticks;
}

std::vector<StripTick> valueTicks(const query::Chart& chart, double lowest, double highest) {
    constexpr int kMostTicks = 3;
    // Sizes are round in their own unit, which is a power of 1024.
    const double least = (highest - lowest) / kMostTicks;
    const bool isSize = formatValue(1, chart.unit) == formatBytes(1) && least >= 1;
    const double scale = isSize ? std::pow(1024, std::floor(std::log2(least) / 10)) : 1;
    const double units = roundUp(least / scale);
    // Steps of 500 or 1,000 would lead to "0.977 GiB".
    const double step =
        (isSize && units >= 500 ? std::min(std::exp2(std::ceil(std::log2(units))), 1024.0)
                                : units) *
        scale;
    std::vector<StripTick> ticks;
    for (int at = 0; at <= kMostTicks; ++at)
        if (const double value = (std::ceil(lowest / step) + at) * step; value <= highest)
            ticks.push_back({value, withoutTrailingZeros(query::formatChartValue(chart, value))});
    return ticks;
}

} // namespace spanfire::views
