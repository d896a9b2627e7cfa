#pragma once

#include "model/query/samples/sample_types.h"

namespace spanfire::query {

/// Sets the kind and the series of each of a type's columns. Neither pprof nor current OTLP states
/// the kind, so it follows from the type's name and the habits of producers.
void inferKinds(const store::Snapshot& snapshot, std::span<const ProfileFacts> facts,
                TypeEntry& entry);

} // namespace spanfire::query
