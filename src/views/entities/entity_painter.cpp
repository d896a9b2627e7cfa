#include "views/entities/entity_painter.h"

#include "views/widgets/icons.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QPainter>

namespace spanfire::views {
namespace {

std::vector<Icon> badgesOf(const query::Signals& sent) {
    std::vector<Icon> badges;
    for (const auto& [count, badge] : {std::pair(sent.spans, Icon::Trace),
                                       {sent.samples, Icon::Flame},
                                       {sent.logRecords, Icon::Log},
                                       {sent.metricPoints, Icon::Metric}})
        if (count > 0)
            badges.push_back(badge);
    return badges;
}

QString remarkOn(const EntityOutline& outline, const EntityOutline::Node& node) {
    const auto* entity = outline.entityOf(node);
    const auto& sent = node.row.sent;
    if (node.row.kind == query::EntityRow::Kind::Folder)
        return QString::number(node.children.size());
    if (entity && entity->silent())
        return "silent";
    if (entity && entity->state != query::EntityState::Active)
        return qs(nameOf(entity->state));
    const auto& weight = sent.profiled.weight();
    return weight.all > 0 ? QString("%1%").arg(static_cast<int>(100 * weight.linked / weight.all))
                          : QString();
}

} // namespace

QSize EntityPainter::sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const {
    return {0, option.fontMetrics.height() + 4};
}

void EntityPainter::paint(QPainter* painter, const QStyleOptionViewItem& option,
                          const QModelIndex& index) const {
    const auto& node = model_.nodeAt(index);
    const auto* entity = model_.outline().entityOf(node);
    const auto& colours = theme();
    const bool silent = entity && entity->silent();
    const bool selected = option.state & QStyle::State_Selected;
    painter->save();
    if (selected || option.state & QStyle::State_MouseOver)
        painter->fillRect(option.rect, selected ? colours.selected : colours.hover);
    if (option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange)) {
        painter->setPen(colours.accent);
        painter->drawRect(option.rect.adjusted(0, 0, -1, -1));
    }

    const bool isService =
        entity && entity->type == "service" && node.row.kind == query::EntityRow::Kind::Entity;
    const auto font = isService ? boldFont(option.font) : option.font;
    const auto name = index.data().toString();
    const int side = option.fontMetrics.ascent();
    auto room = option.rect.adjusted(2, 0, -side / 3, 0);
    // A service keeps its badges; any other row gives them up to its name.
    const int wanted = std::min(QFontMetrics(font).horizontalAdvance(name),
                                isService ? room.width() / 2 : room.width()) +
                       side / 3;
    const auto badges = silent ? std::vector{Icon::Silent} : badgesOf(node.row.sent);
    const int badgesWidth = side * static_cast<int>(badges.size());
    const auto remark = remarkOn(model_.outline(), node);
    const int remarkWidth = option.fontMetrics.horizontalAdvance(remark) + side / 4;
    const auto quiet = silent ? colours.warning : selected ? colours.text : colours.muted;
    if (wanted + badgesWidth + remarkWidth <= room.width()) {
        painter->setPen(quiet);
        painter->drawText(room, Qt::AlignRight | Qt::AlignVCenter, remark);
        room.setRight(room.right() - remarkWidth);
    }
    if (wanted + badgesWidth <= room.width()) {
        room.setRight(room.right() - badgesWidth);
        QRectF square(room.right(), room.center().y() + 1 - side / 2.0, side, side);
        for (const auto badge : badges) {
            paintIcon(*painter, badge, square, quiet);
            square.translate(side, 0);
        }
    }
    painter->setFont(font);
    painter->setPen(node.row.kind == query::EntityRow::Kind::Folder ? quiet : colours.text);
    painter->drawText(room, Qt::AlignVCenter,
                      QFontMetrics(font).elidedText(name, Qt::ElideMiddle, room.width()));
    painter->restore();
}

} // namespace spanfire::views
