#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/profile.h"

#include <cstdint>
#include <string>
#include <string_view>

/// What an upload's values mean, where the profile itself does not say. These fail with a
/// `Refusal`.
namespace spanfire::formats::pyroscope {

/// Takes names and temporalities from the form's part `sample_type_config`, which may be empty.
void applyTypeConfig(data::Profile& profile, std::string_view json,
                     data::DictionaryBuilder& builder);

/// Folded stacks name their measure after the application, as in "shop.alloc_space". This removes
/// a measure that it knows; without one, they are CPU samples.
std::string takeMeasure(std::string& application);

/// Gives a profile of plain counts the types of that measure.
void measureFolded(data::Profile& profile, std::string_view measure, std::int64_t sampleRate,
                   data::DictionaryBuilder& builder);

} // namespace spanfire::formats::pyroscope
