#include "views/timeline/waterfall_area.h"

#include "model/layout/timeline_layout.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

constexpr double kFigureMargin = 8;

} // namespace

int WaterfallArea::rowHeight() const {
    return fontMetrics().height() + 5;
}

double WaterfallArea::figureWidth() const {
    return fontMetrics().horizontalAdvance("0,000 MiB ");
}

QRectF WaterfallArea::plotRect() const {
    const double width = viewport()->width();
    const double names = std::min(width * 0.37, 28.0 * fontMetrics().height());
    const double right = std::max(width - figureWidth() * figureCount() - 10, names + 1);
    return {QPointF(std::round(names), headHeight()),
            QPointF(std::round(right), viewport()->height())};
}

double WaterfallArea::xOfTime(std::int64_t timeNs) const {
    const auto whole = axis();
    const auto offset = std::max<std::int64_t>(timeNs, 0) - whole.firstNs;
    return xOf(static_cast<double>(offset) / std::max(1.0, static_cast<double>(whole.lengthNs())));
}

std::int64_t WaterfallArea::timeAt(double x) const {
    const auto whole = axis();
    const auto offset = std::max(positionAt(x), 0.0) * static_cast<double>(whole.lengthNs());
    return offset >= static_cast<double>(whole.lengthNs()) ? whole.lastNs
                                                           : whole.firstNs + std::llround(offset);
}

TimeRange WaterfallArea::visibleTime() const {
    const auto plot = plotRect();
    return {timeAt(plot.left()), timeAt(plot.right())};
}

std::int64_t WaterfallArea::timePer(int pixels) const {
    return visibleTime().lengthNs() / std::max(1, static_cast<int>(plotRect().width()) / pixels);
}

void WaterfallArea::zoomToTime(const TimeRange& time) {
    const auto first = positionAt(xOfTime(time.firstNs));
    const auto last = positionAt(xOfTime(time.lastNs));
    if (const auto margin = (last - first) / 20; margin > 0)
        moveView(first - margin, last + margin);
}

std::pair<int, int> WaterfallArea::visibleLines() const {
    return {scroll() / rowHeight(),
            std::min(rowCount(), (scroll() + viewport()->height()) / rowHeight() + 1)};
}

std::optional<int> WaterfallArea::lineAt(QPointF at) const {
    const auto offset = at.y() - headHeight();
    const auto line = static_cast<int>((offset + scroll()) / rowHeight());
    return offset >= 0 && line < rowCount() ? std::optional(line) : std::nullopt;
}

QRectF WaterfallArea::lineRect(int line) const {
    const auto top = headHeight() + static_cast<double>(line) * rowHeight() - scroll();
    return {QPointF(0, snapped(top)), QPointF(viewport()->width(), snapped(top + rowHeight()))};
}

QRectF WaterfallArea::bodyRect() const {
    return QRectF(viewport()->rect()).adjusted(0, headHeight(), 0, 0);
}

QRectF WaterfallArea::nameRect(const QRectF& line, std::uint32_t depth,
                               std::uint32_t deepest) const {
    const double right = plotRect().left();
    const double room = right * 0.45;
    const auto step = std::clamp(room / std::max(deepest, 1U), 2.0, fontMetrics().height() * 0.75);
    return {QPointF(4 + std::min(step * depth, room), line.top()),
            QPointF(right - 6, line.bottom())};
}

QString WaterfallArea::fittedName(const QString& name, const QRectF& room) const {
    return fontMetrics().elidedText(name, Qt::ElideMiddle, static_cast<int>(room.width()) - 1);
}

QRectF WaterfallArea::barRect(const TimeRange& time, const QRectF& lane) const {
    const auto plot = plotRect();
    const auto xOfEdge = [&](std::int64_t timeNs) {
        return snapped(std::clamp(xOfTime(timeNs), plot.left() - 8, plot.right() + 8));
    };
    QRectF bar(QPointF(xOfEdge(time.firstNs), snapped(lane.top())),
               QPointF(xOfEdge(time.lastNs), snapped(lane.bottom())));
    bar.setWidth(std::max(bar.width(), 2.0));
    return bar;
}

void WaterfallArea::paintRuler(QPainter& painter, const QStringList& titles) const {
    const auto& colours = theme();
    const auto plot = plotRect();
    const auto start = axis().firstNs;
    const auto shown = visibleTime();
    const QRectF ruler(0, 0, viewport()->width(), rulerHeight() - 1);
    const auto hairline = snapped(1);
    painter.fillRect(QRectF(0, snapped(plot.top() - 1), ruler.width(), hairline), colours.line);
    painter.setPen(colours.muted);
    painter.drawText(ruler.adjusted(kFigureMargin, 0, 0, 0), Qt::AlignVCenter, "Span");
    const auto room = fontMetrics().horizontalAdvance(isZoomed() ? "000.000 ms  " : "000 ms   ");
    for (const auto& tick : layout::axisTicks({shown.firstNs - start, shown.lastNs - start},
                                              static_cast<int>(plot.width() / room) + 1)) {
        const auto x = snapped(xOfTime(start + tick.offsetNs));
        painter.fillRect(QRectF(x, 3, hairline, plot.bottom()),
                         blend(colours.line, colours.surface, 0.4));
        if (const auto label = qs(tick.label);
            x + fontMetrics().horizontalAdvance(label) < plot.right())
            painter.drawText(QRectF(x + 4, 0, plot.width(), ruler.height()), Qt::AlignVCenter,
                             label);
    }
    for (int column = 0; column < titles.size(); ++column)
        paintFigure(painter, ruler, column, titles[column], colours.muted);
}

void WaterfallArea::paintFigure(QPainter& painter, const QRectF& line, int column,
                                const QString& text, const QColor& colour) const {
    const auto width = figureWidth();
    const QRectF cell(line.right() - kFigureMargin - (figureCount() - column) * width, line.top(),
                      width, line.height());
    painter.setPen(colour);
    painter.drawText(cell, Qt::AlignRight | Qt::AlignVCenter,
                     fontMetrics().elidedText(text, Qt::ElideRight, static_cast<int>(width) - 2));
}

QRectF WaterfallArea::paintLeading(QPainter& painter, QRectF room, const QString& text,
                                   const QColor& colour) {
    const auto metrics = painter.fontMetrics();
    if (room.width() < 3 * metrics.averageCharWidth())
        return {};
    const auto shown = metrics.elidedText(text, Qt::ElideRight, static_cast<int>(room.width()));
    painter.setPen(colour);
    painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine, shown);
    room.setLeft(room.left() + metrics.horizontalAdvance(shown) + metrics.height() / 2.0);
    return room;
}

} // namespace spanfire::views
