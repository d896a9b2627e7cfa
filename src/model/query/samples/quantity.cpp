#include "model/query/samples/quantity.h"

#include "model/base/text.h"
#include "model/base/units.h"

#include <algorithm>

namespace spanfire::query {
namespace {

std::pair<std::string, std::int64_t> inBaseUnit(std::string_view unit) {
    // As in pprof, a kilobyte is 1,024 bytes.
    constexpr std::pair<std::string_view, int> kByteShifts[] = {
        {"b", 0},     {"by", 0},     {"byte", 0},      {"kb", 10},       {"kib", 10},
        {"kiby", 10}, {"kbyte", 10}, {"kilobyte", 10}, {"kibibyte", 10}, {"mb", 20},
        {"mib", 20},  {"miby", 20},  {"mbyte", 20},    {"megabyte", 20}, {"mebibyte", 20},
        {"gb", 30},   {"gib", 30},   {"giby", 30},     {"gigabyte", 30}, {"gibibyte", 30}};
    const auto lower = lowerCase(unit);
    if (const auto nanoseconds = nanosecondsPer(lower))
        return {"nanoseconds", *nanoseconds};
    const auto singular = lower.substr(0, lower.size() - (lower.ends_with("bytes") ? 1 : 0));
    for (const auto& [name, shift] : kByteShifts)
        if (singular == name)
            return {"bytes", std::int64_t{1} << shift};
    return {lower.empty() || lower == "1" || lower == "counts" ? "count" : lower, 1};
}

} // namespace

Quantity quantityOf(std::string_view name, std::string_view unit) {
    // Only names that always mean the same. "samples" may be taken by any clock, and perf can
    // record cpu-clock and task-clock of the same work side by side.
    constexpr std::pair<std::string_view, std::string_view> kSynonyms[] = {
        {"cpu_time", "cpu"},
        {"cputime", "cpu"},
        {"process_cpu", "cpu"},
        {"wall_time", "wall"},
        {"walltime", "wall"},
        {"wall_clock", "wall"},
        {"offcpu", "off_cpu"},
        {"alloc_size", "alloc_space"},
        {"alloc_bytes", "alloc_space"},
        {"inuse_bytes", "inuse_space"},
        {"goroutines", "goroutine"}};
    Quantity quantity{lowerCase(name), inBaseUnit(unit).first};
    std::ranges::replace(quantity.name, '-', '_');
    for (const auto& [synonym, usual] : kSynonyms)
        if (quantity.name == synonym)
            quantity.name = usual;
    return quantity;
}

std::int64_t baseUnitsPer(std::string_view unit) {
    return inBaseUnit(unit).second;
}

} // namespace spanfire::query
