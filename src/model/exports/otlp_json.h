#pragma once

#include <otlp_profiles.pb.h>

#include <string>

namespace spanfire::exports {

/// One line of OTLP/JSON. Protobuf's own printer would write ids in base64, where OTLP wants hex.
std::string toOtlpJson(const wire::otlp::ProfilesData& message);

} // namespace spanfire::exports
