#include "views/entities/entity_painter.h"

#include "model/base/units.h"
#include "views/widgets/hatching.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QPainter>
#include <QTreeView>

#include <array>

namespace spanfire::views {
namespace {

constexpr int kEntityMargin = 5;

QFont figureFont(const QFont& font) {
    return scaledFont(font, 0.88);
}

/// Of the rate, the errors and the p95.
std::array<int, 3> figureWidths(const QFont& font) {
    const QFontMetrics metrics(figureFont(font));
    return {metrics.horizontalAdvance("<0.001/s"), metrics.horizontalAdvance("  Errors"),
            metrics.horizontalAdvance("  00.0 ms")};
}

/// Draws them at the right, and returns the room that is left.
QRectF paintFigureColumns(QPainter& painter, QRectF room, const QFont& font,
                          const std::array<QString, 3>& texts, const QColor& errorColour) {
    const auto widths = figureWidths(font);
    painter.setFont(figureFont(font));
    for (auto column = texts.size(); column-- > 0;) {
        painter.setPen(column == 1 ? errorColour : theme().muted);
        painter.drawText(room, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, texts[column]);
        room.setRight(room.right() - widths[column]);
    }
    return room;
}

bool isServiceRow(const EntityOutline& outline, const EntityOutline::Node& node) {
    return node.row.kind == query::EntityRow::Kind::Entity &&
           outline.entityOf(node)->type == "service";
}

QString remarkOn(const EntityOutline& outline, const EntityOutline::Node& node) {
    const auto* entity = outline.entityOf(node);
    if (node.row.kind == query::EntityRow::Kind::Folder)
        return QString::number(node.children.size());
    if (entity && entity->silent())
        return "silent";
    if (entity && entity->state != query::EntityState::Active)
        return qs(nameOf(entity->state));
    return isServiceRow(outline, node) && node.row.sent.spans == 0 ? "no traces" : "";
}

} // namespace

EntityPainter::EntityPainter(const EntityModel& model, QTreeView& tree)
    : QStyledItemDelegate(&tree), model_(model), tree_(tree) {}

bool EntityPainter::needsSecondLine(const QModelIndex& index) const {
    const auto& node = model_.nodeAt(index);
    if (node.traffic.count == 0)
        return false;
    const auto widths = figureWidths(tree_.font());
    const int room = tree_.header()->sectionSize(0) - (node.row.depth + 1) * tree_.indentation() -
                     widths[0] - widths[1] - widths[2] - kEntityMargin;
    const auto text = index.data().toString() + remarkOn(model_.outline(), node);
    return isServiceRow(model_.outline(), node)
               ? QFontMetrics(boldFont(tree_.font())).horizontalAdvance(text + "MM") > room
               : tree_.fontMetrics().horizontalAdvance(text) + 2 > room;
}

QSize EntityPainter::sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const {
    const int line = option.fontMetrics.height();
    return {0, needsSecondLine(index) ? 2 * line + 2 : line + 4};
}

void EntityPainter::paint(QPainter* painter, const QStyleOptionViewItem& option,
                          const QModelIndex& index) const {
    const auto& colours = theme();
    const bool selected = option.state & QStyle::State_Selected;
    painter->save();
    if (selected || option.state & QStyle::State_MouseOver)
        painter->fillRect(option.rect, selected ? colours.selected : colours.hover);
    if (option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange)) {
        painter->setPen(colours.accent);
        painter->drawRect(option.rect.adjusted(0, 0, -1, -1));
    }
    QRectF room = option.rect.adjusted(2, 2, -kEntityMargin, -2);
    if (const auto& traffic = model_.nodeAt(index).traffic; traffic.count > 0) {
        const double line = option.fontMetrics.height();
        const bool isBelow = room.height() > 1.5 * line;
        const auto left =
            paintFigureColumns(*painter, room.adjusted(0, isBelow ? line : 0, 0, 0), tree_.font(),
                               {qs(rateText(traffic)), qs(errorShareText(traffic)),
                                qs(formatDuration(static_cast<double>(traffic.p95Ns)))},
                               traffic.errors > 0 ? colours.error : colours.muted);
        room = isBelow ? QRectF(room.topLeft(), QSizeF(room.width(), line)) : left;
    }
    paintName(*painter, room, index);
    painter->restore();
}

void EntityPainter::paintName(QPainter& painter, QRectF room, const QModelIndex& index) const {
    const auto& colours = theme();
    const auto& node = model_.nodeAt(index);
    const auto* entity = model_.outline().entityOf(node);
    const bool silent = entity && entity->silent();
    const bool isService = isServiceRow(model_.outline(), node);
    const double side = tree_.fontMetrics().ascent();
    if (isService) {
        const QRectF swatch(room.left(), room.center().y() - 0.35 * side, 0.7 * side, 0.7 * side);
        const auto colour = colours.markFor(entity->name);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(colour);
        painter.setBrush(silent ? QBrush() : colour);
        painter.drawRoundedRect(swatch, 2, 2);
        if (silent)
            paintHatching(painter, swatch, colour);
        room.setLeft(room.left() + 1.1 * side);
    }
    painter.setFont(tree_.font());
    if (const auto remark = remarkOn(model_.outline(), node); !remark.isEmpty()) {
        painter.setPen(silent ? colours.warning : colours.muted);
        painter.drawText(room, Qt::AlignRight | Qt::AlignVCenter, remark);
        room.setRight(room.right() - painter.fontMetrics().horizontalAdvance(remark) - side / 3);
    }
    painter.setFont(isService ? boldFont(tree_.font()) : tree_.font());
    painter.setPen(node.row.kind == query::EntityRow::Kind::Folder ? colours.muted : colours.text);
    painter.drawText(room, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(index.data().toString(), Qt::ElideMiddle,
                                                      qRound(room.width())));
}

EntityHeader::EntityHeader(QWidget* parent) : QHeaderView(Qt::Horizontal, parent) {
    setSectionResizeMode(Stretch);
    setToolTip(plainTooltip("The requests that each served in the selected time: how many a "
                            "second, the share that failed, and the time within which 95% were "
                            "answered."));
}

void EntityHeader::paintSection(QPainter* painter, const QRect& rect, int) const {
    painter->fillRect(rect, theme().surface);
    painter->fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), theme().line);
    const auto font = parentWidget()->font();
    const auto widths = figureWidths(font);
    const bool isWide = rect.width() - kEntityMargin - widths[1] - widths[2] >
                        QFontMetrics(figureFont(font)).horizontalAdvance("Requests");
    paintFigureColumns(*painter, rect.adjusted(0, 0, -kEntityMargin, -1), font,
                       {isWide ? "Requests" : "Rate", "Errors", "p95"}, theme().muted);
}

QSize EntityHeader::sectionSizeFromContents(int) const {
    return {0, fontMetrics().height() + 2};
}

} // namespace spanfire::views
