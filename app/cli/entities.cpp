#include "cli/source_options.h"
#include "cli/table.h"
#include "model/base/units.h"
#include "model/query/entities/entity_tree.h"

namespace spanfire::cli {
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
void printHistory(const query::Entities& entities) {
    Table table({{"Changes"}, {"Attribute"}, {"Value"}, {"First seen"}, {"Last seen"}});
    bool any = false;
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
            any = true;
        }
    if (any) {
        printLine();
        table.print();
    }
}

void printEntities(const query::Dataset& data, const query::Entities& entities, bool byHost) {
    if (entities.all.empty()) {
        printLine(
            "No entities: the data names no resource. --resource service.name=NAME gives one.");
        return;
    }
    Table table({{"Entity"}, {"Sends"}});
    const auto grouping = byHost ? query::Grouping::ByHost : query::Grouping::ByService;
    for (const auto& row : entityTree(entities, data.dictionary(), grouping))
        table.add({std::string(2 * row.depth, ' ') + row.label, remarkOn(entities, row)});
    table.print();
    printHistory(entities);
}

Run defineEntities(Flags& flags) {
    struct Arguments : SourceOptions {
        bool byHost = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    arguments->declare(flags);
    flags.flag("--by-host", arguments->byHost, "Group the tree by host instead of by service");
    return [arguments] {
        return arguments->answer([&](const query::Dataset& data) -> Result<int> {
            const auto entities = query::entities(data);
            if (!arguments->json) {
                printEntities(data, entities, arguments->byHost);
                return kDone;
            }
            JsonWriter json;
            json.beginObject().key("entities").beginArray();
            for (const auto& entity : entities.all)
                writeEntity(json, entities, entity);
            printJson(json.endArray().endObject());
            return kDone;
        });
    };
}

const Command kEntities(70, "entities", "Services, pods and hosts, with their history",
                        defineEntities);

} // namespace
} // namespace spanfire::cli
