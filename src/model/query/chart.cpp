#include "model/query/chart.h"

#include "model/base/units.h"

namespace spanfire::query {

std::string formatChartValue(const Chart& chart, double value) {
    // In a metric's unit, braces only say what is counted: "{request}".
    const bool isCount = chart.unit.starts_with('{') && chart.unit.ends_with('}');
    return formatValue(value, isCount ? "" : chart.unit) +
           (chart.shows == Chart::Shows::Rate && value != 0 ? "/s" : "");
}

} // namespace spanfire::query
