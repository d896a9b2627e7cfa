#include "model/data/line_ticks.h"

#include <algorithm>

namespace spanfire::data {
namespace {

/// The payload is the records as they lie in memory, which is little-endian as fingerprints are.
constexpr std::string_view kLineTicksFormat = "spanfire.line-ticks";
static_assert(sizeof(LineTicks) == 16);

} // namespace

void setLineTicks(ProfileHeader& profile, DictionaryBuilder& builder,
                  std::span<const LineTicks> ticks) {
    profile.payloadFormat = builder.intern(kLineTicksFormat);
    profile.payload.assign(reinterpret_cast<const char*>(ticks.data()), ticks.size_bytes());
}

bool hasLineTicks(const Dictionary& dictionary, const ProfileHeader& profile) {
    return dictionary[profile.payloadFormat] == kLineTicksFormat;
}

std::vector<LineTicks> lineTicksOf(const Dictionary& dictionary, const ProfileHeader& profile) {
    std::vector<LineTicks> ticks(
        hasLineTicks(dictionary, profile) ? profile.payload.size() / sizeof(LineTicks) : 0);
    std::copy_n(profile.payload.data(), ticks.size() * sizeof(LineTicks),
                reinterpret_cast<char*>(ticks.data()));
    return ticks;
}

} // namespace spanfire::data
