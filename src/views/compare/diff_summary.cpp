#include "views/compare/diff_summary.h"

#include "model/analysis/compare/diff_text.h"
#include "model/analysis/compare/work_text.h"
#include "model/analysis/explain/report.h"
#include "model/base/units.h"
#include "model/layout/frame_names.h"
#include "views/compare/start_comparison.h"
#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {
namespace {

using analysis::Diff;
using Look = Statement::Look;

constexpr std::size_t kMostOperations = 50;

Statement headingOf(const QString& title, const QString& figure = {}) {
    return {.title = title, .look = Look::Muted, .figure = figure, .startsGroup = true};
}

Statement causeStatement(AppState& state, const Diff& diff, const analysis::Cause& cause) {
    const bool isMain = diff.mainCause() && diff.mainCause()->label == cause.label &&
                        diff.mainCause()->change == cause.change;
    const auto* role = cause.change < 0 ? "Saving: " : isMain ? "Cause: " : "Increase: ";
    std::vector<std::string> brief;
    brief.reserve(cause.path.size());
    for (const auto& frame : cause.path)
        brief.emplace_back(layout::withoutPackage(frame));
    const auto remark = qs(qualifyCause(cause)).mid(2);
    return {.title = role + qs(layout::withoutPackage(cause.label)) + qs(presenceMark(diff, cause)),
            .look = isMain         ? Look::Strong
                    : cause.offset ? Look::Muted
                                   : Look::Plain,
            .figure = qs(analysis::formatSigned(cause.change, diff.unit())),
            .detail = isMain ? qs(analysis::describePath(brief, 3) + qualifyCause(cause)) : remark,
            .detailLines = 2,
            .tooltip =
                qs(describeCause(diff, cause) + "\n" + analysis::describePath(cause.path, 20) +
                   (cause.operation.empty() ? "\nClick for its details."
                                            : "\nClick for the spans that spent most in it.")),
            .marked = state.frame().name == cause.label,
            .open = [&state, frame = FrameRef{cause.label, cause.path},
                     traced = !cause.operation.empty()] {
                state.selectFrame(frame);
                state.raise(traced ? ViewId::Spans : ViewId::Details);
            }};
}

void addCauses(AppState& state, const Diff& diff, std::vector<Statement>& list) {
    const auto first = list.size();
    const bool savingsFirst = diff.verdict == analysis::Verdict::Decrease;
    for (const bool savings : {savingsFirst, !savingsFirst})
        for (const auto& cause : savings ? diff.savings : diff.increases)
            list.push_back(causeStatement(state, diff, cause));
    if (list.size() > first)
        list[first].startsGroup = true;
}

void addReadings(AppState& state, const Diff& diff, const std::function<void()>& stateWork,
                 std::vector<Statement>& list) {
    if (diff.verdict != analysis::Verdict::Undecided)
        return;
    for (std::size_t at = 0; const auto& reading : diff.work->readings)
        list.push_back(
            {.title = qs(describeReading(diff, at++)),
             .tooltip = "If you know how much work each side did, click the reading that is right.",
             .open = [&state, scaling = scalingFor(reading)] { rescale(state, scaling); }});
    list.push_back({.title = "To decide, state each side's work…", .open = stateWork});
}

/// "version, pod; same host"
QString changedThings(const std::vector<query::AttributeChange>& changes) {
    const std::pair<std::string_view, QString> things[] = {
        {query::kVersionKey, "version"}, {"k8s.pod.", "pod"},
        {"container.image.", "image"},   {"host.", "host"},
        {"k8s.node.", "node"},           {"cloud.", "cloud"},
        {"process.runtime.", "runtime"}, {"telemetry.", "telemetry SDK"}};
    QStringList changed;
    QStringList same;
    for (const auto& [prefix, name] : things) {
        const auto covers = [&, start = prefix](const auto& each) {
            return each.key.starts_with(start);
        };
        if (std::ranges::any_of(changes,
                                [&](const auto& each) { return covers(each) && each.changed(); }))
            changed.append(name);
        else if (std::ranges::any_of(changes, covers) &&
                 QStringList{"version", "pod", "host"}.contains(name))
            same.append(name);
    }
    if (changed.isEmpty())
        changed.append(qs(changes[0].key));
    return changed.join(", ") + (same.isEmpty() ? "" : "; same " + same.join(", "));
}

/// A trait that only repeats how the sides were chosen says nothing.
bool definesASide(const Diff& diff, const analysis::Trait& trait) {
    return std::ranges::count(diff.sides.next.where, trait.matcher) != 0;
}

Statement traitStatement(AppState& state, const analysis::Trait& trait) {
    const auto percent = [](const analysis::Proportion& part) {
        return QString::number(100 * part.share(), 'f', 0) + "%";
    };
    const auto text = qs(toText(trait.matcher));
    return {.title = text,
            .figure = percent(trait.base) + " → " + percent(trait.next),
            .tooltip =
                text + QString("\n%1 of %2 requests on the base side, %3 of %4 on the new side."
                               "\nClick to compare requests without it and with it.")
                           .arg(trait.base.hits)
                           .arg(trait.base.of)
                           .arg(trait.next.hits)
                           .arg(trait.next.of),
            .open = [&state, matcher = trait.matcher] {
                if (!state.comparison())
                    return;
                auto selection = analysis::narrowed(state.selection(), {.where = {matcher}});
                selection.minDurationNs = selection.maxDurationNs = std::nullopt;
                const query::Selection scope{.where = state.comparison()->next.where};
                state.compare(analysis::matcherSides(scope, matcher), selection);
            }};
}

void addDifferences(AppState& state, const Diff& diff, std::vector<Statement>& list) {
    const auto first = list.size();
    for (const auto& trait : diff.traits)
        if (!definesASide(diff, trait))
            list.push_back(traitStatement(state, trait));
    if (list.size() > first)
        list.insert(list.begin() + static_cast<std::ptrdiff_t>(first),
                    headingOf("What tells them apart", "share"));
    if (diff.attributes.empty() || !diff.attributes[0].changed())
        return;
    const DetailsPage page{"What differs", qs(diff.sides.baseLabel + " → " + diff.sides.nextLabel),
                           changeSections(diff.attributes)};
    list.push_back({.title = "Differs in " + changedThings(diff.attributes),
                    .tooltip = "Click for the attributes of both sides.",
                    .startsGroup = list.size() == first,
                    .open = [&state, page] {
                        state.inspect(page);
                        state.raise(ViewId::Details);
                    }});
}

Statement operationStatement(AppState& state, const Diff& diff,
                             const analysis::OperationChange& row, bool namesService) {
    auto tooltip = fmt::format("{} in {}\nSelf time per request {}.", row.name, row.service,
                               analysis::describeChange(row.selfTimeNs, "ns"));
    if (diff.byRequest)
        tooltip += fmt::format("\nIts own {} {}.", quantityOf(diff),
                               analysis::describeChange(row.cost, diff.type.type.unit));
    const bool moved = row.selfTimeNs.significant() || row.cost.significant();
    return {.title = qs(namesService ? row.service + ": " + row.name : row.name),
            .look = moved ? Look::Plain : Look::Muted,
            .figure = qs(analysis::formatSigned(row.selfTimeNs.change, "ns")),
            .tooltip = qs(tooltip + "\nClick to compare only this operation."),
            .marked = state.selection().operation == row.name,
            .open = [&state, name = row.name] {
                auto selection = state.selection();
                selection.operation = selection.operation == name ? "" : name;
                selection.span.reset();
                selection.trace.reset();
                // The `span.name` matchers and the band picked requests, which the sides still do.
                std::erase_if(selection.where,
                              [](const auto& each) { return each.key == "span.name"; });
                selection.minDurationNs = selection.maxDurationNs = std::nullopt;
                state.select(std::move(selection));
            }};
}

} // namespace

