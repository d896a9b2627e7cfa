#pragma once

#include "model/reception/status.h"
#include "model/store/snapshot.h"

#include <filesystem>
#include <string>
#include <string_view>

/// A receiver's status in words.
namespace spanfire::reception {

/// "gRPC" or "HTTP".
std::string_view nameOf(Transport transport);

/// What a signal's records are called, in the singular: "span".
std::string_view recordNoun(Signal signal);

/// "127.0.0.1:50212 (OTel-OTLP-Exporter-Java/1.40.0)".
std::string describe(const Sender& sender);

/// "refused traces over HTTP from 127.0.0.1:50212: no bearer token", or
/// "refused 2 records of traces over ...".
std::string describeRefusal(const Exchange& refusal);

/// "still trying to scrape http://127.0.0.1:6060/debug/pprof: cannot connect".
std::string describeObstacle(const ScrapeStatus& target);

/// Empty if nothing was dropped.
std::string describe(const store::Dropped& dropped);
/// Empty while the disk that holds the file has room.
std::string warnOfLowDisk(const std::filesystem::path& workspace,
                          std::uintmax_t leastFreeBytes = 1 << 30);

struct Advice {
    std::string headline; ///< "Traces arriving, no profiles yet".
    std::string check;    ///< What to look at; empty when traces and profiles both arrive.
};

Advice adviceOn(const Status& status);

} // namespace spanfire::reception
