#pragma once

#include "model/analysis/explain/detect/shifts.h"

#include <optional>

namespace spanfire::analysis::diagnosis {

/// The requests with one value of an attribute, which hold an incident's added time or failures.
struct Cohort {
    query::Matcher matcher;
    /// They are no worse than they were, but more common; or else they alone got worse.
    bool becameCommon = false;
    bool isOfProcess = false; ///< It names a pod, a host or a version.
    PerSide<double> share{};  ///< Of the requests.
    double heldShare = 0;     ///< Of what was added.
};

/// `shifts` are those of one site, the root first.
std::optional<Cohort> cohortOf(const Measurements& measured, std::span<const Shift* const> shifts);

/// Keys such as `db.namespace` and `error.type` say what a request did, and not whose it was.
bool describesTheWork(std::string_view key);

/// The value above which a point after the step counts as affected by it.
double affectedFrom(const Step& step);

} // namespace spanfire::analysis::diagnosis
