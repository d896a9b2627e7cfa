#include "model/analysis/compare/diff_text.h"

#include "model/analysis/compare/work_text.h"
#include "model/base/units.h"

#include <algorithm>
#include <cmath>

namespace spanfire::analysis {
namespace {

std::string countText(std::size_t count, std::string_view noun) {
    return countOf(static_cast<std::int64_t>(count), noun);
}

std::string listValues(const std::vector<std::string>& values) {
    if (values.empty())
        return "(none)";
    if (values.size() > 2)
        return fmt::format("{} and {} more", values[0], values.size() - 1);
    return values.size() == 1 ? values[0] : values[0] + ", " + values[1];
}

std::string describeWhatHeld(const Diff& diff) {
    if (!diff.increases.empty() || !diff.savings.empty())
        return "Work moved between functions, with no significant change";
    const double floor = diff.floor * std::abs(diff.total.base);
    const auto& functions = diff.stacks.functions;
    if (std::ranges::any_of(functions, [&](const Change& each) { return each.matters(floor); }))
        return "No significant change in the total or in the program's own functions";
    if (diff.total.significant() || std::ranges::any_of(functions, &Change::significant))
        return fmt::format("No significant change of {:g}% or more", 100 * diff.floor);
    return "No significant change";
}

std::string describeNoChange(const Diff& diff) {
    const auto verdict = describeWhatHeld(diff);
    if (diff.basis == Basis::Share)
        return verdict + " in any function's share.";
    return fmt::format("{}: {} is {} against {} ({}).", verdict, quantityOf(diff),
                       formatValue(diff.total.next, diff.unit()),
                       formatValue(diff.total.base, diff.unit()),
                       formatChange(diff.total, diff.unit()));
}

std::string describeClearChange(const Diff& diff) {
    const bool grew = diff.verdict == Verdict::Increase;
    const auto* cause = diff.mainCause();
    const auto culprit = cause ? cause->label : "some of the code";
    if (diff.basis == Basis::Share)
        return fmt::format("{} has a {} share of the {}.", culprit, grew ? "larger" : "smaller",
                           measureName(diff.type));
    const auto total = quantityOf(diff) + " " + describeChange(diff.total, diff.unit());
    if (grew ? diff.total.increased() : diff.total.decreased())
        return total + (cause ? "." : ", with no one function as the clear cause.");
    if (diff.total.significant())
        return fmt::format("{}, but {} costs {}.", total, culprit, grew ? "more" : "less");
    return fmt::format("{} went from {} to {} ({}), and {} clearly costs {}.", quantityOf(diff),
                       formatValue(diff.total.base, diff.unit()),
                       formatValue(diff.total.next, diff.unit()), formatRatio(diff.total), culprit,
                       grew ? "more" : "less");
}

std::string describeNoSamples(const Diff& diff) {
    const auto& [base, next] = diff.summary;
    if (base.total == query::Cost{} && next.total == query::Cost{})
        return "Neither side has samples, so only their spans are compared.";
    return fmt::format("The {} side has no {} samples, so costs cannot be compared.",
                       base.total == query::Cost{} ? "base" : "new", measureName(diff.type));
}

} // namespace

std::string formatFigure(double value, std::string_view unit) {
    return unit == kShareUnit ? fmt::format("{:.1f}%", 100 * value) : formatValue(value, unit);
}

std::string formatSigned(double value, std::string_view unit) {
    return (value > 0 ? "+" : "") + formatFigure(value, unit);
}

std::string formatChange(const Change& change, std::string_view unit) {
    const auto text = formatSigned(change.change, unit);
    return change.tested && change.margin > 0 ? text + " ± " + formatFigure(change.margin, unit)
                                              : text;
}

std::string formatRatio(const Change& change) {
    if (change.base == 0 || change.next == 0)
        return change.base != 0 ? "removed" : change.next != 0 ? "added" : "";
    const double growth = change.change / std::abs(change.base);
    if (growth == 0)
        return "0%";
    if (growth >= 1)
        return fmt::format("{:.{}f}×", growth + 1, growth < 9 ? 1 : 0);
    return fmt::format("{:+.{}f}%", 100 * growth, std::abs(growth) < 0.1 ? 1 : 0);
}

std::string describeChange(const Change& change, std::string_view unit) {
    const auto range =
        fmt::format("{} to {}", formatValue(change.base, unit), formatValue(change.next, unit));
    if (!change.tested)
        return "went from " + range;
    if (!change.significant())
        return fmt::format("did not change significantly ({})", range);
    // After reweighing, the unweighted means may even move in the opposite direction.
    const bool reweighed =
        std::abs(change.next - change.base - change.change) > 0.25 * std::abs(change.change);
    if (reweighed)
        return fmt::format("{} by {} at the same mix of requests",
                           change.change > 0 ? "rose" : "fell",
                           formatValue(std::abs(change.change), unit));
    const bool hasRatio = change.base != 0 && change.next != 0;
    return fmt::format("{} from {}{}", change.change > 0 ? "rose" : "fell", range,
                       hasRatio ? " (" + formatRatio(change) + ")" : "");
}

std::string measureName(const query::TypeEntry& type) {
    return type.isCpu && nanosecondsPer(type.type.unit) ? "CPU" : type.type.name;
}

std::string_view basisWords(Basis basis) {
    constexpr std::string_view kWords[] = {"per request", "per second", "in total", "at equal work",
                                           "as a share"};
    return kWords[raw(basis)];
}

std::string_view basisWords(const Diff& diff) {
    return diff.sides.scaling.statesWork() ? "per unit of work" : basisWords(diff.basis);
}

std::string quantityOf(const Diff& diff) {
    return fmt::format("{} {}", measureName(diff.type), basisWords(diff));
}

std::string describeSide(const Diff& diff, std::size_t side) {
    const auto& summary = diff.summary[side];
    std::string text = summary.requests > 0 ? countText(summary.requests, "request") + ", " : "";
    if (summary.total == query::Cost{})
        return text + "no samples";
    text += fmt::format("{} {}",
                        formatValue(static_cast<double>(summary.total.value), diff.type.type.unit),
                        measureName(diff.type));
    if (nanosecondsPer(diff.type.type.unit))
        text += " in " + countOf(summary.total.samples, "sample");
    if (summary.seconds > 0 && !diff.byRequest)
        text += " over " + formatDuration(summary.seconds * kSecondNs);
    if (diff.work && diff.sides.scaling.statesWork())
        text += fmt::format(", for {} unit{} of work", formatValue(diff.work->units[side], ""),
                            diff.work->units[side] == 1 ? "" : "s");
    return text;
}

std::string describeVerdict(const Diff& diff) {
    if (diff.verdict == Verdict::NoSamples)
        return describeNoSamples(diff);
    if (diff.verdict == Verdict::NoChange)
        return describeNoChange(diff);
    if (diff.verdict == Verdict::TooFewRequests)
        return fmt::format("Too few requests to tell a change from noise: {} and {}, where each "
                           "side needs {}.",
                           diff.summary[kBase].requests, diff.summary[kNext].requests,
                           kMinRequests);
    return diff.verdict == Verdict::Undecided ? describeUndecided(diff) : describeClearChange(diff);
}

std::string_view presenceMark(const Diff& diff, const Cause& cause) {
    // Typical requests that never reach a function do not make it new.
    if (diff.sides.base.hasBand())
        return "";
    return cause.cost.base == 0 ? " (new)" : cause.cost.next == 0 ? " (gone)" : "";
}

std::string nameCause(const Diff& diff, const Cause& cause) {
    return fmt::format("{}{}{}", cause.label, presenceMark(diff, cause),
                       cause.operation.empty() ? "" : " in " + cause.operation);
}

std::string qualifyCause(const Cause& cause) {
    const auto* verb = cause.change > 0 ? ", spent in " : ", saved in ";
    return (cause.spentIn.empty() ? "" : verb + cause.spentIn) +
           (cause.offset ? "; offset by the code around it" : "");
}

std::string describeCause(const Diff& diff, const Cause& cause) {
    return fmt::format("{}: {} {}{}", nameCause(diff, cause),
                       formatSigned(cause.change, diff.unit()), basisWords(diff),
                       qualifyCause(cause));
}

std::vector<std::string> notesOn(const Diff& diff) {
    std::vector<std::string> notes;
    if (diff.latencyNs)
        notes.push_back(fmt::format("Mean latency {}.", describeChange(*diff.latencyNs, "ns")));
    if (diff.unlinked)
        notes.push_back(fmt::format("Outside requests, {} {} {}.", measureName(diff.type),
                                    basisWords(diff.unlinkedBasis),
                                    describeChange(*diff.unlinked, diff.type.type.unit)));
    std::ranges::move(notesOnWork(diff), std::back_inserter(notes));
    if (diff.reweighed)
        notes.emplace_back("The sides serve a different mix of operations, so each change is given "
                           "at the new side's mix, over the operations that both serve.");
    const auto& [base, next] = diff.summary;
    if (const auto left = base.unprofiledRequests + next.unprofiledRequests; left > 0)
        notes.push_back(
            fmt::format("Left out: {} that no profile covers.", countText(left, "request")));
    notes.insert(notes.end(), diff.caveats.begin(), diff.caveats.end());
    return notes;
}

std::string describeValues(const query::AttributeChange& change) {
    return change.changed() ? listValues(change.before) + " → " + listValues(change.after)
                            : listValues(change.after);
}

} // namespace spanfire::analysis
