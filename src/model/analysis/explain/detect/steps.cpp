#include "model/analysis/explain/detect/steps.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace spanfire::analysis::diagnosis {
namespace {

/// Neighbouring times give nearly the same test, so a search is worth no more than this many; and
/// this many times more if it also chooses an end.
constexpr double kTestsInASearch = 30;
constexpr double kEndsInASearch = 5;
/// A stretch has ended if the points after it are lower by this many standard errors.
constexpr double kEndScore = 3;
/// They must also have come this much of the way back.
constexpr double kRecoveredShare = 0.7;

/// What a step must reach, beyond being significant.
struct Bar {
    double growth;      ///< Of the value.
    double wholeGrowth; ///< Of the request: otherwise the work has only moved, or is negligible.
    double blockScore;  ///< In standard errors between blocks of time.
};
/// At a deploy, or at the user's time, there is a reason to expect a change.
constexpr Bar kGivenBar{1.25, 1.1, 3};
/// A search finds the worst stretch of any recording, and shared hosts drift by tens of percent.
constexpr Bar kSearchedBar{1.5, 1.2, 4};
/// A brief slowdown is what a busy neighbour causes every day.
constexpr Bar kBriefBar{2, 2, 4};
/// Anything shorter is a single pause. A base must be as long.
constexpr std::int64_t kShortestStepNs = 3 * kSecondNs;
constexpr std::size_t kLeastPoints = 5;

/// Times are compared as logarithms, after adding this share of a request and this time, so that a
/// part which is too small to matter cannot multiply.
constexpr double kFloorShare = 0.05;
constexpr double kFloorNs = 0.5 * kMillisecondNs;
/// A few times say little about their spread, so this many of a usual one are mixed in.
constexpr double kPriorPoints = 4;
constexpr double kPriorDeviation = 0.5;
/// A noisy host slows all requests of a second at once, so each side is cut into such blocks.
constexpr std::int64_t kFewestBlocks = 4;
constexpr std::int64_t kMostBlocks = 12;

/// A value is far higher if it exceeds the usual one by this many untroubled requests.
constexpr double kTailLengths[] = {1, 8};
/// How many times as common far higher values, or failures, must become.
constexpr double kLeastShareGrowth = 2;
constexpr double kLeastFailureGrowthAtDeploy = 1.25;
constexpr double kLeastAddedShare = 0.002;

/// A deploy is taken for the time of a step if it separates the points nearly as well.
constexpr double kDeployTie = 0.8;
/// A search sets aside this many stretches: a warm-up, pauses, and earlier episodes.
constexpr int kSearchRounds = 4;

/// Most requests may lie within an incident, so the untroubled ones are taken from the lower end,
/// or from the beginning.
constexpr double kTypicalQuantile = 0.25;

struct Stretch {
    std::size_t first = 0;
    std::size_t end = 0;
    double excess = 0; ///< The mean inside less the mean outside.
};

double meanScore(std::span<const float> scores) {
    return std::reduce(scores.begin(), scores.end(), 0.0) / static_cast<double>(scores.size());
}

std::vector<float> marksAbove(const Points& points, double value) {
    std::vector<float> marks;
    marks.reserve(points.size());
    for (const auto& point : points)
        marks.push_back(point.value > value ? 1 : 0);
    return marks;
}

/// The range in which the scores are highest compared with the rest.
std::optional<Stretch> highestStretch(std::span<const float> scores) {
    const double sum = std::reduce(scores.begin(), scores.end(), 0.0);
    const auto count = static_cast<double>(scores.size());
    double threshold = sum / count;
    Stretch best;
    // Each round takes the run with the largest excess over the threshold, then centres that anew.
    for (int round = 0; round < 4; ++round) {
        double bestExcess = 0;
        double excess = 0;
        for (std::size_t first = 0, at = 0; at < scores.size(); ++at) {
            excess += scores[at] - threshold;
            if (excess <= 0) {
                excess = 0;
                first = at + 1;
            } else if (excess > bestExcess) {
                bestExcess = excess;
                best = {first, at + 1};
            }
        }
        const auto length = static_cast<double>(best.end - best.first);
        if (bestExcess == 0 || length == count)
            return std::nullopt;
        const double inside = bestExcess / length + threshold;
        const double outside = (sum - inside * length) / (count - length);
        best.excess = inside - outside;
        threshold = (inside + outside) / 2;
    }
    return best;
}

/// The scores on one side of a split.
struct Scored {
    std::vector<std::uint32_t> members; ///< Positions among the points.
    double count = 0;
    double mean = 0;
    double squares = 0;       ///< Of the deviations from the mean.
    double blockVariance = 0; ///< Of the mean, from the differences between blocks.
    double lateMean = 0;      ///< Of the second half.

