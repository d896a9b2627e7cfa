#include "cli/source_options.h"
#include "cli/table.h"
#include "model/analysis/diff_text.h"
#include "model/base/units.h"

#include <algorithm>
#include <cmath>

namespace spanfire::cli {
namespace {

using analysis::Change;
using analysis::Diff;
using query::Selection;

constexpr int kRegressed = 3;

struct DiffArguments : SourceOptions {
    Selection base;
    Selection next;
    analysis::DiffOptions options;
    std::size_t limit = 20;
    bool failOnRegression = false;
};

/// "This pod against the others" needs one side only.
Selection theOthers(const Selection& side) {
    if (side.where.size() != 1 || side != Selection{.where = side.where})
        return {};
    return {.where = {opposite(side.where[0])}};
}

Result<analysis::Sides> chooseSides(const query::Dataset& data, const DiffArguments& arguments) {
    const auto& shared = arguments.selection;
    if (arguments.base != Selection{} || arguments.next != Selection{}) {
        const auto base =
            arguments.base == Selection{} ? theOthers(arguments.next) : arguments.base;
        const auto next =
            arguments.next == Selection{} ? theOthers(arguments.base) : arguments.next;
        return narrowed(
            shared, analysis::Sides{base, next, analysis::labelOf(base), analysis::labelOf(next)});
    }
    if (arguments.sources.size() == 2)
        return narrowed(shared, analysis::sourceSides(arguments.sources[0], arguments.sources[1]));
    if (shared.minDurationNs)
        return analysis::slowAgainstTypical(data, shared);
    const auto deploy = analysis::lastDeploy(data, shared);
    if (!deploy && deploy.error().code == Errc::NotFound && data.types().find(shared.type))
        return fail(Errc::Usage, "{}; give two sources, or --base and --new",
                    deploy.error().message);
    SPANFIRE_TRY(deploy);
    return narrowed(shared, analysis::versionSides(*deploy));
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

void printDiffJson(const query::Dataset& data, const Diff& diff) {
    JsonWriter json;
    writeSummary(json.beginObject(), diff);
    json.key("functions").beginArray();
    for (const auto& row : diff.functions) {
        writeChange(json.beginObject().field("name", data.frames().name(row.frame)), row.cost);
        json.fieldOrNull("status", row.added() ? "added" : row.removed() ? "removed" : "");
        json.endObject();
    }
    json.endArray().key("operations").beginArray();
    for (const auto& row : diff.operations) {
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
    printJson(json.endArray().endObject());
}

void printVerdict(const Diff& diff) {
    Table sides({{}, {}, {}});
    sides.add({"Base", diff.sides.baseLabel, describeSide(diff, analysis::kBase)});
    sides.add({"New", diff.sides.nextLabel, describeSide(diff, analysis::kNext)});
    sides.print();
    printLine();
    printLine(describeVerdict(diff));
    for (const auto& note : notesOn(diff))
        printLine(note);
    if (!diff.cause)
        return;
    printLine();
    printLine("Cause: " + describeCause(diff));
    const auto& path = diff.cause->path;
    const auto skipped = path.size() > 12 ? path.size() - 10 : 0;
    if (skipped > 0)
        printLine(fmt::format("  ({} outer frames)", skipped));
    for (auto at = skipped; at < path.size(); ++at)
        printLine(std::string(2 + at - skipped, ' ') + path[at]);
}

void printTraits(const Diff& diff) {
    constexpr auto kRight = Table::Align::Right;
    Table table({{"Base", kRight}, {"New", kRight}, {"What tells the sides apart"}});
    for (const auto& trait : diff.traits)
        table.add({formatShare(trait.base.share(), 1), formatShare(trait.next.share(), 1),
                   toText(trait.matcher)});
    printLine();
    table.print();
}

std::string markedChange(const Change& change, std::string_view unit) {
    return analysis::formatChange(change, unit) + (change.significant() ? " *" : "  ");
}

void printOperations(const Diff& diff) {
    constexpr auto kRight = Table::Align::Right;
    std::vector<Table::Column> columns{{"Self time", kRight}, {"Change  ", kRight}};
    if (diff.byRequest)
        columns.insert(columns.end(),
                       {{"Own " + analysis::measureName(diff.type), kRight}, {"Change  ", kRight}});
    columns.insert(columns.end(), {{"Service"}, {"Operation (new side, per request)"}});
    Table table(columns);
    for (const auto& row : diff.operations) {
        std::vector cells{formatDuration(row.selfTimeNs.next), markedChange(row.selfTimeNs, "ns")};
        if (diff.byRequest)
            cells.insert(cells.end(), {formatValue(row.cost.next, diff.type.type.unit),
                                       markedChange(row.cost, diff.type.type.unit)});
        cells.insert(cells.end(), {row.service, row.name});
        table.add(std::move(cells));
    }
    printLine();
    table.print();
}

void printFunctionChanges(const query::Dataset& data, const Diff& diff) {
    constexpr auto kRight = Table::Align::Right;
    const auto& unit = diff.type.type.unit;
    Table table({{"Base", kRight},
                 {"New", kRight},
                 {"Change  ", kRight},
                 {"", kRight},
                 {fmt::format("Function ({}, with callees)", quantityOf(diff))}});
    for (const auto& [frame, cost] : diff.functions)
        table.add({formatValue(cost.base, unit), formatValue(cost.next, unit),
                   markedChange(cost, unit), formatRatio(cost),
                   std::string(data.frames().name(frame))});
    printLine();
    table.print();
}

void printDiff(const query::Dataset& data, const Diff& diff, std::size_t functionsLeftOut) {
    printVerdict(diff);
    if (!diff.traits.empty())
        printTraits(diff);
    if (!diff.operations.empty())
        printOperations(diff);
    if (!diff.functions.empty())
        printFunctionChanges(data, diff);
    printLeftOut(functionsLeftOut, "function");
    if (diff.total.tested || (diff.latencyNs && diff.latencyNs->tested)) {
        printLine();
        printLine("* significant. The intervals hold all at once, with 99% confidence.");
    }
}

Result<int> answerDiff(const query::Dataset& data, const DiffArguments& arguments) {
    const auto sides = chooseSides(data, arguments);
    SPANFIRE_TRY(sides);
    auto diff = analysis::diff(data, *sides, arguments.options);
    SPANFIRE_TRY(diff);
    const auto functionCount = diff->functions.size();
    if (arguments.limit > 0) {
        diff->functions.resize(std::min(diff->functions.size(), arguments.limit));
        diff->operations.resize(std::min(diff->operations.size(), arguments.limit));
    }
    if (arguments.json)
        printDiffJson(data, *diff);
    else
        printDiff(data, *diff, functionCount - diff->functions.size());
    return arguments.failOnRegression && diff->regressed() ? kRegressed : kDone;
}

void addSideFlags(Flags& flags, const std::string& side, Selection& target) {
    for (const auto& flag : query::selectionFlags()) {
        const auto apply = [&](std::string_view value) { return flag.apply(target, value); };
        if (flag.sideSuffix)
            flags.parsed(fmt::format("--{}{}", side, *flag.sideSuffix), flag.valueName, apply,
                         fmt::format("{} for the {} side alone", flag.name, side));
    }
}

Run defineDiff(Flags& flags) {
    const auto arguments = std::make_shared<DiffArguments>();
    const auto setBasis = [arguments](std::string_view text) -> Result<void> {
        arguments->options.basis = analysis::basisNamed(text);
        if (arguments->options.basis)
            return {};
        return fail(Errc::Usage, "'{}' is not one of request, second and total", text);
    };
    arguments->declare(flags);
    flags.parsed("--per", "request|second|total", setBasis,
                 "What to divide by; by default the first that both sides allow");
    flags.text("--within", "NAME", arguments->options.within,
               "Of each side's requests, only the work in spans of this name and below");
    flags.number("--limit", arguments->limit, "Functions and operations to list; 0 for all");
    flags.flag("--fail-on-regression", arguments->failOnRegression,
               "Exit with 3 on a significant increase");
    flags.heading("Sides (by default two sources, a duration band against typical requests, or the "
                  "last deploy)");
    addSideFlags(flags, "base", arguments->base);
    addSideFlags(flags, "new", arguments->next);
    addSelectionFlags(flags, arguments->selection);
    return [arguments] {
        return arguments->answer(
            [&](const query::Dataset& data) { return answerDiff(data, *arguments); });
    };
}

const Command kDiff(80, "diff", "Compare two versions, files or time ranges, and name the cause",
                    defineDiff);

} // namespace
} // namespace spanfire::cli
