#pragma once

#include "model/formats/otlp/profile_tables.h"

#include <span>

namespace spanfire::formats::otlp {

/// Adds the rows of a profile's samples; its types must be known. `locationIndices` is the list
/// of which, up to 1.7, each stack is a slice.
void decodeSamples(Decoder& decoder, ProfileTables& tables, Revision revision,
                   std::span<const Message> samples, std::span<const std::int64_t> locationIndices,
                   data::Profile& profile);

} // namespace spanfire::formats::otlp
