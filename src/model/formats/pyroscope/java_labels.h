#pragma once

#include "model/formats/jfr/jfr.h"

#include <string_view>

namespace spanfire::formats::pyroscope {

/// Decodes the part `labels`, which the Java SDK sends beside a recording: a `LabelsSnapshot` of
/// its jfr_labels.proto. The result has views into the bytes. Fails with a `Refusal`.
jfr::Contexts readJavaLabels(std::string_view bytes);

} // namespace spanfire::formats::pyroscope
