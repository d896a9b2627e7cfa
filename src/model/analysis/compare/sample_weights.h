#pragma once

#include "model/query/samples/samples.h"

#include <map>

/// How many samples a value stands for, which is what its noise depends on.
namespace spanfire::analysis {

/// The time between a profile's samples; zero if it does not say.
double periodNsOf(const query::Dataset& data, std::uint32_t profile);

/// By profile: the value of one sample. Zero where the rows' own counts are right.
using SampleWeights = std::map<std::uint32_t, double>;

/// From each profile's period, else its stated counts, else the look of its values.
SampleWeights sampleWeights(const query::Dataset& data, const query::SampleSet& samples);

/// A row of a lock or block profile sums many waits, and the column beside it says how many. Sets
/// each such sample's count to the number of equal values that would be as precise.
void countWaits(const query::Dataset& data, query::SampleSet& samples);

} // namespace spanfire::analysis
