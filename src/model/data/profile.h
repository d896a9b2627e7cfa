#pragma once

#include "model/data/entries.h"

#include <cstdint>
#include <string>
#include <vector>

namespace spanfire::data {

/// Numbered as in OTLP.
enum class Temporality : std::uint8_t { Unspecified, Delta, Cumulative };

struct ValueType {
    StringId type{};
    StringId unit{};
    Temporality temporality = Temporality::Unspecified; ///< Only what the producer stated.

    SPANFIRE_FIELDS(ValueType, type, unit, temporality);
};

/// The span that a sample says it ran in. Any part may be zero.
struct Link {
    SpanId span{};
    TraceId trace;
    SpanId localRoot{};

    SPANFIRE_FIELDS(Link, span, trace, localRoot);
};

/// Parallel columns, with a row for each sample; `Profile` has an example. An OTLP sample with
/// several timestamps becomes a row for each timestamp.
struct Samples {
    std::vector<StackId> stack;
    /// Every label, including those that encode a link or a time.
    std::vector<AttributesId> attributes;
    std::vector<std::uint32_t> link;               ///< A position in `Profile::links`.
    std::vector<std::int64_t> timeNs;              ///< 0 for an untimed row; empty if all rows are.
    std::vector<std::vector<std::int64_t>> values; ///< A column for each of the profile's types.

    std::size_t size() const { return stack.size(); }
    std::int64_t timeOf(std::size_t row) const { return timeNs.empty() ? 0 : timeNs[row]; }
};

/// All that a profile says apart from its samples.
struct ProfileHeader {
    ResourceId resource{}; ///< As stated: none for pprof.
    ScopeId scope{};
    std::vector<ValueType> types;
    StringId defaultType{}; ///< A type's name, only if the producer chose one.
    std::int64_t timeNs = 0;
    std::int64_t durationNs = 0;
    ValueType periodType;
    std::int64_t period = 0;
    AttributesId attributes{};
    std::uint32_t droppedAttributes = 0;
    std::vector<MappingId> mappings; ///< pprof's list in order, the main binary first.
    std::vector<StringId> comments;
    StringId dropFrames{}; ///< Applied by queries; the stacks stay whole.
    StringId keepFrames{};
    StringId docUrl{};
    std::string profileId;
    StringId payloadFormat{};
    std::string payload; ///< OTLP's `original_payload`.

    SPANFIRE_FIELDS(ProfileHeader, resource, scope, types, defaultType, timeNs, durationNs,
                    periodType, period, attributes, droppedAttributes, mappings, comments,
                    dropFrames, keepFrames, docUrl, profileId, payloadFormat, payload);
};

/// A header and its samples. A sample names its span through a position in `links`, so the ids
/// need not be repeated in each row. With the stacks from the example at `Dictionary`, one type
/// (CPU time) and `links` = {empty, span A, span B}, four samples are:
///
///     row  stack               link        timeNs  values[0]
///     0    2 (main;parse)      1 (span A)  100     10
///     1    4 (main;price;tax)  2 (span B)  200     10
///     2    3 (main;price)      0 (none)    300     10
///     3    4 (main;price;tax)  2 (span B)  400     10
struct Profile : ProfileHeader {
    /// Entry 0 is the empty link. Decoders may leave repeated and unused entries.
    std::vector<Link> links{Link{}};
    Samples samples;
};

} // namespace spanfire::data
