#include "mcp/open_sources.h"

#include "core/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace spanfire::mcp {
namespace {

namespace fs = std::filesystem;

/// Zero for what is missing or empty, as a workspace's log is while only readers have it open.
std::uint64_t stampOfFile(const fs::path& path) {
    std::error_code error;
    const auto size = fs::file_size(path, error);
    if (error || size == 0 || path.native().ends_with("-shm"))
        return 0;
    const auto time = fs::last_write_time(path, error).time_since_epoch().count();
    return mixHash(mixHash(hashBytes(path.native()), size), time);
}

std::uint64_t stampOfSources(const std::vector<std::string>& names, const std::stop_token& stop) {
    std::uint64_t stamp = 0;
    for (const auto& name : names) {
        stamp += stampOfFile(name) + stampOfFile(name + "-wal");
        std::error_code error;
        for (fs::recursive_directory_iterator at(
                 name, fs::directory_options::skip_permission_denied, error);
             !error && at != fs::end(at) && !stop.stop_requested(); at.increment(error))
            stamp += stampOfFile(at->path());
    }
    return stamp;
}

} // namespace

Result<OpenSources::Opened> OpenSources::get(const std::vector<std::string>& names,
                                             bool keepsInputsApart, std::stop_token stop) {
    constexpr std::size_t kMostKept = 3;
    const auto stamp = stampOfSources(names, stop);
    if (stop.stop_requested())
        return cancelled();
    keepsInputsApart = keepsInputsApart && names.size() > 1;
    const auto isWanted = [&](const Entry& each) {
        return each.names == names && each.keepsInputsApart == keepsInputsApart;
    };
    if (const auto known = std::ranges::find_if(entries_, isWanted); known != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, known);
        if (known->stamp == stamp)
            return known->opened;
        entries_.pop_front();
    }

    auto options = options_;
    options.stop = stop;
    options.keepsInputsApart = keepsInputsApart;
    const auto loaded = core::loadSources(names, options);
    SPANFIRE_TRY(loaded);
    if (stop.stop_requested())
        return cancelled();
    const auto snapshot = loaded->workspace->snapshot({}, {stop});
    SPANFIRE_TRY(snapshot);
    Opened opened{std::make_shared<const query::Dataset>(*snapshot)};
    for (const auto& error : loaded->report.errors)
        opened.warnings.push_back(error.message);
    if (loaded->report.files == 0 && !opened.warnings.empty())
        return fail(Errc::Io, "{}", fmt::join(opened.warnings, "\n"));
    std::ranges::copy(loaded->report.warnings, std::back_inserter(opened.warnings));
    opened.data->warm();
    entries_.push_front({names, keepsInputsApart, stamp, opened});
    entries_.resize(std::min(entries_.size(), kMostKept));
    return opened;
}

} // namespace spanfire::mcp
