#include "model/formats/perf_script/script_lines.h"

#include "model/formats/perf_script/script_line.h"

#include <algorithm>
#include <utility>

namespace spanfire::formats::perf_script {
namespace {

constexpr std::string_view kWarningHeading = "Warning:";

/// Where one of perf's messages starts in the line, if one does.
std::size_t messageStart(std::string_view line) {
    if (line.ends_with(kWarningHeading))
        return line.size() - kWarningHeading.size();
    if (line.ends_with("continuing without symbols"))
        return line.rfind("Failed to open ");
    if (line.ends_with("maybe install a debug package?"))
        return line.rfind("no symbols found in ");
    // These follow a heading, or come before any sample, so they have lines of their own.
    const bool isWhole = (line.starts_with("Processed ") && line.ends_with('!')) ||
                         line.starts_with("Check IO/CPU overload") ||
                         line.ends_with(" out of order events recorded.") ||
                         line.starts_with("[ perf record: ") || line.ends_with(". Ignoring.");
    return isWhole ? 0 : line.npos;
}

/// Source code, and the columns that perf prints below a call graph.
bool isAnnotation(std::string_view line) {
    constexpr std::string_view kStarts[] = {"|", " ABI:", " ilen: ", " insn: "};
    return std::ranges::any_of(kStarts, [&](auto start) { return line.starts_with(start); });
}

} // namespace

std::optional<std::string_view> ScriptLines::nextOutsideMessages() {
    while (const auto line = lines_.next()) {
        afterBlank_ |= line->empty() && interrupted_.empty();
        if (line->empty() || (line->starts_with('#') && !parseHeader(*line).timeNs))
            continue;
        if (interrupted_.empty() && isAnnotation(*line))
            continue;
        const auto start = messageStart(*line);
        if (start == line->npos)
            return line;
        interrupted_ += line->substr(0, start);
        if (onMessage_ && line->substr(start) != kWarningHeading)
            onMessage_(line->substr(start));
    }
    return std::nullopt;
}

std::optional<std::string_view> ScriptLines::next() {
    afterBlank_ = !std::exchange(started_, true);
    if (ahead_)
        return std::exchange(ahead_, std::nullopt);
    const auto line = nextOutsideMessages();
    if (interrupted_.empty())
        return line;
    joined_ = std::exchange(interrupted_, {});
    // The message may have come just before the line's end.
    if (!line || line->starts_with('\t') || joined_.ends_with(')'))
        ahead_ = line;
    else
        joined_ += *line;
    return joined_;
}

} // namespace spanfire::formats::perf_script
