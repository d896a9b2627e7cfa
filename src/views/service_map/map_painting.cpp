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
constexpr double kLeastForFigures = 0.66;
constexpr double kLeastForNames = 0.27;
/// Wide, smooth lines are slow to paint, and among many they only blur.
constexpr std::size_t kMostFineCalls = 80;

QString p95Text(const query::Traffic& traffic) {
    return "p95 " + qs(formatDuration(static_cast<double>(traffic.p95Ns)));
}

QString errorsText(const query::Traffic& traffic) {
    return traffic.errors == 0 ? "no errors" : qs(errorShareText(traffic)) + " errors";
}

/// Most services fail now and then. If that made their boxes and arrows red, none would stand out.
bool failsOften(const query::Traffic& traffic) {
    return traffic.errors > 0 && 100 * traffic.errors >= traffic.count;
}

/// Draws one of `count` lines that share the room.
void paintLineOf(QPainter& painter, const QRectF& room, int line, int count, const QString& text) {
    const double height = room.height() / count;
    painter.drawText(QRectF(room.left(), room.top() + line * height, room.width(), height),
                     Qt::AlignCenter | Qt::TextSingleLine | Qt::TextDontClip, text);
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
    // Many dark lines would hide the boxes.
    const auto selected = std::ranges::count(picture_->callIsSelected, true);
    const double paler = std::cmp_greater(selected, kMostFineCalls) ? 0.6 : 0.2;
    for (const auto call : shown) {
        const auto& traffic = calls[call].traffic;
        const bool isFine = isMarked(call) || shown.size() <= kMostFineCalls;
        const auto colour =
            isMarked(call) ? colours.accent
                           : blend(failsOften(traffic) ? colours.error : colours.muted,
                                   colours.surface, picture_->callIsSelected[call] ? paler : 0.85);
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
    const auto room = work.toViewport.mapRect(label.translated(0, -0.3));
    const double fade = picture_->callIsSelected[call] ? 0 : 0.4;
    const int first = traffic.errors > 0 ? 0 : 1; // The arrow passes below.
    painter.setPen(blend(theme().muted, theme().surface, fade));
    paintLineOf(painter, room, first, 3, qs(rateText(traffic)));
    paintLineOf(painter, room, first + 1, 3, p95Text(traffic));
    if (traffic.errors > 0) {
        painter.setPen(blend(theme().error, theme().surface, fade));
        paintLineOf(painter, room, 2, 3, errorsText(traffic));
    }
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
    const double radius =
        node.kind == query::Peer::Kind::Store ? box.height() / 2.6 : 4 * work.zoom;
    const auto outline = [&](const QPen& pen, double outset) {
        painter.setPen(pen);
        painter.drawRoundedRect(box.adjusted(-outset, -outset, outset, outset), radius + outset,
                                radius + outset);
    };
    if (hasText) {
        painter.setBrush(blend(colour, colours.surface, isSilent ? 1 : 0.8));
        outline(
            QPen(failsOften(node.traffic) ? blend(colours.error, colours.surface, fade) : colour,
                 1),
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
    const auto room = box.adjusted(2, 0.06 * box.height(), -2, -0.06 * box.height());
    const auto ink = picture_->nodeIsSelected[at] ? colours.text : colours.muted;
    painter.setFont(work.nameFont);
    painter.setPen(ink);
    auto name = oneLine(qs(node.label()));
    if (const auto metrics = painter.fontMetrics(); metrics.horizontalAdvance(name) > room.width())
        name = metrics.elidedText(oneLine(qs(picture_->shortNames[at])), Qt::ElideMiddle,
                                  qRound(room.width()));
    if (work.zoom < kLeastForFigures)
        return paintLineOf(painter, room, 0, 1, name);
    const auto& traffic = node.traffic;
    const int lines = traffic.count == 0 ? 2 : 3;
    paintLineOf(painter, room, 0, lines, name);
    painter.setFont(work.figureFont);
    if (traffic.count == 0)
        return paintLineOf(painter, room, 1, lines, "no requests");
    paintLineOf(painter, room, 1, lines, qs(rateText(traffic)) + " · " + p95Text(traffic));
    painter.setPen(traffic.errors > 0 ? colours.error : colours.muted);
    paintLineOf(painter, room, 2, lines, errorsText(traffic));
}

} // namespace spanfire::views
