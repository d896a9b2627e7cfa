#include "views/timeline/timeline_canvas.h"

#include "model/base/units.h"
#include "model/layout/timeline_layout.h"
#include "model/query/logs/logs.h"
#include "model/query/records.h"
#include "views/widgets/hatching.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QPainter>

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr double kDimmedOpacity = 0.45;
constexpr double kOffThePath = 0.42; ///< How much paler a bar is where nothing waits for it.

} // namespace

void TimelineCanvas::paintEvent(QPaintEvent*) {
    const auto& colours = theme();
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), colours.surface);
    if (!waterfall_)
        return;
    const auto [first, end] = visibleLines();
    const auto hovered = pointer() ? rowAt(*pointer()) : std::nullopt;
    for (int line = first; line < end; ++line)
        if (shown_[line] == selected_ || shown_[line] == hovered)
            painter.fillRect(lineRect(line) & bodyRect(),
                             shown_[line] == selected_ ? colours.selected : colours.hover);
    QStringList titles{"Duration"};
    if (waterfall_->type)
        titles.append(oneLine(qs(waterfall_->type->name)));
    paintRuler(painter, titles);
    paintCriticalPath(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setClipRect(bodyRect());
    for (int line = first; line < end; ++line) {
        paintName(painter, shown_[line], lineRect(line));
        paintFigures(painter, shown_[line], lineRect(line));
    }
    painter.setClipRect(plotRect().adjusted(-4, 0, 4, 0));
    for (int line = first; line < end; ++line)
        paintBars(painter, shown_[line], lineRect(line));
    painter.setClipping(false);
    paintFocus(painter);
}

void TimelineCanvas::paintCriticalPath(QPainter& painter) const {
    const auto& colours = theme();
    const auto plot = plotRect();
    const QRectF lane(QPointF(plot.left(), rulerHeight()), QPointF(plot.right(), plot.top() - 3));
    paintLeading(painter, {8, lane.top(), lane.left() - 8, lane.height()}, "Critical path",
                 colours.muted);
    painter.save();
    painter.setClipRect(lane);
    painter.setFont(scaledFont(font(), 0.85));
    const auto& path = waterfall_->criticalPath;
    const auto endOf = [](const query::CriticalStretch& stretch) { return stretch.time.lastNs; };
    const auto shown = visibleTime();
    const auto colourOf = [&](std::size_t at) {
        const auto& service = waterfall_->services[at];
        return service.isBetweenServices ? colours.muted : colours.markFor(service.name);
    };
    // One name goes over bars that only slivers of other services part.
    constexpr double kSliver = 5;
    std::vector<std::pair<std::size_t, QRectF>> named;
    for (auto at = std::ranges::lower_bound(path, shown.firstNs, {}, endOf);
         at != path.end() && at->time.firstNs <= shown.lastNs;) {
        const auto bar = barRect(at->time, lane) & lane;
        painter.fillRect(bar, colourOf(at->service));
        if (!named.empty() && named.back().first == at->service &&
            bar.left() - named.back().second.right() <= kSliver)
            named.back().second.setRight(bar.right());
        else if (bar.width() > kSliver)
            named.emplace_back(at->service, bar);
        at = std::ranges::upper_bound(at + 1, path.end(), timeAt(bar.left() + 1), {}, endOf);
    }
    for (const auto& [service, room] : named)
        if (room.width() > 3 * lane.height())
            paintLeading(painter, room.adjusted(3, 0, -2, 0),
                         oneLine(qs(waterfall_->services[service].name)),
                         qGray(colourOf(service).rgb()) > 128 ? Qt::black : Qt::white);
    painter.restore();
}

void TimelineCanvas::paintName(QPainter& painter, Row at, const QRectF& line) const {
    const auto& colours = theme();
    const auto& row = waterfall_->rows[at];
    const double side = fontMetrics().height();
    auto room = nameRect(line, row.depth, deepest_);
    const auto takeSquare = [&] {
        room.setLeft(room.left() + side);
        return QRectF(room.left() - side, line.top(), side - 2, line.height());
    };
    const bool collapsed = isCollapsed(at);
    if (const auto arrow = takeSquare(); row.size > 1)
        paintIcon(painter, collapsed ? Icon::Right : Icon::Down, arrow);
    if (row.isPlaceholder())
        paintIcon(painter, Icon::Warning, takeSquare());
    else if (row.failed || (collapsed && row.failedBelow))
        paintIcon(painter, Icon::Error, takeSquare());

    const auto name = fittedName(nameOf(at), room);
    const auto matches = matchesIn(at);
    if (matches > 0)
        painter.fillRect(
            QRectF(room.left() - 2, room.top() + 2,
                   std::min<double>(room.width(), fontMetrics().horizontalAdvance(name)) + 4,
                   room.height() - 4),
            blend(colours.surface, colours.more, colours.dark ? 0.6 : 0.35));
    room = paintLeading(painter, room, name,
                        row.failed && matches == 0            ? colours.error
                        : isDimmed(at) || row.isPlaceholder() ? colours.muted
                                                              : colours.text);
    QStringList notes;
    if (collapsed && matches > 0)
        notes.append("found: " + qs(formatCount(matches)));
    else if (collapsed && !row.isRun())
        notes.append("+" + qs(formatCount(static_cast<std::int64_t>(
                                              row.isPlaceholder()
                                                  ? row.size
                                                  : data_->spans().subtree(row.span).size()) -
                                          1)));
    if (const auto* peer = silentPeerOf(row.isRun() ? row.members[0] : at))
        notes.append("→ " + qs(*peer));
    else if (row.parent == at || serviceOf(at) != serviceOf(row.parent))
        notes.append(qs(serviceOf(at)));
    paintLeading(painter, room, oneLine(notes.join(" · ")), colours.muted);
}

