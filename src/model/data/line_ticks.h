#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/profile.h"

#include <cstdint>
#include <span>
#include <vector>

/// V8 records no line for a sample. It only counts, over the whole profile, how often each line of
/// a stack's leaf was running. Those counts travel in the profile's payload, which is no part of
/// its identity: a file has the same identity whether or not the release that read it kept them.
namespace spanfire::data {

struct LineTicks {
    std::uint64_t stack = 0; ///< Its fingerprint, which is the same in every dictionary.
    std::uint32_t line = 0;
    std::uint32_t ticks = 0;
};

void setLineTicks(ProfileHeader& profile, DictionaryBuilder& builder,
                  std::span<const LineTicks> ticks);
/// If true, the payload is Spanfire's own, and must not be exported as the producer's.
bool hasLineTicks(const Dictionary& dictionary, const ProfileHeader& profile);
/// Empty if the profile has none.
std::vector<LineTicks> lineTicksOf(const Dictionary& dictionary, const ProfileHeader& profile);

} // namespace spanfire::data
