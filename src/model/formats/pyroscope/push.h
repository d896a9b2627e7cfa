#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"
#include "model/formats/otlp/request.h"

#include <cstddef>
#include <string_view>

namespace spanfire::formats::pyroscope {

/// Decodes a `push.v1.PushRequest`, already inflated: pprof files under the labels of their series.
/// A bad profile is rejected by itself, unless there is no good one. Together the profiles may not
/// inflate past `limitBytes`.
Result<data::Batch> decodePush(otlp::Encoding encoding, std::string_view bytes,
                               std::size_t limitBytes);

} // namespace spanfire::formats::pyroscope