    void measure(const Points& points, std::span<const float> scores) {
        count = static_cast<double>(members.size());
        if (members.empty())
            return;
        for (std::size_t at = 0; at < members.size(); ++at) {
            mean += scores[members[at]] / count;
            lateMean += at >= members.size() / 2 ? scores[members[at]] / std::ceil(count / 2) : 0;
        }
        const TimeRange time{points[members.front()].timeNs, points[members.back()].timeNs};
        const auto blocks = std::clamp(time.lengthNs() / kSecondNs, kFewestBlocks, kMostBlocks);
        std::array<std::optional<double>, kMostBlocks> deviations;
        for (const auto member : members) {
            const double deviation = scores[member] - mean;
            auto& block =
                deviations[(points[member].timeNs - time.firstNs) / (time.lengthNs() / blocks + 1)];
            block = block.value_or(0) + deviation;
            squares += deviation * deviation;
        }
        const auto used = static_cast<double>(
            std::ranges::count_if(deviations, [](const auto& each) { return each.has_value(); }));
        for (const auto& block : deviations)
            if (block && used > 1)
                blockVariance += *block * *block / (count * count) * used / (used - 1);
    }

    Proportion hits() const { return {std::llround(mean * count), std::ssize(members)}; }
};

double geometricMean(std::span<const Point> points, float Point::* field, double floor) {
    double sum = 0;
    for (const auto& point : points)
        sum += std::log(point.*field + floor);
    return std::exp(sum / static_cast<double>(points.size()));
}

} // namespace

/// Looks for steps in one series, scored in one way.
class StepFinder::Search {
public:
    enum class Kind { Level, Tail, Failures };

    /// Unless the kind is `Level`, each point has a mark: 1 if it is bad, else 0.
    Search(const StepFinder& finder, const TimeSeries& series, Kind kind,
           std::vector<float> marks = {})
        : finder_(finder), scope_(finder.scope_), series_(series), points_(series.points),
          kind_(kind), floorNs_(kFloorNs + kFloorShare * series.typicalNs),
          shortestNs_(
              kind == Kind::Failures ? 0 : std::min(kShortestStepNs, scope_.time.lengthNs() / 5)),
          scores_(std::move(marks)) {
        if (kind == Kind::Level)
            for (const auto& point : points_)
                scores_.push_back(std::log(point.value + floorNs_));
    }

    std::vector<Step> run() const {
        if (points_.size() <= kLeastPoints ||
            (kind_ != Kind::Level && std::reduce(scores_.begin(), scores_.end()) < kLeastPoints))
            return {};
        std::vector<Step> steps;
        const auto searched = scope_.sinceNs ? std::vector<Split>{} : search();
        auto given = scope_.givenSplits(series_.service);
        std::erase_if(given, [&](const Split& split) { return !passes(split, true); });
        for (const auto& split : searched) {
            const auto deploy = std::ranges::find_if(given, [&](const Split& each) {
                return scope_.coincide(each, split) &&
                       separation(each) >= kDeployTie * separation(split);
            });
            if (deploy == given.end())
                steps.push_back(stepAt(split));
        }
        std::ranges::sort(given, std::greater{}, [&](auto& each) { return separation(each); });
        for (const auto& split : given)
            if (std::ranges::none_of(
                    steps, [&](auto& step) { return scope_.coincide(step.split, split); }))
                steps.push_back(stepAt(split));
        return steps;
    }

