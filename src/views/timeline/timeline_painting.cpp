#include "views/timeline/timeline_canvas.h"

#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/layout/timeline_layout.h"
#include "model/query/logs/logs.h"
#include "model/query/records.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QPainter>

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr double kOutOfScope = 0.55;
constexpr double kFigureMargin = 8;

std::string_view serviceOfRow(const query::Dataset& data, const query::TraceRow& row) {
    return row.span == query::kNoSpan
               ? std::string_view()
               : data::serviceName(data.dictionary(), data.spans()[row.span].resource);
}

/// Draws as much as fits, and returns the room that is left.
QRectF drawLeading(QPainter& painter, QRectF room, const QString& text, const QColor& colour) {
    const auto metrics = painter.fontMetrics();
    if (room.width() < 3 * metrics.averageCharWidth())
        return {};
    const auto shown = metrics.elidedText(text, Qt::ElideRight, static_cast<int>(room.width()));
    painter.setPen(colour);
    painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine, shown);
    room.setLeft(room.left() + metrics.horizontalAdvance(shown) + metrics.height() / 2.0);
    return room;
}

void paintHatching(QPainter& painter, const QRectF& bar, const QColor& colour) {
    constexpr int kSpacing = 5;
    painter.save();
    painter.setClipRect(bar, Qt::IntersectClip);
    painter.setPen(QPen(colour, 1.5));
    for (int offset = 0; offset < bar.width() + bar.height(); offset += kSpacing)
        painter.drawLine(QLineF(bar.left() + offset - bar.height(), bar.bottom(),
                                bar.left() + offset, bar.top()));
    painter.restore();
}

} // namespace

void TimelineCanvas::paintEvent(QPaintEvent*) {
    const auto& colours = theme();
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), colours.surface);
    if (!waterfall_)
        return;
    const auto plot = plotRect();
    const QRectF body(0, plot.top(), viewport()->width(), plot.height());
    const int first = scroll() / rowHeight();
    const int end = std::min(rowCount(), (scroll() + viewport()->height()) / rowHeight() + 1);
    const auto hovered = pointer() ? rowAt(*pointer()) : std::nullopt;
    for (int line = first; line < end; ++line)
        if (shown_[line] == selected_ || shown_[line] == hovered)
            painter.fillRect(lineRect(line) & body,
                             shown_[line] == selected_ ? colours.selected : colours.hover);
    paintRuler(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    for (int line = first; line < end; ++line) {
        painter.setClipRect(body);
        paintName(painter, shown_[line], lineRect(line));
        paintFigures(painter, shown_[line], lineRect(line));
        painter.setClipRect(plot.adjusted(-4, 0, 4, 0));
        paintBar(painter, shown_[line], lineRect(line));
    }
    painter.setClipping(false);
    paintFocus(painter);
}

void TimelineCanvas::paintRuler(QPainter& painter) const {
    const auto& colours = theme();
    const auto plot = plotRect();
    const auto start = waterfall_->time.firstNs;
    const QRectF ruler(0, 0, viewport()->width() - kFigureMargin, plot.top() - 1);
    const auto hairline = snapped(1);
    painter.fillRect(QRectF(0, snapped(ruler.bottom()), viewport()->width(), hairline),
                     colours.line);
    painter.setPen(colours.muted);
    painter.drawText(ruler.adjusted(kFigureMargin, 0, 0, 0), Qt::AlignVCenter, "Span");
    const auto room = fontMetrics().horizontalAdvance(isZoomed() ? "000.000 ms  " : "000 ms   ");
    for (const auto& tick :
         layout::axisTicks({timeAt(plot.left()) - start, timeAt(plot.right()) - start},
                           static_cast<int>(plot.width() / room) + 1)) {
        const auto x = snapped(xOfTime(start + tick.offsetNs));
        painter.fillRect(QRectF(x, 3, hairline, plot.bottom()),
                         blend(colours.line, colours.surface, 0.4));
        if (const auto label = qs(tick.label);
            x + fontMetrics().horizontalAdvance(label) < plot.right())
            painter.drawText(QRectF(x + 4, 0, plot.width(), ruler.height()), Qt::AlignVCenter,
                             label);
    }
    const auto& type = waterfall_->type;
    painter.drawText(ruler.adjusted(0, 0, type ? -figureWidth() : 0, 0),
                     Qt::AlignRight | Qt::AlignVCenter, "Duration");
    if (type)
        painter.drawText(ruler, Qt::AlignRight | Qt::AlignVCenter,
                         fontMetrics().elidedText(oneLine(qs(type->name)), Qt::ElideRight,
                                                  static_cast<int>(figureWidth()) - 4));
}

