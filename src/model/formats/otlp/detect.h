#pragma once

#include "model/formats/io/fields.h"
#include "model/formats/otlp/request.h"

#include <optional>
#include <string_view>

/// OTLP messages name neither their signal nor their revision; their shape tells.
namespace spanfire::formats::otlp {

/// Nothing for a binary message without records.
std::optional<Signal> detectSignal(std::string_view bytes);

struct DetectedRevision {
    Revision revision = Revision::V10;
    bool guessed = false; ///< Another revision fits as well, and gives other numbers.
};

DetectedRevision detectRevision(const Message& root);

/// Whether a binary message fits exactly one revision.
bool tellsItsRevision(std::string_view bytes);

} // namespace spanfire::formats::otlp
