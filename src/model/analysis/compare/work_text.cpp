#include "model/analysis/compare/work_text.h"

#include "model/analysis/compare/diff_text.h"
#include "model/base/units.h"

#include <fmt/format.h>

namespace spanfire::analysis {
namespace {

using Origin = WorkScale::Origin;

std::string timesText(double ratio) {
    return formatValue(ratio, "") + " times";
}

std::string describeScale(const Diff& diff) {
    const auto& work = *diff.work;
    if (work.yardsticks == 0)
        return fmt::format("The sides have too few samples in common functions to show how much "
                           "work each did. The new side is taken to have done {} the base's work.",
                           timesText(work.scale.ratio));
    if (work.scale.origin == Origin::EqualWork)
        return "The code that did not change cost the same on both sides, so they are taken to "
               "have done the same work.";
    if (work.scale.origin == Origin::EqualLoad)
        return "The code that did not change cost the same per second on both sides, so the new "
               "side's figures are scaled to the base's duration.";
    return fmt::format("The code that did not change cost {} as much on the new side. That is "
                       "taken as its amount of work, and its figures are divided by it.",
                       timesText(work.scale.ratio));
}

} // namespace

std::string describeUndecided(const Diff& diff) {
    const auto& [base, next] = diff.summary;
    if (diff.work->readings.empty())
        return "Undecided: a benchmark repeats until its time is up, and with nearly all of it in "
               "one function, a slower run has the same profile.";
    if (!diff.work->movedAlike)
        return "Undecided: the answer depends on how much work each side did, and two readings "
               "fit the samples.";
    const bool more = diff.work->readings[1].verdict == Verdict::Increase;
    return fmt::format("Undecided: everything moved alike, from {} to {}. {} look the same.",
                       formatValue(static_cast<double>(base.total.value), diff.type.type.unit),
                       formatValue(static_cast<double>(next.total.value), diff.type.type.unit),
                       more ? "More work and slower code" : "Less work and faster code");
}

std::string describeReading(const Diff& diff, std::size_t reading) {
    const auto& [scale, verdict, total, frame] = diff.work->readings[reading];
    const auto premise =
        scale.origin == Origin::EqualWork ? "If both did the same work"
        : scale.origin == Origin::EqualLoad
            ? "If both had the same load"
            : fmt::format("If the new side did {} the work", timesText(scale.ratio));
    if (verdict == Verdict::NoChange)
        return premise + ", nothing changed.";
    const auto& function = diff.readingFunctions[reading];
    return fmt::format(
        "{}, {} costs {} ({} {} in all).", premise, function.empty() ? "all of the code" : function,
        verdict == Verdict::Increase ? "more" : "less", formatRatio(total), measureName(diff.type));
}

Scaling scalingFor(const Reading& reading) {
    if (reading.scale.origin == Origin::Estimated)
        return {.base = {1}, .next = {reading.scale.ratio}};
    return {reading.scale.origin == Origin::EqualWork ? Basis::Total : Basis::Second};
}

std::string describeWayToDecide(const Diff& diff) {
    std::string text = "To decide, state each side's work with --base-count and --new-count";
    for (const auto& reading : diff.work->readings)
        if (reading.scale.origin != Origin::Estimated)
            text += reading.scale.origin == Origin::EqualWork
                        ? ", or give --per total if it was the same"
                        : ", or give --per second if the load was the same";
    return text + ".";
}

std::vector<std::string> notesOnWork(const Diff& diff) {
    std::vector<std::string> notes;
    if (!diff.work)
        return notes;
    const auto& work = *diff.work;
    if (diff.verdict == Verdict::Undecided)
        notes.emplace_back(
            work.readings.empty()
                ? "The figures assume that each iteration cost the same on both sides."
                : "The figures are those of the first reading.");
    else if (work.scale.origin != Origin::Stated)
        notes.push_back(describeScale(diff));
    if (diff.verdict == Verdict::NoChange && work.scale.origin != Origin::Stated) {
        if (work.movedAlike)
            notes.emplace_back(
                "Everything moved alike. A change in the amount of work and a change "
                "in the speed of all code look the same; if the work was equal, give "
                "--per total.");
        else if (work.yardsticks == 1)
            notes.emplace_back("One function holds nearly all of the cost. If it ran for a fixed "
                               "time, only --base-count and --new-count can show a change in it.");
    }
    if (work.countsWarmUp)
        notes.emplace_back("A profile ran for longer than its benchmark's timed iterations, so its "
                           "count is raised to include the trial runs.");
    if (const auto& [base, next] = diff.summary; base.idle != 0 || next.idle != 0)
        notes.push_back(fmt::format("Left out: idle time, {} in the base and {} on the new side.",
                                    formatValue(base.idle, diff.type.type.unit),
                                    formatValue(next.idle, diff.type.type.unit)));
    if (const auto& [base, next] = diff.summary; base.pageFaults != 0 || next.pageFaults != 0)
        notes.push_back(fmt::format(
            "Left out: page faults, {} in the base and {} on the new side. Their cost varies with "
            "the machine; --per total counts them.",
            formatValue(base.pageFaults, diff.type.type.unit),
            formatValue(next.pageFaults, diff.type.type.unit)));
    return notes;
}

} // namespace spanfire::analysis
