#include "views/tree/call_tree_model.h"

#include "model/base/units.h"
#include "views/widgets/labels.h"

#include <cmath>

namespace spanfire::views {
namespace {

QVariant treeAlignmentOf(int column) {
    return static_cast<int>(Qt::AlignVCenter |
                            (column == CallTreeModel::Function ? Qt::AlignLeft : Qt::AlignRight));
}

} // namespace

void CallTreeModel::setPicture(FlamePicture picture) {
    beginResetModel();
    picture_ = std::move(picture);
    if (picture_.layout && picture_.layout->boxes.empty())
        picture_.layout.reset();
    endResetModel();
}

QModelIndex CallTreeModel::indexOf(layout::BoxIndex box) const {
    if (box == 0)
        return {};
    const auto& graph = *picture_.layout;
    return createIndex(static_cast<int>(box - graph.childrenOf(graph.boxes[box].parent).first), 0,
                       quintptr{box});
}

double CallTreeModel::shareOf(layout::BoxIndex box) const {
    return picture_.layout->boxes[box].width();
}

QModelIndex CallTreeModel::index(int row, int column, const QModelIndex& parent) const {
    if (!picture_.layout || row < 0 || column < 0 || column >= ColumnCount || parent.column() > 0)
        return {};
    const auto [first, end] = picture_.layout->childrenOf(boxOf(parent));
    const auto box = first + static_cast<layout::BoxIndex>(row);
    return box < end ? createIndex(row, column, quintptr{box}) : QModelIndex();
}

QModelIndex CallTreeModel::parent(const QModelIndex& child) const {
    return child.isValid() ? indexOf(picture_.layout->boxes[boxOf(child)].parent) : QModelIndex();
}

int CallTreeModel::rowCount(const QModelIndex& parent) const {
    if (!picture_.layout || parent.column() > 0)
        return 0;
    const auto [first, end] = picture_.layout->childrenOf(boxOf(parent));
    return static_cast<int>(end - first);
}

int CallTreeModel::columnCount(const QModelIndex&) const {
    return ColumnCount;
}

/// Bottom up, all of a top row's cost is its function's own, and its callers have none.
query::Cost CallTreeModel::selfOf(layout::BoxIndex box) const {
    const auto& graph = *picture_.layout;
    if (!picture_.isInverted)
        return graph.selfOf(box);
    return graph.rowOf(box) == (graph.groups.empty() ? 1 : 2) ? graph.totalOf(box) : query::Cost{};
}

QString CallTreeModel::textOf(layout::BoxIndex box, int column) const {
    const auto& graph = *picture_.layout;
    if (column == Function)
        return qs(graph.labelOf(box, picture_.data->frames()));
    const auto value =
        static_cast<double>((column == Self ? selfOf(box) : graph.totalOf(box)).value);
    if (column != TotalShare)
        return value == 0 ? "–" : qs(formatValue(value, picture_.unit));
    return picture_.hasShares() ? qs(formatShare(value, static_cast<double>(picture_.whole))) : "–";
}

QString CallTreeModel::tooltipOf(layout::BoxIndex box) const {
    const auto& graph = *picture_.layout;
    auto text =
        "Total " + picture_.textOf(graph.totalOf(box)) + "\nSelf " + picture_.textOf(selfOf(box));
    if (const auto file = picture_.data->frames()[graph.frameOf(box)].file; !file.empty())
        text += "\n" + qs(file);
    return plainTooltip(text, textOf(box, Function));
}

QVariant CallTreeModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    if (role == Qt::DisplayRole)
        return textOf(boxOf(index), index.column());
    if (role == Qt::ToolTipRole)
        return tooltipOf(boxOf(index));
    return role == Qt::TextAlignmentRole ? treeAlignmentOf(index.column()) : QVariant();
}

QVariant CallTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr const char* kTitles[] = {"", "Total", "Total %", "Self"};
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    if (role == Qt::DisplayRole && section != Function)
        return QString(kTitles[section]);
    if (role == Qt::DisplayRole)
        return QString(picture_.ofSpans ? "Span" : "Function") +
               (picture_.isInverted ? ", then its callers" : ", then what it calls");
    return role == Qt::TextAlignmentRole ? treeAlignmentOf(section) : QVariant();
}

} // namespace spanfire::views
