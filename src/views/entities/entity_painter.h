#pragma once

#include "views/entities/entity_model.h"

#include <QStyledItemDelegate>

namespace spanfire::views {

/// Draws a row's name and, as far as there is room, its signals and its share of linked samples.
class EntityPainter : public QStyledItemDelegate {
public:
    EntityPainter(const EntityModel& model, QObject* parent)
        : QStyledItemDelegate(parent), model_(model) {}

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override;

private:
    const EntityModel& model_;
};

} // namespace spanfire::views
