#pragma once

#include "model/data/dictionary_builder.h"
#include "model/formats/jfr/chunk.h"

namespace spanfire::formats::jfr {

/// Turns a chunk's stack traces, threads and classes into dictionary entries, each of them once.
class Constants {
public:
    Constants(Chunk& chunk, data::DictionaryBuilder& builder) : chunk_(chunk), builder_(builder) {}

    data::StackId stack(Item trace);
    const std::vector<data::Attribute>& thread(Item item);
    /// As Java source spells it: "java.lang.String[]".
    data::StringId className(Item item);
    data::StringId text(Item item);

private:
    data::LocationId location(Item frame);
    data::LocationId newLocation(Item method, Item type, std::int64_t line);

    Chunk& chunk_;
    data::DictionaryBuilder& builder_;
    // All by the constants' offsets.
    absl::flat_hash_map<std::size_t, data::StackId> stacks_;
    absl::flat_hash_map<std::size_t, std::vector<data::Attribute>> threads_;
    absl::flat_hash_map<std::size_t, data::StringId> classNames_;
    absl::flat_hash_map<std::size_t, data::StringId> texts_;
    absl::flat_hash_map<std::tuple<std::size_t, std::size_t, std::int64_t>, data::LocationId>
        locations_;
};

} // namespace spanfire::formats::jfr
