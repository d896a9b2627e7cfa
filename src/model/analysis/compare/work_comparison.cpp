#include "model/analysis/compare/work_comparison.h"

#include "model/analysis/compare/run_noise.h"
#include "model/analysis/compare/work_scale.h"
#include "model/base/time.h"

#include <algorithm>
#include <cmath>

namespace spanfire::analysis {
namespace {

using Origin = WorkScale::Origin;

/// Another scale makes the verdict undecided if it gives the opposite and is this likely,
constexpr double kLeastChanceOfOpposite = 0.05;
/// or if it gives no change and is this likely.
constexpr double kLeastChanceOfNoChange = 0.3;
/// Recordings that were set to one length differ by no more.
constexpr double kSameLength = 0.05;
/// So many functions that all take a little longer show a slower machine, not a change to each.
constexpr std::size_t kFunctionsForDrift = 3;
/// A program that is busy for this share of its time runs for as long as its work takes.
constexpr double kBusyShare = 0.8;
/// Figures that differ by no more agree.
constexpr double kStandardErrors = 2;

bool isChange(Verdict verdict) {
    return verdict == Verdict::Increase || verdict == Verdict::Decrease;
}

/// `go test` finds its number of iterations by trial runs, which are in the profile but not in the
/// count. They take as long each as the counted ones.
double unitsWithWarmUp(const WorkCount& count, double profileSeconds) {
    constexpr double kOverheadShare = 0.1;
    constexpr double kOverheadSeconds = 0.25;
    constexpr double kMostTimesLonger = 3;
    const bool ranLonger =
        profileSeconds > (1 + kOverheadShare) * count.timedSeconds + kOverheadSeconds &&
        profileSeconds < kMostTimesLonger * count.timedSeconds;
    return ranLonger ? std::round(count.units * profileSeconds / count.timedSeconds) : count.units;
}

class WorkComparer {
public:
    WorkComparer(const query::CallTree& tree, const Ownership& ownership,
                 const PerSide<std::vector<StackSample>>& samples, const Recordings& recordings,
                 double alpha, double floorShare)
        : tree_(tree), ownership_(ownership), samples_(samples), recordings_(recordings),
          alpha_(alpha), floorShare_(floorShare) {
        for (const auto side : kBothSides)
            for (const auto& sample : samples[side])
                total_.add(side, sample.cost);
        if (const auto [base, next] = recordings.seconds; base > 0 && next > 0)
            timeRatio_ = next / base;
    }

    WorkComparison stated() const {
        const PerSide<WorkCount> counts{recordings_.scaling.base, recordings_.scaling.next};
        WorkComparison made;
        for (const auto side : kBothSides) {
            made.units[side] = recordings_.areBenchmarks
                                   ? unitsWithWarmUp(counts[side], recordings_.seconds[side])
                                   : counts[side].units;
            made.countsWarmUp = made.countsWarmUp || made.units[side] != counts[side].units;
        }
        made.scale = {made.units[kNext] / made.units[kBase], Origin::Stated};
        made.judgement = judgeAt(made.units, 0);
        return made;
    }

    WorkComparison estimated() const {
        auto [fits, functions] = fitScales(tree_, ownership_, samples_, naturalRatios());
        // With no function in common, only the totals can be compared.
        if (fits.empty())
            fits = {{.ratio = plainRatio()}};
        WorkComparison made{
            {.scale = scaleOf(fits[0].ratio), .units = {1, fits[0].ratio}, .yardsticks = functions},
            judgeAt({1, fits[0].ratio}, fits[0].error)};
        const auto best = readingOf(made.judgement, made.scale.ratio);
        const auto rival = isChange(best.verdict) ? rivalOfChange(made.judgement, fits)
                                                  : rivalOfNoChange(functions);
        made.movedAlike = !isChange(best.verdict) && !recordings_.areBenchmarks &&
                          recordings_.sameUnit && (rival || !totalsFit(1, kMachineDeviation));
        if (rival)
            made.readings = {best, *rival};
        if (rival || (!isChange(best.verdict) && recordings_.areBenchmarks && functions < 2))
            made.judgement.verdict = Verdict::Undecided;
        return made;
    }

private:
    Judgement judgeAt(const PerSide<double>& units, double scaleError) const {
        auto stacks = diffCounts(tree_, samples_, units, alpha_, ownership_);
        allowForSeparateRuns(stacks, tree_, ownership_,
                             {.scale = units[kNext] / units[kBase],
                              .scaleError = scaleError,
                              .isTime = recordings_.isTime});
        return judge(tree_, std::move(stacks), ownership_, floorShare_);
    }

    WorkScale scaleOf(double ratio) const {
        return {ratio, ratio == 1            ? Origin::EqualWork
                       : ratio == timeRatio_ ? Origin::EqualLoad
                                             : Origin::Estimated};
    }

