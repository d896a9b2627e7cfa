#pragma once

#include "model/analysis/compare/diff.h"

#include <string>
#include <vector>

/// A diff in words, the same on the command line, in the window and in findings.
namespace spanfire::analysis {

/// As `formatValue`, and a percentage for `kShareUnit`.
std::string formatFigure(double value, std::string_view unit);
/// "+19.9 ms", "-2 KiB", "0".
std::string formatSigned(double value, std::string_view unit);
/// "+19.9 ms ± 8.10 ms"; without the margin if it was not tested.
std::string formatChange(const Change& change, std::string_view unit);
/// "+24%", "2.7×", "added", "removed"; empty if both sides are zero.
std::string formatRatio(const Change& change);
/// "rose from 12.3 ms to 33.4 ms (2.7×)", or "did not change significantly (12.3 ms to 12.5 ms)".
std::string describeChange(const Change& change, std::string_view unit);

/// "CPU", or the type's name.
std::string measureName(const query::TypeEntry& type);
/// "per request", "per second", "in total".
std::string_view basisWords(Basis basis);
/// The same, and "per unit of work" where that was stated.
std::string_view basisWords(const Diff& diff);
/// "CPU per request"
std::string quantityOf(const Diff& diff);

/// "600 requests, 7.39 s CPU in 6,012 samples"
std::string describeSide(const Diff& diff, std::size_t side);
/// The answer in a sentence.
std::string describeVerdict(const Diff& diff);
/// " (new)", " (gone)" or nothing.
std::string_view presenceMark(const Diff& diff, const Cause& cause);
/// "matchPromo (new) in applyPricing"
std::string nameCause(const Diff& diff, const Cause& cause);
/// ", spent in regexp.Compile", and whether other code makes up for it; may be empty.
std::string qualifyCause(const Cause& cause);
/// "matchPromo (new) in applyPricing: +19.9 ms per request"
std::string describeCause(const Diff& diff, const Cause& cause);
/// Sentences on latency, unlinked work, and whatever qualifies the figures.
std::vector<std::string> notesOn(const Diff& diff);
/// "4.1.9 → 4.2.0", or the one value if it did not change. Long lists are cut short.
std::string describeValues(const query::AttributeChange& change);

} // namespace spanfire::analysis
