#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"
#include "model/formats/otlp/revision.h"

#include <optional>
#include <string_view>

namespace spanfire::formats::otlp {

enum class Signal { Traces, Profiles, Logs, Metrics };
enum class Encoding { Protobuf, Json };

/// "traces", "profiles", "logs" or "metrics".
std::string_view nameOf(Signal signal);

/// Decodes one export request, already inflated. An empty request is an empty batch. The batch's
/// source has its format and revision, and no name yet.
Result<data::Batch> decodeRequest(Signal signal, Encoding encoding, std::string_view bytes,
                                  std::optional<Revision> revision = std::nullopt);

} // namespace spanfire::formats::otlp
