#include "model/answers/entities.h"

namespace spanfire::answers {
namespace {

void writeProperties(JsonWriter& json, std::string_view name, const query::Properties& properties) {
    json.key(name).beginObject();
    for (const auto& [key, value] : properties)
        json.field(key, value);
    json.endObject();
}

void writeSeen(JsonWriter& json, const TimeRange& time) {
    json.field("first_ns", time.empty() ? 0 : time.firstNs);
    json.field("last_ns", time.empty() ? 0 : time.lastNs);
}

void writeEntity(JsonWriter& json, const query::Entities& entities, const query::Entity& entity) {
    json.beginObject().field("type", entity.type).field("name", entity.name);
    writeProperties(json, "id", entity.id);
    writeProperties(json, "description", entity.description);
    json.key("history").beginArray();
    for (const auto& entry : entity.history) {
        writeSeen(json.beginObject().field("key", entry.key).field("value", entry.value),
                  entry.time);
        json.endObject();
    }
    json.endArray().key("related").beginArray();
    for (const auto& [relation, target] : entity.related) {
        json.beginObject().field("relation", relation).field("type", entities.all[target].type);
        writeProperties(json, "id", entities.all[target].id);
        json.endObject();
    }
    json.endArray().field("silent", entity.silent()).field("state", nameOf(entity.state));
    json.fieldOrNull("delete_reason", entity.deleteReason);
    writeSeen(json, entity.time);
    json.key("signals").beginObject();
    json.field("spans", entity.sent.spans).field("samples", entity.sent.samples);
    json.field("linked_samples", entity.sent.linkedSamples);
    json.field("log_records", entity.sent.logRecords);
    json.field("metric_points", entity.sent.metricPoints).endObject();
    json.field("selection", query::toArguments({.where = entity.matchers})).endObject();
}

std::string remarkOn(const query::Entities& entities, const query::EntityRow& row) {
    auto remark = describeSignals(row.sent);
    if (row.kind != query::EntityRow::Kind::Entity)
        return remark;
    const auto& entity = entities.all[*row.entity];
    if (entity.silent()) {
        const auto& caller = entity.callers[0];
        return fmt::format("silent: {} calls it and waits {} a call", caller.service,
                           formatDuration(caller.waitNs / static_cast<double>(caller.calls)));
    }
    if (remark.empty())
        remark = "known from entity events";
    if (entity.state != query::EntityState::Active)
        remark += fmt::format("; {}", nameOf(entity.state));
    return entity.deleteReason.empty() ? remark : remark + ": " + entity.deleteReason;
}

/// Only the attributes that had several values.
Table historyTable(const query::Entities& entities) {
    Table table({{"Changes"}, {"Attribute"}, {"Value"}, {"First seen"}, {"Last seen"}});
    for (const auto& entity : entities.all)
        for (const auto& entry : entity.history) {
            if (std::ranges::equal_range(entity.history, entry.key, {}, &query::HistoryEntry::key)
                    .size() < 2)
                continue;
            const auto date = [&](std::int64_t timeNs) {
                return entry.time.empty() ? "-" : formatTime(timeNs - timeNs % kSecondNs);
            };
            table.add({entity.type + " " + entity.name, entry.key, entry.value,
                       date(entry.time.firstNs), date(entry.time.lastNs)});
        }
    return table;
}

} // namespace

Parameters parametersOf(EntitiesQuestion& question) {
    return {switchParameter("--by-host", question.byHost,
                            "Group the tree by host instead of by service")};
}

Result<EntitiesAnswer> ask(const query::Dataset& data, const EntitiesQuestion& question,
                           const Context& /*context*/) {
    EntitiesAnswer answer{.entities = query::entities(data)};
    answer.tree =
        entityTree(answer.entities, data.dictionary(),
                   question.byHost ? query::Grouping::ByHost : query::Grouping::ByService);
    return answer;
}

void writeJson(JsonWriter& json, const EntitiesAnswer& answer) {
    json.key("entities").beginArray();
    for (const auto& entity : answer.entities.all)
        writeEntity(json, answer.entities, entity);
    json.endArray();
}

Page pageOf(const EntitiesAnswer& answer) {
    if (answer.entities.all.empty())
        return {Paragraph{
            {"No entities: the data names no resource. --resource service.name=NAME gives one."}}};
    Table table({{"Entity"}, {"Sends"}});
    for (const auto& row : answer.tree)
        table.add({std::string(2 * row.depth, ' ') + row.label, remarkOn(answer.entities, row)});
    return {std::move(table), historyTable(answer.entities)};
}

} // namespace spanfire::answers