    PerSide<Scored> score(const Split& split) const {
        PerSide<Scored> sides;
        for (std::uint32_t at = 0; at < points_.size(); ++at)
            if (const auto side = scope_.sideOf(split, points_[at].timeNs, points_[at].resource))
                sides[*side].members.push_back(at);
        for (auto& side : sides)
            side.measure(points_, scores_);
        return sides;
    }

    Step stepAt(const Split& split) const {
        Step step{split, pointsBySide(scope_, points_, split)};
        const auto& [base, next] = step.sides;
        const auto growthOf = [&](float Point::* field, double floor) {
            if (kind_ != Kind::Level)
                return (meanOf(next, field) + floor) / (meanOf(base, field) + floor);
            return geometricMean(next, field, floor) / geometricMean(base, field, floor);
        };
        step.growth =
            growthOf(&Point::value, kind_ == Kind::Failures ? kLeastAddedShare : floorNs_);
        step.wholeGrowth = growthOf(&Point::wholeNs, 1);
        double each = meanOf(next) - meanOf(base);
        if (kind_ == Kind::Level) // One outlier in the base can outweigh the whole step.
            each = std::max(each, (step.growth - 1) * geometricMean(base, &Point::value, floorNs_));
        step.added = each * static_cast<double>(next.size());
        return step;
    }

private:
    /// The sum of squares that the split accounts for.
    double separation(const Split& split) const {
        const auto [base, next] = score(split);
        return std::pow(next.mean - base.mean, 2) * base.count * next.count /
               (base.count + next.count);
    }

    std::vector<Split> search() const {
        std::vector<Split> found;
        std::vector<std::int64_t> earlierEndsNs; // A base begins after a warm-up or an episode.
        auto scores = scores_;
        std::vector<std::int64_t> times;
        times.reserve(points_.size());
        for (const auto& point : points_)
            times.push_back(point.timeNs);
        for (int round = 0; round < kSearchRounds && scores.size() > kLeastPoints; ++round) {
            const auto stretch = highestStretch(scores);
            if (!stretch || (kind_ == Kind::Level && stretch->excess < std::log(kGivenBar.growth)))
                break;
            auto split = splitAround(*stretch, scores, times);
            for (const auto endNs : earlierEndsNs)
                if (endNs < split.sinceNs - shortestNs_)
                    split.baseFromNs = std::max(split.baseFromNs, endNs + 1);
            const bool warmsUp = stretch->first < series_.leastBase ||
                                 split.sinceNs - scope_.time.firstNs < shortestNs_;
            const bool counts = !warmsUp && passes(split, false);
            if (counts) {
                std::erase_if(found, [&](auto& each) { return scope_.coincide(each, split); });
                found.push_back(split);
            }
            if (counts && !split.ended())
                break;
            if (counts || warmsUp)
                earlierEndsNs.push_back(times[stretch->end - 1]);
            const auto first = static_cast<std::ptrdiff_t>(stretch->first);
            const auto end = static_cast<std::ptrdiff_t>(stretch->end);
            scores.erase(scores.begin() + first, scores.begin() + end);
            times.erase(times.begin() + first, times.begin() + end);
        }
        return found;
    }

    /// A stretch goes on to the end unless the good points after it are too many to be chance.
    Split splitAround(const Stretch& stretch, std::span<const float> scores,
                      std::span<const std::int64_t> times) const {
        Split split{.sinceNs = times[stretch.first]};
        const auto lastNs = times[stretch.end - 1];
        const auto inside = scores.subspan(stretch.first, stretch.end - stretch.first);
        const auto after = scores.subspan(stretch.end);
        if (after.size() < kLeastPoints || times.back() - lastNs < shortestNs_)
            return split;
        const double mean = meanScore(inside);
        double variance = 0;
        for (const double score : inside)
            variance += (score - mean) * (score - mean) / static_cast<double>(inside.size());
        const double drop = mean - meanScore(after);
        const double dropVariance = variance * (1 / static_cast<double>(inside.size()) +
                                                1 / static_cast<double>(after.size()));
        const bool backToUsual =
            stretch.first == 0 ||
            drop >= kRecoveredShare * (mean - meanScore(scores.first(stretch.first)));
        if (backToUsual && drop >= kEndScore * std::sqrt(dropVariance))
            split.untilNs = lastNs;
        return split;
    }

