#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/profile.h"
#include "model/formats/io/input.h"
#include "model/formats/io/read_context.h"

#include <string_view>

namespace spanfire::formats::pprof {

bool recognize(std::string_view head);
void read(Input& input, ReadContext& context);

enum class Dialect {
    Standard,
    ValuesOptional, ///< A profile may have no types, and then each sample counts once.
    /// The same. Its Python profiler also starts the string table with a label's key, and writes
    /// ids without their leading zeros.
    Splunk,
};

/// Decodes a profile that another format carries, compressed or not. What it unpacks is taken
/// from `allowanceBytes`.
data::Profile decodeEmbedded(std::string_view bytes, Dialect dialect,
                             data::DictionaryBuilder& builder, std::size_t& allowanceBytes);

} // namespace spanfire::formats::pprof
