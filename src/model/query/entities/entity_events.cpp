#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/query/entities/entity_mentions.h"

#include <algorithm>

namespace spanfire::query {
namespace {

/// The attribute names of one form of event.
struct EventForm {
    std::string_view type;
    std::string_view id;
    std::string_view description;
    std::string_view interval;
    double intervalUnitNs;
};

constexpr EventForm kSpecifiedForm{"entity.type", "entity.id", "entity.description",
                                   "entity.report.interval", 1e9};
constexpr EventForm kCollectorForm{"otel.entity.type", "otel.entity.id", "otel.entity.attributes",
                                   "otel.entity.interval", 1e6};

std::span<const data::Attribute> itemsOf(const data::Dictionary& dictionary, data::AttributesId set,
                                         std::string_view key) {
    const auto* found = data::findAttribute(dictionary, set, key);
    return dictionary[found ? found->value.items : data::AttributesId{}];
}

Properties mapOf(const data::Dictionary& dictionary, data::AttributesId set, std::string_view key) {
    Properties properties;
    for (const auto& item : itemsOf(dictionary, set, key))
        if (raw(item.key) != 0)
            properties.emplace(dictionary[item.key], data::valueText(dictionary, item.value));
    return properties;
}

std::optional<Mention> readMention(const data::Dictionary& dictionary, data::AttributesId set,
                                   const EventForm& form) {
    auto type = data::attributeText(dictionary, set, form.type);
    auto id = mapOf(dictionary, set, form.id);
    if (type.empty() || id.empty())
        return std::nullopt;
    return mentionOf(std::move(type), std::move(id), mapOf(dictionary, set, form.description));
}

std::optional<EntityEvent> readEvent(const data::Dictionary& dictionary,
                                     const data::LogRecord& log) {
    const auto text = [&](std::string_view key) {
        return data::attributeText(dictionary, log.attributes, key);
    };
    // Before log records had a field for it, the event's name was an attribute.
    auto kind = raw(log.eventName) ? std::string(dictionary[log.eventName]) : text("event.name");
    const bool specified = kind == "entity.state" || kind == "entity.delete";
    if (!specified)
        kind = text("otel.entity.event.type");
    if (!specified && kind != "entity_state" && kind != "entity_delete")
        return std::nullopt;
    const auto& form = specified ? kSpecifiedForm : kCollectorForm;
    auto entity = readMention(dictionary, log.attributes, form);
    if (!entity)
        return std::nullopt;

    EntityEvent event{.entity = std::move(*entity),
                      .timeNs = log.bestTimeNs(),
                      .isDelete = kind.ends_with("delete"),
                      .reason = text("entity.delete.reason")};
    const double intervalNs = parseDouble(text(form.interval)).value_or(0) * form.intervalUnitNs;
    if (intervalNs > 0 && intervalNs < 1e18)
        event.intervalNs = static_cast<std::int64_t>(intervalNs);
    for (const auto& item : itemsOf(dictionary, log.attributes, "entity.relationships")) {
        auto relation = data::attributeText(dictionary, item.value.items, "relationship.type");
        if (relation.empty())
            relation = data::attributeText(dictionary, item.value.items, "type");
        if (auto target = readMention(dictionary, item.value.items, kSpecifiedForm))
            event.relations.emplace_back(std::move(relation), std::move(*target));
    }
    return event;
}

} // namespace

std::vector<EntityEvent> entityEvents(const Dataset& data) {
    std::vector<EntityEvent> events;
    for (const auto& log : data.snapshot().logs)
        if (auto event = readEvent(data.dictionary(), log))
            events.push_back(std::move(*event));
    std::ranges::stable_sort(
        events, {}, [](const EntityEvent& each) { return std::pair(each.timeNs, each.isDelete); });
    return events;
}

} // namespace spanfire::query
