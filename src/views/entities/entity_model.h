#pragma once

#include "model/query/entities/traffic.h"

#include <QAbstractItemModel>

#include <memory>
#include <set>
#include <vector>

namespace spanfire::views {

/// The rows of the tree that a search leaves. It is built on a worker, and never changes.
struct EntityOutline {
    struct Node {
        query::EntityRow row;
        std::uint64_t identity = 0; ///< Identifies the row across datasets.
        std::size_t parent = 0;
        int place = 0; ///< Among its siblings.
        std::vector<std::size_t> children;
        query::Traffic traffic;
    };

    query::Entities entities;
    std::vector<Node> nodes{1}; ///< Node 0 is the hidden parent of the top rows.
    std::set<std::string> keys; ///< The keys that a click on some row would filter by.

    /// Null for a folder or a scope.
    const query::Entity* entityOf(const Node& node) const {
        return node.row.entity ? &entities.all[*node.row.entity] : nullptr;
    }
};

/// A search keeps the rows whose name or attributes hold the text, with all above and below them.
/// The range is that of the rows' traffic.
std::shared_ptr<const EntityOutline> outlineOf(const query::Dataset& data, query::Grouping grouping,
                                               const std::string& search, const TimeRange& range);

class EntityModel : public QAbstractItemModel {
public:
    using QAbstractItemModel::QAbstractItemModel;

    /// Returns whether the rows differ from the previous ones, so that views must reset.
    bool setOutline(std::shared_ptr<const EntityOutline> outline);
    const EntityOutline& outline() const { return *outline_; }
    const EntityOutline::Node& nodeAt(const QModelIndex& index) const {
        return outline_->nodes[index.internalId()];
    }
    QModelIndex indexOf(std::size_t node) const;

    QModelIndex index(int row, int column, const QModelIndex& parent) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex&) const override { return 1; }
    QVariant data(const QModelIndex& index, int role) const override;

private:
    std::shared_ptr<const EntityOutline> outline_ = std::make_shared<EntityOutline>();
};

} // namespace spanfire::views
