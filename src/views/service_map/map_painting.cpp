#include "views/service_map/map_canvas.h"

#include "model/base/units.h"
#include "views/widgets/hatching.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

constexpr double kUnselectedFade = 0.7;
/// Shares of the usual size of text. Figures show from the first, and names from the second.
constexpr double kLeastForFigures = 0.72;
constexpr double kLeastForNames = 0.27;
/// Wide, smooth lines are slow to paint, and among many they only blur.
constexpr std::size_t kMostFineCalls = 80;

QString p95Text(const query::Traffic& traffic) {
    return "p95 " + qs(formatDuration(static_cast<double>(traffic.p95Ns)));
}

QString rateAndErrors(const query::Traffic& traffic) {
    return qs(fmt::format("{} · {} errors", rateText(traffic), errorShareText(traffic)));
}

void paintArrowhead(QPainter& painter, const QPolygonF& line, double size, const QColor& colour) {
    const auto unit = QLineF(line[line.size() - 2], line.back()).unitVector();
    const QPointF along(unit.dx() * size, unit.dy() * size);
    const QPointF across(-along.y() / 2.4, along.x() / 2.4);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawConvexPolygon(
        QPolygonF({line.back(), line.back() - along + across, line.back() - along - across}));
}

void paintCentred(QPainter& painter, const QRectF& room, const QString& text) {
    painter.drawText(room, Qt::AlignCenter | Qt::TextSingleLine | Qt::TextDontClip,
                     painter.fontMetrics().elidedText(text, Qt::ElideMiddle, qRound(room.width())));
}

} // namespace

struct MapCanvas::Brushwork {
    QTransform toViewport;
    QRectF visible;  ///< In the layout.
    double zoom = 1; ///< 1 where text has its usual size.
    QFont nameFont;
    QFont figureFont;
    std::optional<MapItem> hovered;
    std::optional<MapItem> blamed;
};

void MapCanvas::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().surface);
    if (!picture_)
        return;
    Brushwork work{.toViewport = toViewport(),
                   .zoom = scale() / rowHeight(),
                   .hovered = pointer() ? itemAt(*pointer()) : std::nullopt,
                   .blamed = blamedNode()};
    work.visible = work.toViewport.inverted().mapRect(QRectF(viewport()->rect()));
    // In steps, since each size of a font has its glyphs drawn anew.
    const double size = std::floor(std::max(work.zoom, kLeastForFigures) * 14) / 14;
    work.nameFont = scaledFont(work.zoom < kLeastForFigures ? font() : boldFont(font()),
                               work.zoom < kLeastForFigures && work.zoom > 0.45 ? 0.85 : size);
    work.figureFont = scaledFont(font(), std::max(0.85 * size, 0.66));
    paintCalls(painter, work);
    painter.setRenderHint(QPainter::Antialiasing);
    for (std::size_t node = 0; node < picture_->map.nodes.size(); ++node)
        if (picture_->layout->nodes[node].adjusted(-1, -1, 1, 1).intersects(work.visible))
            paintNode(painter, work, node);
    paintFocus(painter);
}

void MapCanvas::paintCalls(QPainter& painter, const Brushwork& work) const {
    const auto& colours = theme();
    const auto& calls = picture_->map.calls;
    const auto isMarked = [&](std::size_t call) {
        const MapItem item{MapItem::Kind::Call, call};
        return item == selected_ || item == work.hovered;
    };
    std::vector<std::size_t> shown;
    double busiest = 1;
    for (std::size_t call = 0; call < calls.size(); ++call) {
        busiest = std::max(busiest, static_cast<double>(calls[call].traffic.count));
        if (picture_->layout->edges[call].bounds.intersects(work.visible))
            shown.push_back(call);
    }
    std::ranges::stable_sort(shown, {}, [&](std::size_t call) {
        return std::pair(isMarked(call), bool(picture_->callIsSelected[call]));
    });
    for (const auto call : shown) {
        const auto& traffic = calls[call].traffic;
        const bool isFine = isMarked(call) || shown.size() <= kMostFineCalls;
        const auto colour =
            isMarked(call) ? colours.accent
                           : blend(traffic.errors > 0 ? colours.error : colours.muted,
                                   colours.surface, picture_->callIsSelected[call] ? 0.2 : 0.8);
        const double weight = std::sqrt(static_cast<double>(traffic.count) / busiest);
        const double width = isMarked(call) ? 2.5 : 1 + 1.2 * weight * std::min(work.zoom, 1.0);
        const auto line = work.toViewport.map(picture_->layout->edges[call].line);
        painter.setRenderHint(QPainter::Antialiasing, isFine || work.zoom >= kLeastForNames);
        painter.setPen(QPen(colour, isFine ? width : 0, Qt::SolidLine, Qt::FlatCap));
        painter.drawPolyline(line);
        if (isFine || work.zoom >= kLeastForNames)
            paintArrowhead(painter, line, std::clamp(10 * work.zoom, 6.0, 12.0), colour);
    }
    painter.setFont(work.figureFont);
    for (const auto call : shown)
        paintCallLabel(painter, work, call);
}

