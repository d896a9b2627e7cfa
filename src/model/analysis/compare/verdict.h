#pragma once

#include "model/analysis/compare/cause.h"

#include <string_view>

namespace spanfire::analysis {

enum class Verdict {
    Increase, ///< Of the total or of a function: significant, and large enough to matter.
    Decrease,
    NoChange,
    TooFewRequests,
    NoSamples, ///< On one side or on both. Spans may still be compared.
    Undecided, ///< It depends on how much work each side did, which the data do not tell.
};

/// "increase", "decrease", "no_change", "too_few_requests", "no_samples", "undecided".
std::string_view nameOf(Verdict verdict);

/// Tested figures, and what follows from them.
struct Judgement {
    StackDiff stacks;
    Verdict verdict = Verdict::NoChange;
    std::vector<CauseSite> increases;
    std::vector<CauseSite> savings;
    /// The largest increase that counts, of the total or of a site; zero if there is none.
    double largestIncrease = 0;

    /// The largest site that speaks for the verdict and names a function; null if there is none.
    const CauseSite* mainSite() const;
};

/// Changes below this share of the base's total do not count.
Judgement judge(const query::CallTree& tree, StackDiff stacks, const Ownership& ownership,
                double floorShare);

} // namespace spanfire::analysis
