#pragma once

#include "model/analysis/compare/sides.h"

#include <functional>
#include <span>

/// What to compare when the user has not named the sides.
namespace spanfire::analysis {

enum class SideRule {
    TwoSources, ///< The first against the second.
    Band,       ///< The requests in the duration band against typical ones.
    TimeRange,  ///< Against the time before it or, if it begins with the data, the time after it.
    Matcher,    ///< The last one that names no service or version, against the rest.
    LastDeploy,
};

/// On the command line, a time range or a matcher only narrows the data, and two sources are the
/// two sides.
inline constexpr SideRule kCommandRules[] = {SideRule::TwoSources, SideRule::Band,
                                             SideRule::LastDeploy};
/// In the window, what was just selected is what the user wants compared.
inline constexpr SideRule kWindowRules[] = {SideRule::Band, SideRule::TimeRange, SideRule::Matcher,
                                            SideRule::LastDeploy, SideRule::TwoSources};

struct SideChoice {
    std::span<const SideRule> rules;
    query::Selection selection;
    std::vector<std::string> sources;
    std::function<std::string(std::int64_t timeNs)> clockText; ///< For `SideRule::TimeRange`.
};

struct ChosenSides {
    SideRule rule{};
    /// With `SideRule::Band` these already include the selection. With any other rule, the caller
    /// must still narrow them by it.
    Sides sides;
};

/// By the first rule that applies. If none does, `Errc::NotFound` says why there is no deploy.
Result<ChosenSides> chooseSides(const query::Dataset& data, const SideChoice& choice,
                                std::stop_token stop = {});

} // namespace spanfire::analysis
