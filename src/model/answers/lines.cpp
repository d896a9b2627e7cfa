#include "model/answers/lines.h"

#include "model/answers/source_folder.h"
#include "model/query/samples/line_costs.h"

#include <cmath>
#include <map>

namespace spanfire::answers {
namespace {

/// A file that cannot be read, or that may be the wrong one, gets a sentence in the note.
Result<void> addSourceText(LinesAnswer& answer, const query::Frame& function,
                           const Context& context) {
    std::map<std::string, std::vector<LinesAnswer::Row*>> byFile;
    for (auto& row : answer.rows)
        if (row.line > 0 && !(row.file.empty() && impliedSourceFile(function).empty()))
            byFile[row.file].push_back(&row);
    auto& summary = answer.cost.summary;
    for (const auto& [file, rows] : byFile) {
        const auto source = readSourceOf(function, file, context.sourceFolder, context.stop);
        if (context.stop.stop_requested())
            return cancelled();
        if (!source) {
            summary.addNote(source.error().message + ".");
            continue;
        }
        if (source->ambiguous)
            summary.addNote(fmt::format("Several files are named {}; the text is that of {}.",
                                        source->path.filename().string(), source->path.string()));
        bool isTooShort = false;
        for (auto* row : rows) {
            if (row->line <= std::ssize(source->lines))
                row->text = source->lines[row->line - 1];
            isTooShort |= !row->text;
        }
        if (isTooShort)
            summary.addNote(fmt::format("{} is shorter than the file that was profiled.",
                                        source->path.string()));
    }
    return {};
}

} // namespace

Parameters parametersOf(LinesQuestion& question) {
    return {functionParameter(question.function), limitParameter(question.limit, "lines")};
}

Result<LinesAnswer> ask(const query::Dataset& data, const LinesQuestion& question,
                        const Context& context) {
    const auto function = findFunction(data, question.function);
    SPANFIRE_TRY(function);
    const auto samples =
        query::selectSamples(data, question.selection, {.keepSamples = true}, context.stop);
    SPANFIRE_TRY(samples);
    const auto costs = query::lineCosts(data, *samples, *function, context.stop);
    SPANFIRE_TRY(costs);
    const auto cost = functionCost(data, question.selection, *samples,
                                   {*function, costs->self, costs->total}, context.stop);
    SPANFIRE_TRY(cost);
    LinesAnswer answer{.cost = *cost, .withText = !context.sourceFolder.empty()};
    for (const auto& line : costs->lines)
        if (line.self.value != 0 || line.total.value != 0)
            answer.rows.push_back({line.file, line.line, line.self.value, line.total.value});
    if (costs->byTicks)
        answer.cost.summary.addNote(query::kTicksNote);
    else if (cost->total != 0 &&
             std::ranges::none_of(answer.rows, [](const auto& row) { return row.line > 0; }))
        answer.cost.summary.addNote("The profile has no line numbers for this function.");
    std::ranges::stable_sort(answer.rows, std::greater(), [](const auto& row) {
        return std::abs(static_cast<long double>(row.total));
    });
    answer.limitRows(answer.rows, question.limit, "line");
    if (answer.withText)
        SPANFIRE_TRY(addSourceText(answer, data.frames()[*function], context));
    return answer;
}

void writeJson(JsonWriter& json, const LinesAnswer& answer) {
    writeJson(json, answer.cost);
    json.key("lines").beginArray();
    for (const auto& row : answer.rows) {
        json.beginObject().fieldOrNull("file", row.file);
        json.field("line", row.line > 0 ? std::optional(row.line) : std::nullopt);
        json.field("self", row.self).field("total", row.total);
        if (answer.withText)
            json.field("text", row.text);
        json.endObject();
    }
    json.endArray();
}

Page pageOf(const LinesAnswer& answer) {
    const auto& summary = answer.cost.summary;
    Table table({{"SELF", kRight}, {"TOTAL", kRight}, {"%", kRight}, {"LINE"}});
    if (answer.withText)
        table.columns.push_back({"TEXT"});
    for (const auto& row : answer.rows)
        table.add(
            {summary.format(row.self), summary.format(row.total),
             formatShare(static_cast<double>(row.total), static_cast<double>(answer.cost.total)),
             fmt::format("{}:{}", row.file.empty() ? "?" : baseName(row.file),
                         row.line > 0 ? std::to_string(row.line) : "?"),
             row.text ? std::string(trim(*row.text)) : ""});
    return {paragraphOf(answer.cost), std::move(table)};
}

} // namespace spanfire::answers
