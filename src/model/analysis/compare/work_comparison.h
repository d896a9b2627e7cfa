#pragma once

#include "model/analysis/compare/basis.h"
#include "model/analysis/compare/verdict.h"

/// Compares two recordings per unit of work, where no request tells how much work each did.
namespace spanfire::analysis {

/// The new side's work over the base's.
struct WorkScale {
    enum class Origin { Stated, EqualWork, EqualLoad, Estimated };

    double ratio = 1;
    Origin origin = Origin::Estimated;
};

/// One way to read the data.
struct Reading {
    WorkScale scale;
    Verdict verdict = Verdict::NoChange;
    Change total;
    query::FrameId function{}; ///< The one that changed most; the root if none stands out.
};

/// What is known of the recordings apart from their samples.
struct Recordings {
    PerSide<double> seconds{}; ///< Zero if unknown.
    Scaling scaling;
    /// The sides are stretches of a process that runs on, so nothing ties their amounts of work.
    bool areStretches = false;
    /// A benchmark's harness chose the number of iterations, so the totals say nothing.
    bool areBenchmarks = false;
    bool sameUnit = true;
    bool isTime = true;   ///< CPU or wall time, in any unit.
    double nsPerUnit = 0; ///< Zero if that is unknown, or the type is no time.
};

/// How the sides were scaled, and what limits that.
struct WorkEstimate {
    WorkScale scale;
    PerSide<double> units{};       ///< What the sides' values were divided by.
    std::vector<Reading> readings; ///< Two if they disagree, the likelier first; else none.
    bool movedAlike = false;       ///< The total changed, and every function kept its share.
    std::size_t yardsticks = 0;    ///< How many functions the estimate rests on.
    bool countsWarmUp = false;     ///< The stated counts were raised by a benchmark's trial runs.
};

struct WorkComparison : WorkEstimate {
    Judgement judgement; ///< Of the likeliest reading.
};

WorkComparison compareByWork(const query::CallTree& tree, const Ownership& ownership,
                             const PerSide<std::vector<StackSample>>& samples,
                             const Recordings& recordings, double alpha, double floorShare);

} // namespace spanfire::analysis