void MapCanvas::paintCallLabel(QPainter& painter, const Brushwork& work, std::size_t call) const {
    const auto& label = picture_->layout->edges[call].label;
    if (label.isEmpty() || work.zoom < kLeastForFigures)
        return;
    const auto& traffic = picture_->map.calls[call].traffic;
    painter.setPen(!picture_->callIsSelected[call] ? blend(theme().muted, theme().surface, 0.4)
                   : traffic.errors > 0            ? theme().error
                                                   : theme().muted);
    painter.drawText(work.toViewport.mapRect(label), Qt::AlignCenter | Qt::TextDontClip,
                     rateAndErrors(traffic) + '\n' + p95Text(traffic));
}

void MapCanvas::paintNode(QPainter& painter, const Brushwork& work, std::size_t at) const {
    const auto& colours = theme();
    const auto& node = picture_->map.nodes[at];
    const MapItem item{MapItem::Kind::Node, at};
    const auto box = work.toViewport.mapRect(picture_->layout->nodes[at]);
    const double fade = picture_->nodeIsSelected[at] ? 0 : kUnselectedFade;
    const auto colour = blend(colours.markFor(node.name), colours.surface, fade);
    const bool isSilent = node.kind == query::Peer::Kind::Silent;
    const bool hasText = work.zoom >= kLeastForNames;
    const double radius = node.kind == query::Peer::Kind::Store ? box.height() / 2 : 4 * work.zoom;
    const auto outline = [&](const QPen& pen, double outset) {
        painter.setPen(pen);
        painter.drawRoundedRect(box.adjusted(-outset, -outset, outset, outset), radius + outset,
                                radius + outset);
    };
    if (hasText) {
        painter.setBrush(blend(colour, colours.surface, isSilent ? 1 : 0.8));
        outline(
            QPen(node.traffic.errors > 0 ? blend(colours.error, colours.surface, fade) : colour, 1),
            0);
    } else {
        painter.fillRect(box, isSilent ? colours.hover : colour);
    }
    if (isSilent)
        paintHatching(painter, box.adjusted(1, 1, -1, -1),
                      blend(colour, colours.surface, hasText ? 0.55 : 0));
    painter.setBrush(Qt::NoBrush);
    if (item == work.blamed)
        outline(QPen(colours.error, 3), 1);
    if (item == selected_ || item == work.hovered)
        outline(QPen(colours.accent, item == selected_ ? 2.5 : 1), item == work.blamed ? 4 : 1);
    if (hasText)
        paintNodeText(painter, work, at, box);
    if (item == work.blamed) {
        const double side = std::max(fontMetrics().height() * std::min(work.zoom, 1.0), 12.0);
        const QRectF badge(box.topLeft() - QPointF(side, side) / 2.5, QSizeF(side, side));
        painter.setPen(Qt::NoPen);
        painter.setBrush(colours.surface);
        painter.drawEllipse(badge);
        paintIcon(painter, Icon::Error, badge);
    }
}

void MapCanvas::paintNodeText(QPainter& painter, const Brushwork& work, std::size_t at,
                              const QRectF& box) const {
    const auto& colours = theme();
    const auto& node = picture_->map.nodes[at];
    const auto room = box.adjusted(3, 0, -3, 0);
    const auto name = oneLine(qs(node.label()));
    const auto ink = picture_->nodeIsSelected[at] ? colours.text : colours.muted;
    painter.setFont(work.nameFont);
    painter.setPen(ink);
    if (work.zoom < kLeastForFigures)
        return paintCentred(painter, room, name);
    paintCentred(painter, room.adjusted(0, 0, 0, -0.42 * box.height()), name);
    painter.setFont(work.figureFont);
    painter.setPen(node.traffic.errors > 0 ? colours.error : ink);
    paintCentred(painter, room.adjusted(0, 0.46 * box.height(), 0, 0),
                 node.traffic.count == 0
                     ? "no requests"
                     : rateAndErrors(node.traffic) + " · " + p95Text(node.traffic));
}

} // namespace spanfire::views
