#include "model/data/lock_profile.h"

#include <algorithm>

namespace spanfire::data {
namespace {

LockProfile lockProfileByLeaf(std::string_view function) {
    constexpr std::string_view kPackages[] = {"sync.", "runtime.", "internal/sync."};
    constexpr std::string_view kReleases[] = {"Unlock", "RUnlock", "unlock", "rUnlock",
                                              "_LostContended"};
    constexpr std::string_view kWaits[] = {
        "Lock",     "RLock",    "lockSlow", "Wait",
        "selectgo", "chanrecv", "chansend", "runtime_Semacquire"};
    const auto startsWithOneOf = [](std::string_view text, const auto& starts) {
        return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
    };
    if (!startsWithOneOf(function, kPackages))
        return LockProfile::None;
    const auto method = function.substr(function.rfind('.') + 1);
    return startsWithOneOf(method, kReleases) ? LockProfile::Mutex
           : startsWithOneOf(method, kWaits)  ? LockProfile::Block
                                              : LockProfile::None;
}

} // namespace

bool isLockType(std::string_view name) {
    return name == "contentions" || name == "delay";
}

LockProfile lockProfileOf(const Dictionary& dictionary, const Profile& profile) {
    if (profile.samples.size() == 0 || std::ranges::none_of(profile.types, [&](const auto& type) {
            return isLockType(dictionary[type.type]);
        }))
        return LockProfile::None;
    auto found = LockProfile::None;
    for (const auto stack : profile.samples.stack) {
        const auto lines = dictionary[dictionary[dictionary[stack].location].lines];
        const auto shown = lines.empty()
                               ? LockProfile::None
                               : lockProfileByLeaf(dictionary[dictionary[lines[0].function].name]);
        if (shown != LockProfile::None && shown != found)
            found = found == LockProfile::None ? shown : LockProfile::Undecided;
    }
    const bool hasGosPeriod =
        dictionary[profile.periodType.type] == "contentions" && profile.period == 1;
    return found == LockProfile::None && hasGosPeriod ? LockProfile::Undecided : found;
}

std::string_view ownTypeName(LockProfile profile, std::string_view lockType) {
    if (lockType == "delay")
        return profile == LockProfile::Mutex ? "mutex_duration" : "block_duration";
    return profile == LockProfile::Mutex ? "mutex_count" : "block_count";
}

} // namespace spanfire::data
