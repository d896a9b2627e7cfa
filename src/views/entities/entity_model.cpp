#include "views/entities/entity_model.h"

#include "model/base/text.h"
#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {
namespace {

using query::EntityRow;

bool rowHolds(const query::Entities& entities, const EntityRow& row, const std::string& text) {
    const auto holds = [&](const std::string& words) {
        return lowerCase(words).find(text) != words.npos;
    };
    const auto anyValue = [&](const query::Properties& properties) {
        return std::ranges::any_of(properties,
                                   [&](const auto& each) { return holds(each.second); });
    };
    if (holds(row.label))
        return true;
    const auto* entity = row.kind == EntityRow::Kind::Entity ? &entities.all[*row.entity] : nullptr;
    return entity && (anyValue(entity->id) || anyValue(entity->description));
}

std::vector<bool> rowsFound(const query::Entities& entities, const std::vector<EntityRow>& rows,
                            const std::string& text) {
    std::vector<bool> kept(rows.size(), text.empty());
    std::vector<std::size_t> path;
    for (std::size_t at = 0; at < rows.size() && !text.empty();) {
        const int depth = rows[at].depth;
        path.resize(depth);
        if (!rowHolds(entities, rows[at], text)) {
            path.push_back(at++);
            continue;
        }
        for (const auto above : path)
            kept[above] = true;
        do
            kept[at++] = true;
        while (at < rows.size() && rows[at].depth > depth);
    }
    return kept;
}

QString entityTooltip(const EntityOutline& outline, const EntityOutline::Node& node) {
    const auto* entity = outline.entityOf(node);
    if (node.row.kind == EntityRow::Kind::Folder)
        return {};
    if (entity && entity->silent())
        return qs("Silent: others call it, and it sends no telemetry\n" +
                  describeTraffic(node.traffic, "call"));
    const auto sent = describeSignals(node.row.sent);
    if (sent.empty())
        return "It sends nothing itself; a Collector reported it";
    return qs((node.traffic.count > 0 ? describeTraffic(node.traffic, "request") + "\n" : "") +
              "Sends " + sent);
}

} // namespace

std::shared_ptr<const EntityOutline> outlineOf(const query::Dataset& data, query::Grouping grouping,
                                               const std::string& search, const TimeRange& range) {
    auto outline = std::make_shared<EntityOutline>(EntityOutline{query::entities(data)});
    auto rows = entityTree(outline->entities, data.dictionary(), grouping);
    const auto kept = rowsFound(outline->entities, rows, lowerCase(trim(search)));
    const auto traffic = trafficOfRows(data, outline->entities, rows, range);
    auto& nodes = outline->nodes;
    std::vector<std::size_t> path{0};
    for (std::size_t at = 0; at < rows.size(); ++at) {
        for (const auto& matcher : rows[at].matchers)
            outline->keys.insert(matcher.key);
        if (!kept[at])
            continue;
        path.resize(rows[at].depth + 1);
        auto& parent = nodes[path.back()];
        auto identity = mixHash(parent.identity, hashBytes(rows[at].label));
        for (const auto& matcher : rows[at].matchers)
            identity = mixHash(identity, hashBytes(matcher.value));
        const auto place = static_cast<int>(parent.children.size());
        parent.children.push_back(nodes.size());
        nodes.push_back({std::move(rows[at]), identity, path.back(), place, {}, traffic[at]});
        path.push_back(nodes.size() - 1);
    }
    return outline;
}

bool EntityModel::setOutline(std::shared_ptr<const EntityOutline> outline) {
    constexpr auto kIdentity = &EntityOutline::Node::identity;
    const bool reshaped =
        !std::ranges::equal(outline->nodes, outline_->nodes, {}, kIdentity, kIdentity);
    if (reshaped)
        beginResetModel();
    outline_ = std::move(outline);
    if (reshaped)
        endResetModel();
    return reshaped;
}

QModelIndex EntityModel::indexOf(std::size_t node) const {
    return node == 0 ? QModelIndex() : createIndex(outline_->nodes[node].place, 0, node);
}

QModelIndex EntityModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? indexOf(nodeAt(parent).children[row]) : QModelIndex();
}

QModelIndex EntityModel::parent(const QModelIndex& child) const {
    return indexOf(nodeAt(child).parent);
}

int EntityModel::rowCount(const QModelIndex& parent) const {
    return static_cast<int>(nodeAt(parent).children.size());
}

QVariant EntityModel::data(const QModelIndex& index, int role) const {
    const auto& node = nodeAt(index);
    if (role == Qt::DisplayRole)
        return oneLine(qs(node.row.label));
    if (role == Qt::ToolTipRole)
        return plainTooltip(entityTooltip(*outline_, node), qs(node.row.label));
    return role == Qt::AccessibleDescriptionRole ? entityTooltip(*outline_, node) : QVariant();
}

} // namespace spanfire::views
