#pragma once

#include "model/query/samples/samples.h"

#include <string>
#include <vector>

namespace spanfire::query {

/// A next step to suggest when a result is empty.
struct Offer {
    enum class Action { RemoveFilter, OtherType, TimeWindow, GoToSpan, Pool, SetupHelp };

    Action action = Action::RemoveFilter;
    std::string label;   ///< "Pool all 812 applyPricing spans"
    Selection selection; ///< What to select instead; unchanged for `SetupHelp`.
};

struct EmptyReason {
    enum class Cause {
        NoProfiles,      ///< The workspace has none at all.
        Filtered,        ///< One part of the selection removes every sample.
        UnknownSpan,     ///< No span or sample has this id or name.
        NotProfiled,     ///< No profile of this type for this service at this time.
        NotLinked,       ///< Profiled, but no sample carries a span id.
        RootOnly,        ///< Only the request's root span is tagged.
        OnlyDescendants, ///< `own` is set, and the samples are below.
        TooShort,        ///< The span is shorter than the sample period.
        Waiting,
        AllZero, ///< The values of this type are zero, or cancel out.
    };

    Cause cause = Cause::NoProfiles;
    std::string text; ///< A sentence, with figures.
    std::vector<Offer> offers;
};

/// The first reason that holds, for a selection that keeps no sample.
Result<EmptyReason> whyEmpty(const Dataset& data, const Selection& selection,
                             std::stop_token stop = {});

/// Said wherever `SampleSet::approximate` is set.
inline constexpr std::string_view kApproximateNote =
    "approximate: includes other requests (samples are matched by time, not by span id)";

} // namespace spanfire::query
