#pragma once

#include "views/flame/flame_picture.h"

#include <QAbstractItemModel>

namespace spanfire::views {

/// A flame graph's boxes as the rows of a tree, heaviest first. It keeps nothing for a row: an
/// index's id is its box. The root is not a row.
class CallTreeModel : public QAbstractItemModel {
public:
    enum Column { Function, Total, TotalShare, Self, ColumnCount };

    using QAbstractItemModel::QAbstractItemModel;

    void setPicture(FlamePicture picture);
    const FlamePicture& picture() const { return picture_; }

    static layout::BoxIndex boxOf(const QModelIndex& index) {
        return index.isValid() ? static_cast<layout::BoxIndex>(index.internalId()) : 0;
    }
    QModelIndex indexOf(layout::BoxIndex box) const;
    /// From 0 to 1.
    double shareOf(layout::BoxIndex box) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    query::Cost selfOf(layout::BoxIndex box) const;
    QString textOf(layout::BoxIndex box, int column) const;
    QString tooltipOf(layout::BoxIndex box) const;

    FlamePicture picture_;
};

} // namespace spanfire::views
