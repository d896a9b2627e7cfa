#pragma once

#include "model/query/samples/links.h"

#include <vector>

namespace spanfire::query {

/// Go's heap, mutex and block profiles state no resource and carry no span ids. Each takes the
/// resource of the CPU profiles that come from the same binary at the same time, if those agree.
///
/// Gives a resource for each profile, which is empty for those that adopt none in this way. The
/// CPU profiles' own resources are read from `links`.
std::vector<data::ResourceId> resourcesFromCpuProfiles(const store::Snapshot& snapshot,
                                                       const Links& links);

/// Whether the profile states no resource, so that other records decide which it has.
bool adoptsResource(const data::Dictionary& dictionary, const data::ProfileHeader& profile);

/// Whether only a CPU profile can tell which process the profile comes from.
bool needsCpuProfile(const data::Dictionary& dictionary, const store::ProfileOutline& profile);

} // namespace spanfire::query