std::vector<Statement> summaryOf(AppState& state, const Diff& diff,
                                 const std::function<void()>& stateWork) {
    std::vector<Statement> list{{.title = qs(describeVerdict(diff))}};
    if (diff.total.tested)
        list[0].tooltip =
            qs(fmt::format("{}\nThe change is {} ({}; 99% confidence over all functions).",
                           describeVerdict(diff), analysis::formatChange(diff.total, diff.unit()),
                           diff.total.significant() ? "significant" : "not significant"));
    if (diff.total.significant() && diff.isDecided())
        list[0].title += " Significant.";
    auto notes = notesOn(diff);
    // The first note is on latency. It leads where the samples do not show what the requests felt.
    if (diff.latencyNs && diff.latencyNs->significant() &&
        !(diff.type.isCpu && diff.total.significant())) {
        list.insert(list.begin(), {.title = qs(notes.front())});
        notes.erase(notes.begin());
    }
    addReadings(state, diff, stateWork, list);
    addCauses(state, diff, list);
    addDifferences(state, diff, list);

    const auto& operations = diff.operations;
    const bool severalServices = std::ranges::any_of(
        operations, [&](const auto& each) { return each.service != operations[0].service; });
    if (!operations.empty())
        list.push_back(headingOf("Operations", "self time per request"));
    for (const auto& row :
         std::span(operations).first(std::min(operations.size(), kMostOperations)))
        list.push_back(operationStatement(state, diff, row, severalServices));
    bool first = true;
    for (const auto& note : notes)
        list.push_back(
            {.title = qs(note), .look = Look::Muted, .startsGroup = std::exchange(first, false)});
    return list;
}

std::vector<DetailsSection> changeSections(const std::vector<query::AttributeChange>& changes) {
    std::vector<DetailsSection> sections{{"Changed"}, {"Unchanged"}};
    for (const auto& change : changes)
        sections[change.changed() ? 0 : 1].rows.push_back(
            {qs(change.key), qs(analysis::describeValues(change))});
    return sections;
}

} // namespace spanfire::views
