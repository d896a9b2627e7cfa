#include "model/answers/diff.h"

#include "model/analysis/compare/diff_text.h"
#include "model/analysis/compare/side_choice.h"

#include <algorithm>
#include <cmath>

namespace spanfire::answers {
namespace {

using analysis::Change;
using analysis::Diff;
using query::Selection;

/// "This pod against the others" needs one side only.
Selection theOthers(const Selection& side) {
    if (side.where.size() != 1 || side != Selection{.where = side.where})
        return {};
    return {.where = {opposite(side.where[0])}};
}

Result<analysis::Sides> sidesOf(const query::Dataset& data, const DiffQuestion& question,
                                const Context& context) {
    const auto& shared = question.selection;
    if (question.base != Selection{} || question.next != Selection{}) {
        const auto base = question.base == Selection{} ? theOthers(question.next) : question.base;
        const auto next = question.next == Selection{} ? theOthers(question.base) : question.next;
        return narrowed(
            shared, analysis::Sides{base, next, analysis::labelOf(base), analysis::labelOf(next)});
    }
    const auto chosen = analysis::chooseSides(
        data, {analysis::kCommandRules, shared, context.sources}, context.stop);
    if (!chosen && chosen.error().code == Errc::NotFound && !shared.minDurationNs &&
        data.types().find(shared.type))
        return fail(Errc::Usage, "{}; give two sources, or --base and --new",
                    chosen.error().message);
    SPANFIRE_TRY(chosen);
    return chosen->rule == analysis::SideRule::Band ? chosen->sides
                                                    : narrowed(shared, chosen->sides);
}

/// Raw figures stay exact integers.
void writeChange(JsonWriter& json, const Change& change) {
    const auto figure = [&](std::string_view name, double value) {
        if (std::abs(value) < 0x1p63 && value == std::trunc(value))
            json.field(name, static_cast<std::int64_t>(value));
        else
            json.field(name, value);
    };
    figure("base", change.base);
    figure("new", change.next);
    figure("change", change.change);
    json.key("interval");
    if (change.tested)
        json.value(std::vector{change.change - change.margin, change.change + change.margin});
    else
        json.value(nullptr);
    json.field("significant", change.significant());
}

void writeChange(JsonWriter& json, std::string_view name, const std::optional<Change>& change) {
    if (!change) {
        json.field(name, nullptr);
        return;
    }
    writeChange(json.key(name).beginObject(), *change);
    json.endObject();
}

void writeSummary(JsonWriter& json, const Diff& diff) {
    json.fieldOrNull("type", diff.type.type.name).field("unit", diff.type.type.unit);
    json.field("per", nameOf(diff.basis)).field("verdict", nameOf(diff.verdict));
    json.field("text", describeVerdict(diff)).field("notes", notesOn(diff));
    for (const auto side : analysis::kBothSides) {
        const bool isBase = side == analysis::kBase;
        const auto& summary = diff.summary[side];
        json.key(isBase ? "base" : "new").beginObject();
        json.field("label", isBase ? diff.sides.baseLabel : diff.sides.nextLabel);
        json.field("total", summary.total.value).field("samples", summary.total.samples);
        json.field("requests", summary.requests).field("seconds", summary.seconds);
        json.field("selection", query::toArguments(isBase ? diff.sides.base : diff.sides.next));
        json.endObject();
    }
    writeChange(json, "total", diff.total);
    writeChange(json, "latency_ns", diff.latencyNs);
    writeChange(json, "unlinked", diff.unlinked);
    json.fieldOrNull("unlinked_per", diff.unlinked ? nameOf(diff.unlinkedBasis) : "");
    if (!diff.cause) {
        json.field("cause", nullptr);
        return;
    }
    const auto& cause = *diff.cause;
    json.key("cause").beginObject().field("function", cause.function).field("path", cause.path);
    json.fieldOrNull("operation", cause.operation).fieldOrNull("service", cause.service);
    json.fieldOrNull("spent_in", cause.spentIn).field("change", cause.change).endObject();
}

void addVerdict(Page& page, const Diff& diff) {
    Table sides({{}, {}, {}});
    sides.add({"Base", diff.sides.baseLabel, describeSide(diff, analysis::kBase)});
    sides.add({"New", diff.sides.nextLabel, describeSide(diff, analysis::kNext)});
    page.emplace_back(std::move(sides));
    Paragraph verdict{notesOn(diff)};
    verdict.lines.insert(verdict.lines.begin(), describeVerdict(diff));
    page.emplace_back(std::move(verdict));
    if (!diff.cause)
        return;
    Preformatted cause{{"Cause: " + describeCause(diff)}};
    const auto& path = diff.cause->path;
    const auto skipped = path.size() > 12 ? path.size() - 10 : 0;
    if (skipped > 0)
        cause.lines.push_back(fmt::format("  ({} outer frames)", skipped));
    for (auto at = skipped; at < path.size(); ++at)
        cause.lines.push_back(std::string(2 + at - skipped, ' ') + path[at]);
    page.emplace_back(std::move(cause));
}

Table traitTable(const Diff& diff) {
    Table table({{"Base", kRight}, {"New", kRight}, {"What tells the sides apart"}});
    for (const auto& trait : diff.traits)
        table.add({formatShare(trait.base.share(), 1), formatShare(trait.next.share(), 1),
                   toText(trait.matcher)});
    return table;
}

std::string markedChange(const Change& change, std::string_view unit) {
    return analysis::formatChange(change, unit) + (change.significant() ? " *" : "  ");
}

Table operationChangeTable(const DiffAnswer& answer) {
    const auto& diff = answer.diff;
    std::vector<Table::Column> columns{{"Self time", kRight}, {"Change  ", kRight}};
    if (diff.byRequest)
        columns.insert(columns.end(),
                       {{"Own " + analysis::measureName(diff.type), kRight}, {"Change  ", kRight}});
    columns.insert(columns.end(), {{"Service"}, {"Operation (new side, per request)"}});
    Table table(columns);
    for (const auto& row : answer.operations) {
        std::vector cells{formatDuration(row.selfTimeNs.next), markedChange(row.selfTimeNs, "ns")};
        if (diff.byRequest)
            cells.insert(cells.end(), {formatValue(row.cost.next, diff.type.type.unit),
                                       markedChange(row.cost, diff.type.type.unit)});
        cells.insert(cells.end(), {row.service, row.name});
        table.add(std::move(cells));
    }
    return table;
}

Table functionChangeTable(const DiffAnswer& answer) {
    const auto& unit = answer.diff.type.type.unit;
    Table table({{"Base", kRight},
                 {"New", kRight},
                 {"Change  ", kRight},
                 {"", kRight},
                 {fmt::format("Function ({}, with callees)", quantityOf(answer.diff))}});
    for (const auto& row : answer.functions)
        table.add({formatValue(row.cost.base, unit), formatValue(row.cost.next, unit),
                   markedChange(row.cost, unit), formatRatio(row.cost),
                   std::string(row.function.label)});
    addPlaces(table, answer.functions, "Source");
    return table;
}

} // namespace

Parameters parametersOf(DiffQuestion& question) {
    const auto setBasis = [&options = question.options](std::string_view text) -> Result<void> {
        options.basis = analysis::basisNamed(text);
        if (options.basis)
            return {};
        return fail(Errc::Usage, "'{}' is not one of request, second and total", text);
    };
    Parameters all{
        {"--per", Parameter::Kind::Text, "request|second|total",
         "What to divide by; by default the first that both sides allow", setBasis},
        textParameter("--within", "NAME", question.options.within,
                      "Of each side's requests, only the work in spans of this name and below"),
        limitParameter(question.limit, "functions and operations"),
        switchParameter("--fail-on-regression", question.failOnRegression,
                        "Exit with 3 on a significant increase")};
    all.back().setsExitStatus = true;
    std::ranges::move(sideParameters("base", question.base), std::back_inserter(all));
    std::ranges::move(sideParameters("new", question.next), std::back_inserter(all));
    return all;
}

Result<DiffAnswer> ask(const query::Dataset& data, const DiffQuestion& question,
                       const Context& context) {
    const auto sides = sidesOf(data, question, context);
    SPANFIRE_TRY(sides);
    auto diff = analysis::diff(data, *sides, question.options, context.stop);
    SPANFIRE_TRY(diff);
    DiffAnswer answer{.diff = std::move(*diff)};
    answer.failsGate = question.failOnRegression && answer.diff.regressed();
    FunctionRefs refs(data);
    for (const auto& change : answer.diff.functions)
        answer.functions.push_back({change, refs.of(change.frame)});
    answer.operations = answer.diff.operations;
    answer.limitRows(answer.functions, question.limit, "function");
    answer.limitRows(answer.operations, question.limit, "operation");
    return answer;
}

void writeJson(JsonWriter& json, const DiffAnswer& answer) {
    const auto& diff = answer.diff;
    writeSummary(json, diff);
    json.key("functions").beginArray();
    for (const auto& row : answer.functions) {
        writeJson(json.beginObject(), row.function);
        writeChange(json, row.cost);
        json.fieldOrNull("status", row.added() ? "added" : row.removed() ? "removed" : "");
        json.endObject();
    }
    json.endArray().key("operations").beginArray();
    for (const auto& row : answer.operations) {
        json.beginObject().field("name", row.name).fieldOrNull("service", row.service);
        writeChange(json, "self_time_ns", row.selfTimeNs);
        writeChange(json, "cost", diff.byRequest ? std::optional(row.cost) : std::nullopt);
        json.endObject();
    }
    json.endArray().key("attributes").beginArray();
    for (const auto& trait : diff.traits) {
        json.beginObject().field("key", trait.matcher.key).field("matcher", toText(trait.matcher));
        json.field("base_share", trait.base.share()).field("new_share", trait.next.share());
        json.endObject();
    }
    json.endArray();
}

Page pageOf(const DiffAnswer& answer) {
    const auto& diff = answer.diff;
    Page page;
    addVerdict(page, diff);
    page.insert(page.end(),
                {traitTable(diff), operationChangeTable(answer), functionChangeTable(answer)});
    if (diff.total.tested || (diff.latencyNs && diff.latencyNs->tested))
        page.emplace_back(
            Paragraph{{"* significant. The intervals hold all at once, with 99% confidence."}});
    return page;
}

} // namespace spanfire::answers
