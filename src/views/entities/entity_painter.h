#pragma once

#include "views/entities/entity_model.h"

#include <QHeaderView>
#include <QStyledItemDelegate>

class QTreeView;

namespace spanfire::views {

/// Draws a row's name and its rate, errors and p95. In a narrow tree, the figures go on a second
/// line, so that they never cut the name short.
class EntityPainter : public QStyledItemDelegate {
public:
    EntityPainter(const EntityModel& model, QTreeView& tree);

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;

private:
    bool needsSecondLine(const QModelIndex& index) const;
    void paintName(QPainter& painter, QRectF room, const QModelIndex& index) const;

    const EntityModel& model_;
    const QTreeView& tree_;
};

/// The titles of those figures.
class EntityHeader : public QHeaderView {
public:
    explicit EntityHeader(QWidget* parent);

protected:
    void paintSection(QPainter* painter, const QRect& rect, int section) const override;
    QSize sectionSizeFromContents(int section) const override;
};

} // namespace spanfire::views