void TimelineCanvas::paintName(QPainter& painter, Row at, const QRectF& line) const {
    const auto& colours = theme();
    const auto& row = waterfall_->rows[at];
    const double side = fontMetrics().height();
    QRectF room(QPointF(indentOf(at), line.top()), QPointF(plotRect().left() - 6, line.bottom()));
    const auto takeSquare = [&] {
        room.setLeft(room.left() + side);
        return QRectF(room.left() - side, line.top(), side - 2, line.height());
    };
    const bool collapsed = row.size > 1 && collapsed_->contains(row.id);
    if (const auto arrow = takeSquare(); row.size > 1)
        paintIcon(painter, collapsed ? Icon::Right : Icon::Down, arrow);
    if (row.span == query::kNoSpan)
        paintIcon(painter, Icon::Warning, takeSquare());
    else if (row.failed || (collapsed && row.failedBelow))
        paintIcon(painter, Icon::Error, takeSquare());

    const bool quiet = !inScope_[at] || row.span == query::kNoSpan;
    room = drawLeading(painter, room, nameOf(at),
                       row.failed ? colours.error
                       : quiet    ? colours.muted
                                  : colours.text);
    const auto service = serviceOfRow(*data_, row);
    QStringList notes;
    if (collapsed)
        notes.append("+" + qs(formatCount(row.size - 1)));
    if (const auto* peer = silentPeerOf(at))
        notes.append("→ " + qs(*peer));
    else if (row.parent == at || service != serviceOfRow(*data_, waterfall_->rows[row.parent]))
        notes.append(qs(service));
    drawLeading(painter, room, oneLine(notes.join(' ')), colours.muted);
}

void TimelineCanvas::paintFigures(QPainter& painter, Row at, const QRectF& line) const {
    const auto& row = waterfall_->rows[at];
    const auto& type = waterfall_->type;
    const auto draw = [&](int fromRight, const QString& text, bool quiet) {
        const QRectF cell(line.right() - kFigureMargin - (fromRight + 1) * figureWidth(),
                          line.top(), figureWidth(), line.height());
        painter.setPen(quiet || !inScope_[at] ? theme().muted : theme().text);
        painter.drawText(
            cell, Qt::AlignRight | Qt::AlignVCenter,
            fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(cell.width())));
    };
    if (row.span != query::kNoSpan)
        draw(type ? 1 : 0, qs(formatDuration(static_cast<double>(row.time.lengthNs()))), false);
    if (const auto value = row.withDescendants.value; type)
        draw(0, value == 0 ? "–" : qs(formatValue(static_cast<double>(value), type->unit)),
             value == 0);
}

void TimelineCanvas::paintBar(QPainter& painter, Row at, const QRectF& line) const {
    const auto& colours = theme();
    const auto& row = waterfall_->rows[at];
    const auto plot = plotRect();
    const auto xOfEdge = [&](std::int64_t timeNs) {
        return snapped(std::clamp(xOfTime(timeNs), plot.left() - 8, plot.right() + 8));
    };
    QRectF bar(QPointF(xOfEdge(row.time.firstNs), snapped(line.top() + 4)),
               QPointF(xOfEdge(row.time.lastNs), snapped(line.bottom() - 4)));
    bar.setWidth(std::max(bar.width(), 2.0));
    painter.setOpacity(inScope_[at] ? 1 : 1 - kOutOfScope);
    const auto colour = row.failed ? colours.error : colours.markFor(serviceOfRow(*data_, row));
    if (row.span == query::kNoSpan) {
        painter.setPen(QPen(colours.muted, 1, Qt::DashLine));
        painter.setBrush(Qt::NoBrush);
        painter.drawRoundedRect(bar.adjusted(0.5, 0.5, -0.5, -0.5), 2, 2);
    } else {
        painter.setPen(Qt::NoPen);
        painter.setBrush(blend(colour, colours.surface, silentPeerOf(at) ? 0.8 : 0.2));
        painter.drawRoundedRect(bar, 2, 2);
        if (silentPeerOf(at))
            paintHatching(painter, bar, colour);
        const TimeRange window{timeAt(plot.left()), timeAt(plot.right())};
        for (const auto& part : layout::joinedRanges(
                 row.critical, window, window.lengthNs() / std::max(1, int(plot.width())))) {
            const auto left = xOfEdge(part.firstNs);
            painter.fillRect(
                QRectF(left, bar.bottom(), std::max(xOfEdge(part.lastNs) - left, 1.0), snapped(2)),
                blend(colours.text, colours.surface, 0.2));
        }
    }
    paintMarks(painter, row, bar);
    painter.setOpacity(1);
}

void TimelineCanvas::paintMarks(QPainter& painter, const query::TraceRow& row,
                                const QRectF& bar) const {
    const auto& colours = theme();
    const auto plot = plotRect();
    const TimeRange window{timeAt(plot.left()), timeAt(plot.right())};
    const auto spaced = [&](const std::vector<std::int64_t>& times, int pixels) {
        return layout::spacedTimes(times, window,
                                   window.lengthNs() / std::max(1, int(plot.width()) / pixels));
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