void TimelineCanvas::paintFigures(QPainter& painter, Row at, const QRectF& line) const {
    const auto& row = waterfall_->rows[at];
    const auto colour = isDimmed(at) ? theme().muted : theme().text;
    if (!row.isPlaceholder())
        paintFigure(painter, line, 0, qs(formatDuration(static_cast<double>(row.time.lengthNs()))),
                    colour);
    if (const auto value = static_cast<double>(row.withDescendants.value); waterfall_->type)
        paintFigure(painter, line, 1,
                    value == 0 ? "–" : qs(formatValue(value, waterfall_->type->unit)),
                    value == 0 ? theme().muted : colour);
}

void TimelineCanvas::paintBars(QPainter& painter, Row at, const QRectF& line) const {
    const auto& row = waterfall_->rows[at];
    const auto lane = line.adjusted(0, 4, 0, -4);
    painter.setOpacity(isDimmed(at) ? kDimmedOpacity : 1);
    if (row.isPlaceholder()) {
        painter.setPen(QPen(theme().muted, 1, Qt::DashLine));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(barRect(row.time, lane).adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
        paintMarks(painter, row, lane);
    } else if (!row.isRun()) {
        paintBar(painter, at, lane);
        paintCriticalParts(painter, at, lane);
        paintMarks(painter, row, lane);
    } else {
        const auto middle = lane.center().y();
        painter.fillRect(barRect(row.time, {0, middle - 0.5, 0, 1}), theme().muted);
        if (isCollapsed(at)) {
            // Failed ones come last, so that none is lost among its neighbours.
            for (const auto* members : {&row.members, &row.failedMembers})
                for (const auto member :
                     layout::spacedRows(*waterfall_, *members, visibleTime(), timePer(2)))
                    paintBar(painter, member, lane);
            paintCriticalParts(painter, at, lane);
        }
    }
    painter.setOpacity(1);
}

void TimelineCanvas::paintBar(QPainter& painter, Row at, const QRectF& lane) const {
    const auto& colours = theme();
    const auto& row = waterfall_->rows[at];
    const auto colour = row.failed ? colours.error : colours.markFor(serviceOf(at));
    const auto bar = barRect(row.time, lane);
    const bool isInRun = !lineOf(at);
    const bool isSilent = silentPeerOf(at);
    const bool isWaitedFor = isInRun && !row.criticalWithDescendants.empty();
    painter.fillRect(bar, blend(colour, colours.surface,
                                isSilent      ? 0.8
                                : isWaitedFor ? 0
                                              : kOffThePath));
    if (isSilent)
        paintHatching(painter, bar, colour);
    if (isInRun && bar.width() > 3) // Tells it from the one before.
        painter.fillRect(QRectF(bar.topLeft(), QSizeF(snapped(1), bar.height())), colours.surface);
}

void TimelineCanvas::paintCriticalParts(QPainter& painter, Row at, const QRectF& lane) const {
    const auto& colours = theme();
    const auto& row = waterfall_->rows[at];
    const auto colour = row.failed ? colours.error : colours.markFor(serviceOf(at));
    for (const auto& part : layout::joinedRanges(row.critical, visibleTime(), timePer(1))) {
        const auto bar = barRect(part, lane);
        if (!row.isRun() && !silentPeerOf(at))
            painter.fillRect(bar, colour);
        painter.fillRect(QRectF(bar.bottomLeft(), QSizeF(bar.width(), snapped(3))), colours.text);
    }
}

void TimelineCanvas::paintMarks(QPainter& painter, const query::TraceRow& row,
                                const QRectF& lane) const {
    const auto& colours = theme();
    const auto bar = barRect(row.time, lane);
    const auto spaced = [&](const std::vector<std::int64_t>& times, int pixels) {
        return times.empty() ? std::vector<std::size_t>()
                             : layout::spacedTimes(times, visibleTime(), timePer(pixels));
    };
    auto tick = colours.text;
    tick.setAlphaF(0.6F);
    for (const auto at : spaced(row.sampleTimes, 2))
        painter.fillRect(QRectF(snapped(xOfTime(row.sampleTimes[at])), bar.top() + snapped(2),
                                snapped(1), bar.height() - 2 * snapped(2)),
                         tick);
    const auto radius = bar.height() / 2.6;
    painter.setPen(QPen(colours.surface, 1));
    painter.setBrush(colours.text);
    for (const auto at : spaced(row.eventTimes, 5)) {
        const QPointF centre(xOfTime(row.eventTimes[at]), bar.center().y());
        const QPointF across(radius + 1, 0);
        const QPointF down(0, radius + 1);
        painter.drawConvexPolygon(
            QPolygonF({centre - across, centre - down, centre + across, centre + down}));
    }
    for (const auto at : spaced(row.logTimes, 5)) {
        const auto severity =
            query::severityOf(data_->dictionary(), query::logAt(*data_, row.logs[at]));
        painter.setBrush(severity >= query::kErrorSeverity  ? colours.error
                         : severity >= query::kWarnSeverity ? colours.warning
                                                            : colours.accent);
        painter.drawEllipse(QPointF(xOfTime(row.logTimes[at]), bar.center().y()), radius, radius);
    }
}

} // namespace spanfire::views
