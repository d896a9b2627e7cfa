// A diff for people: on a terminal, in a pull request and in a spreadsheet.
#include "model/analysis/compare/diff_text.h"
#include "model/analysis/compare/work_text.h"
#include "model/answers/diff.h"
#include "model/base/csv.h"
#include "model/base/units.h"

#include <algorithm>
#include <cmath>

namespace spanfire::answers {
namespace {

using analysis::Cause;
using analysis::Diff;
using analysis::Verdict;

Table sideTable(const Diff& diff, Table table) {
    table.add({"Base", diff.sides.baseLabel, describeSide(diff, analysis::kBase)});
    table.add({"New", diff.sides.nextLabel, describeSide(diff, analysis::kNext)});
    return table;
}

Paragraph verdictParagraph(const Diff& diff) {
    Paragraph paragraph{{describeVerdict(diff)}};
    if (diff.verdict != Verdict::Undecided)
        return paragraph;
    for (std::size_t reading = 0; reading < diff.work->readings.size(); ++reading)
        paragraph.lines.push_back(describeReading(diff, reading));
    paragraph.lines.push_back(describeWayToDecide(diff));
    return paragraph;
}

Paragraph gateParagraph(const DiffAnswer& answer) {
    if (!answer.gating.isAsked())
        return {};
    const auto& diff = answer.diff;
    const auto& threshold = answer.gating.threshold;
    if (!diff.regressed())
        return {{answer.gate == Gate::Undecided ? "The gate fails, since the data cannot decide."
                 : diff.isDecided()             ? "The gate passes."
                                    : "The gate passes, since no regression is shown."}};
    auto size = std::isinf(diff.regression())
                    ? "the base had no such cost"
                    : fmt::format("the largest increase is {} of the base's total",
                                  formatShare(diff.regression(), 1));
    if (threshold)
        size += fmt::format(", and the threshold is {:g}%", 100 * *threshold);
    return {
        {fmt::format("The gate {}: {}.", answer.gate == Gate::Passes ? "passes" : "fails", size)}};
}

/// The cause of an increase, or the largest saving of a decrease.
Preformatted mainCause(const Diff& diff) {
    constexpr std::size_t kMostFrames = 10;
    const auto* cause = diff.mainCause();
    if (!cause)
        return {};
    Preformatted block{
        {(diff.cause ? "Cause: " : "Largest saving: ") + describeCause(diff, *cause)}};
    const auto& path = cause->path;
    const auto skipped = path.size() > kMostFrames + 2 ? path.size() - kMostFrames : 0;
    if (skipped > 0)
        block.lines.push_back(fmt::format("  ({} outer frames)", skipped));
    for (auto at = skipped; at < path.size(); ++at)
        block.lines.push_back(std::string(2 + at - skipped, ' ') + path[at]);
    return block;
}

Table causeTable(const Diff& diff) {
    Table table({{"Change", kRight}, {"Of base", kRight}, {"Each increase and saving"}});
    for (const auto* causes : {&diff.increases, &diff.savings})
        for (const auto& cause : *causes)
            table.add({analysis::formatSigned(cause.change, diff.unit()),
                       formatShare(std::abs(cause.change), std::abs(diff.total.base)),
                       nameCause(diff, cause) + qualifyCause(cause)});
    return table;
}

Table traitTable(const Diff& diff) {
    Table table({{"Base", kRight}, {"New", kRight}, {"What tells the sides apart"}});
    for (const auto& trait : diff.traits)
        table.add({formatShare(trait.base.share(), 1), formatShare(trait.next.share(), 1),
                   toText(trait.matcher)});
    return table;
}

std::string markedChange(const analysis::Change& change, std::string_view unit) {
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
            cells.insert(cells.end(), {formatValue(row.cost.next, diff.unit()),
                                       markedChange(row.cost, diff.unit())});
        cells.insert(cells.end(), {row.service, row.name});
        table.add(std::move(cells));
    }
    return table;
}

Table functionChangeTable(const DiffAnswer& answer) {
    const auto unit = answer.diff.unit();
    Table table({{"Base", kRight},
                 {"New", kRight},
                 {"Change  ", kRight},
                 {"", kRight},
                 {fmt::format("Function ({}, with callees)", quantityOf(answer.diff))}});
    for (const auto& row : answer.functions)
        table.add({analysis::formatFigure(row.cost.base, unit),
                   analysis::formatFigure(row.cost.next, unit), markedChange(row.cost, unit),
                   formatRatio(row.cost), std::string(row.function.label)});
    addPlaces(table, answer.functions, "Source");
    return table;
}

Page detailsOf(const DiffAnswer& answer) {
    const auto& diff = answer.diff;
    Page page{traitTable(diff), operationChangeTable(answer), functionChangeTable(answer)};
    if (diff.total.tested || (diff.latencyNs && diff.latencyNs->tested))
        page.emplace_back(
            Paragraph{{"* significant. The intervals hold all at once, with 99% confidence."}});
    return page;
}

} // namespace

Page pageOf(const DiffAnswer& answer) {
    const auto& diff = answer.diff;
    auto verdict = verdictParagraph(diff);
    std::ranges::move(notesOn(diff), std::back_inserter(verdict.lines));
    Page page{sideTable(diff, Table({{}, {}, {}})), verdict, gateParagraph(answer),
              mainCause(diff)};
    if (diff.increases.size() + diff.savings.size() > (diff.mainCause() ? 1 : 0))
        page.emplace_back(causeTable(diff));
    std::ranges::move(detailsOf(answer), std::back_inserter(page));
    return page;
}

std::string toMarkdown(const DiffAnswer& answer) {
    constexpr std::string_view kHeadlines[] = {
        "costs more", "costs less", "no clear change", "too few requests", "no samples to compare",
        "undecided"};
    const auto& diff = answer.diff;
    const Page summary{verdictParagraph(diff),
                       gateParagraph(answer),
                       causeTable(diff),
                       mainCause(diff),
                       sideTable(diff, Table({{"Side"}, {"Data"}, {"Measured"}})),
                       Paragraph{notesOn(diff)}};
    auto details = detailsOf(answer);
    if (!answer.leftOut.empty())
        details.emplace_back(Paragraph{{"Not listed: " + answer.leftOut + "."}});
    return fmt::format(
        "### Spanfire: {}\n\n{}\n<details><summary>All changes</summary>\n\n{}\n</details>\n",
        kHeadlines[raw(diff.verdict)], toMarkdown(summary), toMarkdown(details));
}

std::string toCsv(const DiffAnswer& answer) {
    const auto& diff = answer.diff;
    const auto measure =
        diff.basis == analysis::Basis::Share
            ? diff.type.type.name + " share"
            : fmt::format("{} {} {}", diff.type.type.name, diff.unit(), basisWords(diff));
    Csv csv;
    csv.row("function", "file", "base " + measure, "new " + measure, "change", "interval",
            "significant");
    for (const auto& row : answer.functions)
        csv.row(row.function.name, row.function.file, row.cost.base, row.cost.next, row.cost.change,
                row.cost.margin,
                !row.cost.tested         ? "not tested"
                : row.cost.significant() ? "yes"
                                         : "no");
    return csv.finish();
}

} // namespace spanfire::answers
