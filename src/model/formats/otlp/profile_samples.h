#pragma once

#include "model/formats/otlp/profile_tables.h"

#include <span>

namespace spanfire::formats::otlp {

/// Adds the rows of a profile's samples; its types must be known. Up to OTLP 1.7, each stack is a
/// slice of `locationIndices`.
void decodeSamples(Decoder& decoder, ProfileTables& tables, Revision revision,
                   std::span<const Message> samples, std::span<const std::int64_t> locationIndices,
                   data::Profile& profile);

} // namespace spanfire::formats::otlp