    double alphaFor(const Split& split, bool given) const {
        const double starts =
            std::clamp(static_cast<double>(points_.size()) / kLeastPoints, 1.0, kTestsInASearch);
        return finder_.alpha_ / (given ? 1 : starts * (split.ended() ? kEndsInASearch : 1));
    }

    bool passes(const Split& split, bool given) const {
        const auto sides = score(split);
        const auto& [base, next] = sides;
        if (base.members.size() < series_.leastBase || next.members.size() < kLeastPoints)
            return false;
        // A new process is slow at first. A regression stays.
        if (split.deploy && next.lateMean - base.mean < (next.mean - base.mean) / 2)
            return false;
        if (kind_ == Kind::Failures)
            return sharesDiffer(sides, split, given);
        if (!given && scope_.during(split).lengthNs() < shortestNs_)
            return false;

        const auto& bar = given ? kGivenBar : scope_.isBrief(split) ? kBriefBar : kSearchedBar;
        // Far higher values are rare, so their blocks differ by chance alone.
        const double blockScore = kind_ == Kind::Tail ? kGivenBar.blockScore : bar.blockScore;
        if (next.mean - base.mean < blockScore * std::sqrt(base.blockVariance + next.blockVariance))
            return false;
        if (kind_ == Kind::Level ? !levelsDiffer(sides, alphaFor(split, given))
                                 : !sharesDiffer(sides, split, given))
            return false;
        const auto step = stepAt(split);
        return step.growth >= bar.growth && step.wholeGrowth >= bar.wholeGrowth;
    }

    /// Student's t with the larger of the pooled and the unpooled error.
    bool levelsDiffer(const PerSide<Scored>& sides, double alpha) const {
        const auto& [base, next] = sides;
        constexpr double kPriorSquares = kPriorPoints * kPriorDeviation * kPriorDeviation;
        const double freedom = base.count + next.count - 2 + kPriorPoints;
        const double pooled = (base.squares + next.squares + kPriorSquares) / freedom *
                              (1 / base.count + 1 / next.count);
        const double unpooled =
            base.squares / (base.count * base.count) + next.squares / (next.count * next.count);

        return next.mean - base.mean >
               Level(alpha, 1).critical(freedom) * std::sqrt(std::max(pooled, unpooled));
    }

    bool sharesDiffer(const PerSide<Scored>& sides, const Split& split, bool given) const {
        auto usual = sides[kBase].hits();
        for (std::size_t at = points_.size(); at > 0 && points_[at - 1].timeNs > split.untilNs;
             --at)
            usual = {usual.hits + std::llround(scores_[at - 1]), usual.of + 1};
        const auto raised = sides[kNext].hits();
        const double leastGrowth =
            given && kind_ == Kind::Failures ? kLeastFailureGrowthAtDeploy : kLeastShareGrowth;
        return raised.share() >= leastGrowth * usual.share() &&
               raised.share() - usual.share() >= kLeastAddedShare &&
               logFisher(usual, raised) < std::log(alphaFor(split, given));
    }

    const StepFinder& finder_;
    const Scope& scope_;
    const TimeSeries& series_;
    const Points& points_;
    Kind kind_;
    double floorNs_;
    std::int64_t shortestNs_;
    std::vector<float> scores_;
};

StepFinder::StepFinder(const Scope& scope, double alpha, std::size_t seriesCount)
    : scope_(scope), alpha_(alpha / static_cast<double>(std::max<std::size_t>(seriesCount, 1))) {}

