#pragma once

#include "views/widgets/table_view.h"

#include <QStyledItemDelegate>

namespace spanfire::views {

/// Paints the cells of a `TableView`, and shows their tooltips.
class TableCellPainter : public QStyledItemDelegate {
public:
    using CellAt = std::function<TableCell(const QModelIndex&)>;

    TableCellPainter(QTableView& table, CellAt cellAt);

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;
    bool helpEvent(QHelpEvent* event, QAbstractItemView* view, const QStyleOptionViewItem& option,
                   const QModelIndex& index) override;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QTableView& table_;
    CellAt cellAt_;
    int hoveredRow_ = -1;
};

} // namespace spanfire::views
