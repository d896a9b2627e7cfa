#pragma once

#include "model/data/dictionary_builder.h"
#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>
#include <vector>

/// V8's CPU profiles and sampled heap profiles, as Chrome, Node, Deno and Bun save them.
namespace spanfire::formats::cpuprofile {

bool recognize(Json root);
void read(Json root, std::string_view text, ReadContext& context);

struct Chunk {
    Json profile; ///< With `nodes` and `samples`.
    Json timeDeltas;
};

/// One thread's CPU profile. A file of its own holds one chunk, and a Chrome trace many.
struct Recording {
    std::vector<Chunk> chunks;
    std::int64_t startNs = 0;
    std::int64_t endNs = 0; ///< 0 if it is not stated.
};

/// Of a profile that is in one piece.
Recording recordingOf(Json profile);
/// The batch gets any warning.
data::Profile decode(const Recording& recording, data::DictionaryBuilder& builder,
                     data::Batch& batch);

} // namespace spanfire::formats::cpuprofile
