#pragma once

#include "model/analysis/compare/diff.h"

#include <string>
#include <vector>

/// In words: how much work a diff takes each side to have done, and what it cannot tell.
namespace spanfire::analysis {

/// Why the verdict is undecided.
std::string describeUndecided(const Diff& diff);

/// "If both did the same work, CPU rose 93%, most of all in parse."
std::string describeReading(const Diff& diff, std::size_t reading);

/// The choice of basis or counts that makes this reading the verdict.
Scaling scalingFor(const Reading& reading);

/// What to do about an undecided verdict.
std::string describeWayToDecide(const Diff& diff);

/// None unless the basis is work.
std::vector<std::string> notesOnWork(const Diff& diff);

} // namespace spanfire::analysis
