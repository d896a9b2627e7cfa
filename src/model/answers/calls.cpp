#include "model/answers/calls.h"

#include "model/query/samples/neighbours.h"

namespace spanfire::answers {
namespace {

void writeCalls(JsonWriter& json, std::string_view name,
                const std::vector<CallsAnswer::Row>& rows) {
    json.key(name).beginArray();
    for (const auto& row : rows) {
        writeJson(json.beginObject(), row.function);
        json.field("total", row.total).endObject();
    }
    json.endArray();
}

/// Its shares are of the function's total.
Table callTable(const FunctionCost& cost, std::string title,
                const std::vector<CallsAnswer::Row>& rows) {
    Table table({{"TOTAL", kRight}, {"%", kRight}, {std::move(title)}});
    for (const auto& row : rows)
        table.add({cost.summary.format(row.total),
                   formatShare(static_cast<double>(row.total), static_cast<double>(cost.total)),
                   std::string(row.function.label)});
    addPlaces(table, rows);
    return table;
}

} // namespace

Parameters parametersOf(CallsQuestion& question) {
    return {functionParameter(question.function),
            limitParameter(question.limit, "callers and callees")};
}

Result<CallsAnswer> ask(const query::Dataset& data, const CallsQuestion& question,
                        const Context& context) {
    const auto function = findFunction(data, question.function);
    SPANFIRE_TRY(function);
    const auto samples = query::selectSamples(data, question.selection, {}, context.stop);
    SPANFIRE_TRY(samples);
    auto found = query::neighboursOf(samples->tree, data.frames(), *function);
    const auto cost =
        functionCost(data, question.selection, *samples, found.function, context.stop);
    SPANFIRE_TRY(cost);
    CallsAnswer answer{.cost = *cost};
    answer.limitRows(found.callers, question.limit, "caller");
    answer.limitRows(found.callees, question.limit, "callee");
    FunctionRefs refs(data);
    for (const auto& row : found.callers)
        answer.callers.push_back({refs.of(row.frame), row.total.value});
    for (const auto& row : found.callees)
        answer.callees.push_back({refs.of(row.frame), row.total.value});
    return answer;
}

void writeJson(JsonWriter& json, const CallsAnswer& answer) {
    writeJson(json, answer.cost);
    writeCalls(json, "callers", answer.callers);
    writeCalls(json, "callees", answer.callees);
}

Page pageOf(const CallsAnswer& answer) {
    return {paragraphOf(answer.cost), callTable(answer.cost, "CALLER", answer.callers),
            callTable(answer.cost, "CALLEE", answer.callees)};
}

} // namespace spanfire::answers
