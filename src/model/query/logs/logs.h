#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <cstdint>
#include <stop_token>
#include <string>
#include <vector>

namespace spanfire::query {

/// OTLP's lowest severity numbers of these levels.
inline constexpr std::uint8_t kWarnSeverity = 13;
inline constexpr std::uint8_t kErrorSeverity = 17;

struct LogSearch {
    std::string text; ///< In the body, the event's name or an attribute, in any ASCII case.
    std::uint8_t minSeverity = 0;
};

/// Positions in `Snapshot::logs`, in order of time. A record belongs to the span whose id it
/// carries, as a sample does; the sample type and the stack filters do not apply.
Result<std::vector<std::uint32_t>> selectLogs(const Dataset& data, const Selection& selection,
                                              const LogSearch& search = {},
                                              std::stop_token stop = {});

/// The record's own word for its severity, else that of its number; empty if it has neither.
std::string_view severityName(const data::Dictionary& dictionary, const data::LogRecord& log);
/// The record's severity number, else the number for its severity text.
std::uint8_t severityOf(const data::Dictionary& dictionary, const data::LogRecord& log);
/// "trace", "debug", "info", "warn", "error" or "fatal", in any case.
Result<std::uint8_t> parseSeverity(std::string_view name);

/// The body as text; for an event without one, its name.
std::string logBody(const data::Dictionary& dictionary, const data::LogRecord& log);

} // namespace spanfire::query
