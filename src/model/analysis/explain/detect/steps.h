#pragma once

#include "model/analysis/explain/measure/scope.h"

#include <span>
#include <vector>

/// When a series of requests got worse. This knows times and values, and nothing of their meaning.
namespace spanfire::analysis::diagnosis {

struct Point {
    std::int64_t timeNs = 0;
    float value = 0;   ///< A time; or 1 for a failure, else 0.
    float wholeNs = 0; ///< The duration of its request.
    Index request = kNone;
    data::ResourceId resource{};
    query::SpanIndex span = query::kNoSpan; ///< What was measured, if the request has it.
};

using Points = std::vector<Point>;

struct Step {
    Split split;
    PerSide<Points> sides;
    double growth = 1;      ///< Of the value, as a factor that outliers do not sway.
    double wholeGrowth = 1; ///< Likewise, of the requests' durations.
    double added = 0;       ///< Over all points after the split.
};

struct TimeSeries {
    Points points;         ///< In order of time.
    Index service = kNone; ///< Whose deploys are likely times.
    double typicalNs = 0;  ///< The duration of an untroubled request.
    std::size_t leastBase = 3;
};

class StepFinder {
public:
    /// `alpha`, the chance that noise is significant in any series, is shared out over them.
    StepFinder(const Scope& scope, double alpha, std::size_t seriesCount);

    /// The times in which most values were higher or, failing that, some were far higher.
    std::vector<Step> slowdowns(const TimeSeries& series) const;
    /// The times in which more points were marked, and the values higher for it.
    std::vector<Step> moreMarked(const TimeSeries& series, std::vector<float> marks) const;
    /// The time from which some points have a span, where none had before.
    std::optional<Step> appearance(const TimeSeries& series) const;
    std::vector<Step> failures(const TimeSeries& series) const;
    /// Fewer failures since the service's last deploy.
    std::optional<Step> recovery(const TimeSeries& series) const;

private:
    class Search;

    const Scope& scope_;
    double alpha_; ///< For one test at a given time.
};

PerSide<Points> pointsBySide(const Scope& scope, std::span<const Point> points, const Split& split);

/// The duration of an untroubled request.
double typicalDuration(std::span<const Point> points);

/// The value that this share of the points do not exceed; zero if there are none.
double quantileOf(std::span<const Point> points, double share,
                  float Point::* field = &Point::value);
double meanOf(std::span<const Point> points, float Point::* field = &Point::value);

} // namespace spanfire::analysis::diagnosis