    Reading readingOf(const Judgement& judgement, double ratio) const {
        const auto* site = judgement.mainSite();
        return {scaleOf(ratio), judgement.verdict, judgement.stacks.total(),
                site ? tree_.frame[site->node] : query::FrameId{}};
    }

    /// Whether the new total is this many times the base's, within noise.
    bool totalsFit(double ratio, double deviation) const {
        const double variance =
            1 / total_.samples(kBase) + 1 / total_.samples(kNext) + deviation * deviation;
        return std::abs(std::log(total_.value[kNext] / total_.value[kBase] / ratio)) <=
               kStandardErrors * std::sqrt(variance);
    }

    bool lastEquallyLong() const {
        return timeRatio_ && std::abs(std::log(*timeRatio_)) <= kSameLength;
    }

    /// A profiler that was told to record a server for 30 s, and then for 60 s.
    bool lengthsWereChosen() const {
        constexpr double kMostOverrunSeconds = 0.25;
        return timeRatio_ &&
               (recordings_.areStretches || std::ranges::all_of(kBothSides, [&](std::size_t side) {
                    const double seconds = recordings_.seconds[side];
                    const double busy = total_.value[side] * recordings_.nsPerUnit / kSecondNs;
                    return seconds >= 1 && std::fmod(seconds + 0.01, 1) <= kMostOverrunSeconds &&
                           busy < kBusyShare * seconds;
                }));
    }

    /// The scale of someone who looks at the totals alone.
    double plainRatio() const { return lengthsWereChosen() ? timeRatio_.value_or(1) : 1; }

    /// A program that is always busy has the same cost per second whatever its code does, and the
    /// function that holds most of that cost then looks unchanged. Such a fit is no evidence.
    std::vector<double> naturalRatios() const {
        std::vector<double> ratios;
        if (recordings_.areBenchmarks || !recordings_.sameUnit)
            return ratios;
        const bool sameRate = timeRatio_ && totalsFit(*timeRatio_, kSameLength / 2);
        if (!recordings_.areStretches && !(lastEquallyLong() && sameRate))
            ratios.push_back(1);
        if (timeRatio_ && !sameRate)
            ratios.push_back(*timeRatio_);
        return ratios;
    }

    std::optional<Reading> rivalOfChange(const Judgement& best,
                                         const std::vector<ScaleFit>& fits) const {
        for (const auto& fit : std::span(fits).subspan(1)) {
            if (fit.chance < kLeastChanceOfOpposite)
                break;
            const auto other = readingOf(judgeAt({1, fit.ratio}, fit.error), fit.ratio);
            if (other.verdict != best.verdict &&
                (isChange(other.verdict) || fit.chance >= kLeastChanceOfNoChange))
                return other;
        }
        return rivalOfFixedCost(best, fits[0].ratio);
    }

    /// The function that is said to have changed may be the one that did not: start-up in a shorter
    /// run, or the only code that a slower build or a busy neighbour left alone.
    std::optional<Reading> rivalOfFixedCost(const Judgement& best, double ratio) const {
        const auto* site = best.mainSite();
        if (!site || ratio == 1 || lastEquallyLong() || lengthsWereChosen() ||
            recordings_.areBenchmarks || !recordings_.sameUnit)
            return std::nullopt;
        const auto plain = judgeAt({1, 1}, 0);
        const auto& function = plain.stacks.of(tree_.frame[site->node]);
        if (std::abs(function.change) > kStandardErrors * function.error ||
            !isChange(plain.verdict) || plain.verdict == best.verdict)
            return std::nullopt;
        return readingOf(plain, 1);
    }

    /// Every function kept its share. If the total changed, that is more work or slower code.
    std::optional<Reading> rivalOfNoChange(std::size_t functions) const {
        if (recordings_.areBenchmarks || !recordings_.sameUnit)
            return std::nullopt;
        const bool drifts = functions >= kFunctionsForDrift && recordings_.isTime;
        const double ratio = plainRatio();
        const auto plain = judgeAt({1, ratio}, drifts ? kMachineDeviation : 0);
        if (!isChange(plain.verdict) || !plain.stacks.total().significant())
            return std::nullopt;
        return readingOf(plain, ratio);
    }

    const query::CallTree& tree_;
    const Ownership& ownership_;
    const PerSide<std::vector<StackSample>>& samples_;
    const Recordings& recordings_;
    double alpha_;
    double floorShare_;
    Counted total_;
    std::optional<double> timeRatio_;
};

} // namespace

WorkComparison compareByWork(const query::CallTree& tree, const Ownership& ownership,
                             const PerSide<std::vector<StackSample>>& samples,
                             const Recordings& recordings, double alpha, double floorShare) {
    const WorkComparer comparer(tree, ownership, samples, recordings, alpha, floorShare);
    return recordings.scaling.statesWork() ? comparer.stated() : comparer.estimated();
}

} // namespace spanfire::analysis
