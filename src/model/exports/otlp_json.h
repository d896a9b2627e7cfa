#pragma once

#include "model/exports/otlp_messages.h"

#include <string>

namespace spanfire::exports {

/// One line of OTLP/JSON. Protobuf's own printer would write ids in base64, where OTLP wants hex.
std::string toOtlpJson(const wire::otlp::TracesData& message);
std::string toOtlpJson(const wire::otlp::ProfilesData& message);
std::string toOtlpJson(const wire::otlp::LogsData& message);
std::string toOtlpJson(const wire::otlp::MetricsData& message);

} // namespace spanfire::exports
