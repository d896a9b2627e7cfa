#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::analysis {

/// What the figures of a diff are divided by.
enum class Basis {
    Request,
    Second,
    Total,
    Work,  ///< The work that each side did: stated, or estimated from the code that did not change.
    Share, ///< Each side's total.
};
inline constexpr Basis kAllBases[] = {Basis::Request, Basis::Work, Basis::Second, Basis::Total,
                                      Basis::Share};

/// "request", "second", "total", "work", "share".
std::string_view nameOf(Basis basis);
std::optional<Basis> basisNamed(std::string_view name);

/// How much work a side did, as the user states it.
struct WorkCount {
    double units = 0;        ///< Zero if it is not stated.
    double timedSeconds = 0; ///< How long a benchmark says that they took; zero if unknown.

    bool operator==(const WorkCount&) const = default;
};

/// What the user chose about making the sides comparable.
struct Scaling {
    /// By default per request if both sides link samples to spans, else per work if both have a
    /// duration or a count, else in total.
    std::optional<Basis> basis;
    WorkCount base;
    WorkCount next;

    bool statesWork() const { return base.units > 0 || next.units > 0; }
    bool operator==(const Scaling&) const = default;
};

/// `--per`, `--base-count` and `--new-count`, as far as they are set.
std::vector<std::string> scalingArguments(const Scaling& scaling);

} // namespace spanfire::analysis
