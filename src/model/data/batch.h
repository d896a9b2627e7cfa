#pragma once

#include "model/data/dictionary.h"
#include "model/data/log_record.h"
#include "model/data/metric_point.h"
#include "model/data/profile.h"
#include "model/data/span.h"

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

namespace spanfire::data {

/// Where data came from.
struct Source {
    std::string name;     ///< A path as the user gave it, or the receiver's transport.
    std::string format;   ///< "pprof", "otlp", ...
    std::string revision; ///< Of OTLP Profiles, such as "1.9"; else empty.

    auto operator<=>(const Source&) const = default;
};

/// The functions at a location that came without any, as found in its binary.
struct Symbol {
    LocationId location{};
    LinesId lines{};

    SPANFIRE_FIELDS(Symbol, location, lines);
};

/// What one document or request decodes to. All of its ids belong to its own dictionary, and it
/// is stored whole or not at all.
struct Batch {
    Source source;
    Dictionary dictionary;
    /// Its samples use every location in the dictionary, so a store may keep that as it is.
    bool usesAllLocations = false;
    std::vector<Profile> profiles;
    std::vector<Span> spans;
    std::vector<LogRecord> logs;
    std::vector<MetricPoint> metrics;
    std::vector<Symbol> symbols;

    /// What was asked of a backend to get this batch. A workspace stores each text once.
    std::vector<std::string> coverage;

    /// An OTLP Profiles message as it arrived, inflated, so that it can be decoded again.
    std::string original;
    /// Its revision is certain, and the decoder knew every field and took every record.
    bool originalIsUnderstood = false;

    /// Records of a sound message that were invalid by themselves and left out, such as a span
    /// with no id. `warnings` says why.
    std::int64_t rejected = 0;
    std::vector<std::string> warnings;
};

} // namespace spanfire::data
