#pragma once

#include "model/formats/io/input.h"
#include "model/formats/io/json.h"
#include "model/formats/io/read_context.h"

#include <string_view>

/// The ways in which OTLP is written to files.
namespace spanfire::formats::otlp {

/// One binary message, or several that were joined.
bool recognizeMessage(std::string_view head);
void readMessage(Input& input, ReadContext& context);

/// The Collector's file exporter: each record follows its length, and may be compressed alone.
bool recognizeRecords(std::string_view head);
void readRecords(Input& input, ReadContext& context);

/// Also as Tempo and Jaeger's query service wrap it.
bool recognizeJson(Json root);
void readJson(Json root, std::string_view text, ReadContext& context);

} // namespace spanfire::formats::otlp
