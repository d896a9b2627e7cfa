#include "model/query/logs/logs.h"

#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/query/selection/filter.h"
#include "model/query/selection/picking.h"
#include "model/query/selection/time_windows.h"

#include <algorithm>
#include <array>

namespace spanfire::query {
namespace {

/// Each level spans four severity numbers.
constexpr std::array<std::string_view, 6> kLevels{"TRACE", "DEBUG", "INFO",
                                                  "WARN",  "ERROR", "FATAL"};

bool mentions(const data::Dictionary& dictionary, const data::LogRecord& log,
              const std::string& lowerText) {
    const auto holds = [&](std::string_view text) {
        return lowerCase(text).find(lowerText) != std::string::npos;
    };
    return holds(data::valueText(dictionary, log.body)) || holds(dictionary[log.eventName]) ||
           std::ranges::any_of(dictionary[log.attributes], [&](const data::Attribute& each) {
               return holds(data::valueText(dictionary, each.value));
           });
}

/// The part of a selection that picks spans, applied to log records.
class LogPicker {
public:
    LogPicker(const Dataset& data, const Selection& selection, const std::vector<SpanIndex>& picked)
        : selection_(selection), isPicked_(data.spans().size()) {
        if (selection.byTime)
            windows_.emplace(data, picked);
        for (const auto span : selection.own ? picked : withDescendants(data.spans(), picked))
            isPicked_[raw(span)] = true;
    }

    bool picks(const data::LogRecord& log, SpanIndex span) {
        if (span != kNoSpan ? isPicked_[raw(span)] : picksIds(selection_, {log.span, log.trace}))
            return true;
        return windows_ && windows_->enterResource(log.resource) &&
               windows_->overlaps({log.bestTimeNs(), log.bestTimeNs()}, {});
    }

private:
    const Selection& selection_;
    std::vector<bool> isPicked_;
    std::optional<TimeWindows> windows_;
};

} // namespace

Result<std::vector<std::uint32_t>> selectLogs(const Dataset& data, const Selection& selection,
                                              const LogSearch& search, std::stop_token stop) {
    auto filter = Filter::compile(data, selection.where);
    SPANFIRE_TRY(filter);
    std::optional<LogPicker> picker;
    if (selection.picksSpans()) {
        const auto picked = pickSpans(data, selection);
        SPANFIRE_TRY(picked);
        picker.emplace(data, selection, *picked);
    }
    const auto& logs = data.snapshot().logs;
    const auto& dictionary = data.dictionary();
    const auto lowerText = lowerCase(search.text);
    std::vector<std::uint32_t> found;
    for (std::uint32_t at = 0; at < logs.size(); ++at) {
        if (at % 4096 == 0 && stop.stop_requested())
            return cancelled();
        const auto& log = logs[at];
        const auto span =
            log.span == SpanId{}
                ? kNoSpan
                : data.spans().findFrom(log.span, log.trace, log.resource, log.bestTimeNs());
        if ((selection.hasBand() || selection.timeRange().contains(log.bestTimeNs())) &&
            (!picker || picker->picks(log, span)) &&
            (search.minSeverity == 0 || severityOf(dictionary, log) >= search.minSeverity) &&
            filter->accepts(
                {{&logs.sources[at], 1}, log.attributes, log.scope, log.resource, span}) &&
            (lowerText.empty() || mentions(dictionary, log, lowerText)))
            found.push_back(at);
    }
    // Records of one service and one instant stay in the order in which they were written.
    std::ranges::stable_sort(found, [&](auto a, auto b) {
        if (logs[a].bestTimeNs() != logs[b].bestTimeNs())
            return logs[a].bestTimeNs() < logs[b].bestTimeNs();
        return data::serviceName(dictionary, logs[a].resource) <
               data::serviceName(dictionary, logs[b].resource);
    });
    return found;
}

std::string_view severityName(const data::Dictionary& dictionary, const data::LogRecord& log) {
    const bool isNumbered = log.severity >= 1 && log.severity <= 4 * kLevels.size();
    return log.severityText == data::StringId{} && isNumbered ? kLevels[(log.severity - 1) / 4]
                                                              : dictionary[log.severityText];
}

std::uint8_t severityOf(const data::Dictionary& dictionary, const data::LogRecord& log) {
    if (log.severity != 0 || log.severityText == data::StringId{})
        return log.severity;
    return parseSeverity(dictionary[log.severityText]).value_or(0);
}

Result<std::uint8_t> parseSeverity(std::string_view name) {
    for (std::size_t level = 0; level < kLevels.size(); ++level)
        if (lowerCase(name).starts_with(lowerCase(kLevels[level]))) // "Warning" too.
            return static_cast<std::uint8_t>(1 + 4 * level);
    return fail(Errc::Usage, "'{}' is not trace, debug, info, warn, error or fatal", name);
}

std::string logBody(const data::Dictionary& dictionary, const data::LogRecord& log) {
    return log.body.kind == data::ValueKind::Empty ? std::string(dictionary[log.eventName])
                                                   : data::valueText(dictionary, log.body);
}

} // namespace spanfire::query