std::vector<Step> StepFinder::slowdowns(const TimeSeries& series) const {
    auto steps = Search(*this, series, Search::Kind::Level).run();
    const double usualNs = quantileOf(series.points, 0.5);
    for (const double lengths : kTailLengths)
        if (steps.empty())
            steps =
                moreMarked(series, marksAbove(series.points,
                                              usualNs + lengths * (series.typicalNs + kFloorNs)));
    return steps;
}

std::vector<Step> StepFinder::moreMarked(const TimeSeries& series, std::vector<float> marks) const {
    return Search(*this, series, Search::Kind::Tail, std::move(marks)).run();
}

std::optional<Step> StepFinder::appearance(const TimeSeries& series) const {
    std::vector<float> marks;
    marks.reserve(series.points.size());
    for (const auto& point : series.points)
        marks.push_back(point.span == query::kNoSpan ? 0 : 1);
    const auto first = static_cast<std::size_t>(std::ranges::find(marks, 1) - marks.begin());
    auto splits = scope_.givenSplits(series.service);
    if (!scope_.sinceNs && first < marks.size())
        splits.push_back({.sinceNs = series.points[first].timeNs});
    const Search search(*this, series, Search::Kind::Tail, std::move(marks));
    std::optional<Split> best;
    double bestLogP = 0;
    for (const auto& split : splits) {
        const auto [base, next] = search.score(split);
        const auto hits = static_cast<std::size_t>(next.hits().hits);
        if (base.mean > 0 || base.members.size() < kMinRequests || hits < kLeastPoints ||
            next.lateMean < next.mean / 2 || scope_.during(split).lengthNs() < kShortestStepNs)
            continue;
        // The chance that all of them fall after the split. The first marks it, so this is exact
        // without an allowance for a search.
        double logP = 0;
        for (std::size_t at = 0; at < hits; ++at)
            logP += std::log(1 - base.count / (base.count + next.count - static_cast<double>(at)));
        if (logP < std::log(alpha_) && kDeployTie * logP < bestLogP) {
            best = split;
            bestLogP = logP;
        }
    }
    return best ? std::optional(search.stepAt(*best)) : std::nullopt;
}

std::vector<Step> StepFinder::failures(const TimeSeries& series) const {
    return Search(*this, series, Search::Kind::Failures, marksAbove(series.points, 0)).run();
}

std::optional<Step> StepFinder::recovery(const TimeSeries& series) const {
    const auto splits = scope_.givenSplits(series.service);
    if (splits.empty() || !splits[0].deploy)
        return std::nullopt;
    const Search search(*this, series, Search::Kind::Failures, marksAbove(series.points, 0));
    const auto [base, next] = search.score(splits[0]);
    if (base.mean < kLeastShareGrowth * next.mean || base.mean - next.mean < kLeastAddedShare ||
        logFisher(base.hits(), next.hits()) > std::log(alpha_))
        return std::nullopt;
    return search.stepAt(splits[0]);
}

PerSide<Points> pointsBySide(const Scope& scope, std::span<const Point> points,
                             const Split& split) {
    PerSide<Points> sides;
    for (const auto& point : points)
        if (const auto side = scope.sideOf(split, point.timeNs, point.resource))
            sides[*side].push_back(point);
    return sides;
}

double typicalDuration(std::span<const Point> points) {
    return std::min(quantileOf(points, kTypicalQuantile, &Point::wholeNs),
                    quantileOf(points.first((points.size() + 9) / 10), 0.5, &Point::wholeNs));
}

double quantileOf(std::span<const Point> points, double share, float Point::* field) {
    if (points.empty())
        return 0;
    std::vector<float> values;
    values.reserve(points.size());
    for (const auto& point : points)
        values.push_back(point.*field);
    const auto at = values.begin() + std::llround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, at);
    return *at;
}

double meanOf(std::span<const Point> points, float Point::* field) {
    double sum = 0;
    for (const auto& point : points)
        sum += point.*field;
    return points.empty() ? 0 : sum / static_cast<double>(points.size());
}

} // namespace spanfire::analysis::diagnosis
