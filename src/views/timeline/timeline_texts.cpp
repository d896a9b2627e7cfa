#include "views/timeline/timeline_canvas.h"

#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/query/logs/logs.h"
#include "model/query/records.h"
#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr double kMarkReach = 5;

std::string lengthText(std::int64_t durationNs) {
    return formatDuration(static_cast<double>(durationNs));
}

QString criticalTimeText(const query::TraceRow& row) {
    const auto criticalNs = query::criticalNs(row);
    return criticalNs > 0 ? qs(lengthText(criticalNs)) + " on the critical path (underlined)" : "";
}

} // namespace

QString TimelineCanvas::nameOf(Row at) const {
    const auto& row = waterfall_->rows[at];
    if (row.isPlaceholder())
        return "missing parent " + qs(toHex(row.id));
    const auto name =
        oneLine(qs(data_->dictionary()[data_->spans()[waterfall_->spanOf(row)].name]));
    return row.isRun() ? name + " ×" + qs(formatCount(std::ssize(row.members))) : name;
}

std::string_view TimelineCanvas::serviceOf(Row row) const {
    const auto span = waterfall_->spanOf(waterfall_->rows[row]);
    return span == query::kNoSpan
               ? std::string_view()
               : data::serviceName(data_->dictionary(), data_->spans()[span].resource);
}

const std::string* TimelineCanvas::silentPeerOf(Row row) const {
    if (!silent_)
        return nullptr;
    const auto found = silent_->find(waterfall_->rows[row].id);
    return found == silent_->end() ? nullptr : found->second.get();
}

QString TimelineCanvas::describe(Row at) const {
    const auto& row = waterfall_->rows[at];
    if (row.isPlaceholder())
        return "The spans below name this parent, but it has not arrived.";
    if (row.isRun())
        return describeRun(at);
    QStringList lines{qs(serviceOf(at)),
                      qs(fmt::format("{}, starting at {}", lengthText(row.time.lengthNs()),
                                     lengthText(row.time.firstNs - waterfall_->time.firstNs))),
                      criticalTimeText(row)};
    if (const auto& type = waterfall_->type) {
        lines.append(qs(type->name) + ": " + costText(row.withDescendants, type->unit));
        if (row.own != row.withDescendants)
            lines.append("without the spans below it: " + costText(row.own, type->unit));
    }
    if (row.failed)
        lines.append(
            ("Error " + qs(data_->dictionary()[data_->spans()[row.span].statusMessage])).trimmed());
    if (const auto* peer = silentPeerOf(at))
        lines.append("Calls " + qs(*peer) + ", which sends no telemetry");
    lines.removeAll({});
    return lines.join('\n');
}

QString TimelineCanvas::describeRun(Row at) const {
    const auto& run = waterfall_->rows[at];
    double sumNs = 0;
    std::int64_t longestNs = 0;
    for (const auto member : run.members) {
        sumNs += static_cast<double>(waterfall_->rows[member].time.lengthNs());
        longestNs = std::max(longestNs, waterfall_->rows[member].time.lengthNs());
    }
    QStringList lines{
        qs(serviceOf(at)),
        qs(fmt::format("{} from the first start to the last end", lengthText(run.time.lengthNs()))),
        qs(fmt::format("{} each on average, and the longest {}",
                       formatDuration(sumNs / static_cast<double>(run.members.size())),
                       lengthText(longestNs))),
        criticalTimeText(run),
        run.failedMembers.empty() ? "" : qs(formatCount(std::ssize(run.failedMembers))) + " failed",
        isCollapsed(at) ? "Click to list them" : "Click to fold them"};
    lines.removeAll({});
    return lines.join('\n');
}

QString TimelineCanvas::marksNear(Row at, double x) const {
    constexpr qsizetype kMostMarks = 4;
    const auto& row = waterfall_->rows[at];
    const auto& dictionary = data_->dictionary();
    QStringList lines;
    const auto isNear = [&](std::int64_t timeNs) {
        return lines.size() < kMostMarks && std::abs(xOfTime(timeNs) - x) <= kMarkReach;
    };
    for (const auto index : row.logs)
        if (const auto& log = query::logAt(*data_, index); isNear(log.bestTimeNs()))
            lines.append(oneLine(qs(fmt::format("Log {}: {}", query::severityName(dictionary, log),
                                                query::logBody(dictionary, log)))));
    if (row.span != query::kNoSpan)
        for (const auto& event : data_->spans()[row.span].events)
            if (isNear(event.timeNs))
                lines.append("Event: " + oneLine(qs(dictionary[event.name])));
    return lines.join('\n');
}

QString TimelineCanvas::headTooltip(QPointF at) const {
    if (const auto row = criticalRowAt(at))
        return plainTooltip(describe(*row), "Waiting for " + nameOf(*row));
    if (at.y() >= rulerHeight())
        return plainTooltip(
            "What the trace was waiting for at each moment, judged by when its spans "
            "end. To shorten the trace, start here.",
            "Critical path");
    return plainTooltip("In a bar, ticks are samples, diamonds are events and dots are log records."
                        "\nThe critical path is underlined. Hatched calls go to a service that "
                        "sends no telemetry.");
}

QString TimelineCanvas::tooltipAt(QPointF at) const {
    auto row = rowAt(at);
    if (!row)
        return waterfall_ && at.y() < headHeight() ? headTooltip(at) : QString();
    row = memberAt(*row, at.x()).value_or(*row);
    const auto marks = marksNear(*row, at.x());
    return plainTooltip(marks.isEmpty() ? describe(*row) : marks, nameOf(*row));
}

QString TimelineCanvas::matchSummary() const {
    const auto count = std::ssize(matches_);
    if (count == 0)
        return {};
    if (selected_ && std::ranges::binary_search(matches_, *selected_))
        return QString("match %1 of %2")
            .arg(std::ranges::lower_bound(matches_, *selected_) - matches_.begin() + 1)
            .arg(count);
    return qs(countOf(count, "span")) + (count == 1 ? " matches" : " match");
}

} // namespace spanfire::views
