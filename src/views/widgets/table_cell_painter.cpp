#include "views/widgets/table_cell_painter.h"

#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr int kCellPadding = 6;

int markWidth(const TableCell& cell, const QFontMetrics& metrics) {
    return cell.icon != Icon::None || !cell.swatch.empty() ? metrics.height() : 0;
}

} // namespace

TableCellPainter::TableCellPainter(QTableView& table, CellAt cellAt)
    : QStyledItemDelegate(&table), table_(table), cellAt_(std::move(cellAt)) {
    table.viewport()->setMouseTracking(true);
    table.viewport()->installEventFilter(this);
}

void TableCellPainter::paint(QPainter* painter, const QStyleOptionViewItem& option,
                             const QModelIndex& index) const {
    const auto cell = cellAt_(index);
    const auto& colours = theme();
    auto back = index.row() == hoveredRow_ ? colours.hover : colours.surface;
    if (option.state & QStyle::State_Selected)
        back = colours.selected;
    painter->save();
    painter->fillRect(option.rect, back);
    if (option.state & QStyle::State_Selected && table_.hasFocus() && option.rect.left() == 0)
        painter->fillRect(0, option.rect.top(), 2, option.rect.height(), colours.accent);
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(Qt::NoPen);
    if (cell.bar > 0) {
        auto bar = QRectF(option.rect).adjusted(2, 3, -2, -3);
        bar.setLeft(bar.right() - bar.width() * std::min(cell.bar, 1.0));
        painter->setBrush(blend(back, colours.accent, 0.17));
        painter->drawRoundedRect(bar, 2, 2);
    }
    auto room = option.rect.adjusted(kCellPadding, 0, -kCellPadding, 0);
    const auto alignment = index.data(Qt::TextAlignmentRole).toInt();
    if (const int width = markWidth(cell, option.fontMetrics);
        width > 0 && alignment & Qt::AlignRight)
        room.setLeft(
            std::max(room.left(),
                     room.right() - width - option.fontMetrics.horizontalAdvance(cell.text) - 1));
    const QRectF mark(room.left() - 2, room.top(), option.fontMetrics.height() - 1, room.height());
    if (cell.icon != Icon::None) {
        paintIcon(*painter, cell.icon, mark, cell.colour);
    } else if (!cell.swatch.empty()) {
        painter->setBrush(colours.markFor(cell.swatch));
        painter->drawEllipse(mark.center(), mark.width() / 4, mark.width() / 4);
    }
    room.setLeft(room.left() + markWidth(cell, option.fontMetrics));
    painter->setPen(cell.dimmed             ? colours.muted
                    : cell.colour.isValid() ? cell.colour
                                            : colours.text);
    painter->drawText(
        room, alignment | Qt::TextSingleLine,
        option.fontMetrics.elidedText(oneLine(cell.text), table_.textElideMode(), room.width()));
    painter->restore();
}

bool TableCellPainter::helpEvent(QHelpEvent* event, QAbstractItemView* view,
                                 const QStyleOptionViewItem& option, const QModelIndex& index) {
    if (!index.isValid())
        return false;
    const auto cell = cellAt_(index);
    const int room = option.rect.width() - 2 * kCellPadding - markWidth(cell, option.fontMetrics);
    const bool fits = option.fontMetrics.horizontalAdvance(oneLine(cell.text)) <= room;
    const auto text = cell.tooltip.isEmpty() && !fits ? cell.text : cell.tooltip;
    QToolTip::showText(event->globalPos(), plainTooltip(text), view->viewport(), option.rect);
    return true;
}

bool TableCellPainter::eventFilter(QObject* viewport, QEvent* event) {
    int row = hoveredRow_;
    if (event->type() == QEvent::MouseMove)
        row = table_.rowAt(static_cast<QMouseEvent*>(event)->position().toPoint().y());
    else if (event->type() == QEvent::Leave)
        row = -1;
    // Not through `table_`: a table under the pointer gets its Leave while it is being destroyed.
    if (std::exchange(hoveredRow_, row) != row)
        static_cast<QWidget*>(viewport)->update();
    return false;
}

} // namespace spanfire::views
