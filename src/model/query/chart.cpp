#include "model/query/chart.h"

#include "model/base/units.h"
#include "model/query/samples/quantity.h"

namespace spanfire::query {

std::string formatRate(double perSecond, std::string_view name, std::string_view unit) {
    if (perSecond == 0)
        return "0";
    const auto quantity = quantityOf(name, unit).name;
    const auto holds = [&](std::string_view word) { return quantity.find(word) != quantity.npos; };
    const bool isWait = quantity == "delay" || holds("off_cpu");
    const std::string_view busy = holds("wall") || isWait ? "thread"
                                  : (holds("cpu") && !holds("throttl")) || holds("task_clock")
                                      ? "core"
                                      : "";
    const auto nanoseconds = nanosecondsPer(unit);
    if (!nanoseconds || busy.empty())
        return formatValue(perSecond, unit) + "/s";
    const auto figure = formatValue(perSecond * static_cast<double>(*nanoseconds) / kSecondNs, "");
    return fmt::format("{} {}{}", figure, busy, figure == "1" ? "" : "s");
}

std::string formatChartValue(const Chart& chart, double value) {
    // In a metric's unit, braces only say what is counted: "{request}".
    const bool isCount = chart.unit.starts_with('{') && chart.unit.ends_with('}');
    const auto unit = isCount ? std::string_view() : chart.unit;
    return chart.shows == Chart::Shows::Rate ? formatRate(value, chart.name, unit)
                                             : formatValue(value, unit);
}

} // namespace spanfire::query
