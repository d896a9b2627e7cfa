#pragma once

#include "model/data/batch.h"
#include "model/data/dictionary_builder.h"
#include "model/formats/io/json.h"

#include <vector>

/// What the JSON formats of spans other than OTLP have in common.
namespace spanfire::formats {

/// In lower case.
std::optional<data::SpanKind> spanKindNamed(std::string_view name);

/// Hex, with or without its leading zeros; zero if absent. Anything else makes the span invalid.
SpanId spanIdOf(Json id);
TraceId traceIdOf(Json id);

/// From microseconds, which must not be negative.
std::int64_t microsecondsAsNs(Json number);

/// The same for a span's start, and its end from its duration. Exporters write a negative number
/// for a time that was never set, and that gives 0.
std::int64_t startNsOf(Json start);
std::int64_t endNsOf(std::int64_t startNs, Json duration);

/// A JSON value by its own type. An array or an object is kept as its text.
data::Value plainValue(data::DictionaryBuilder& builder, Json value);

/// Sets the span's attributes, less the tags in which these formats carry OpenTelemetry's kind,
/// status, scope and trace state; those go to their fields. The batch gets any warning.
void applyTags(data::DictionaryBuilder& builder, std::vector<data::Attribute> tags,
               data::Span& span, data::Batch& batch);

} // namespace spanfire::formats
