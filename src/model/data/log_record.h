#pragma once

#include "model/data/entries.h"

#include <cstdint>

namespace spanfire::data {

struct LogRecord {
    ResourceId resource{};
    ScopeId scope{};
    std::int64_t timeNs = 0;
    std::int64_t observedNs = 0;
    std::uint8_t severity = 0; ///< OTLP's number: 1 is TRACE, 9 INFO, 17 ERROR.
    StringId severityText{};
    Value body;
    AttributesId attributes{};
    std::uint32_t droppedAttributes = 0;
    std::uint32_t flags = 0;
    TraceId trace;
    SpanId span{};
    StringId eventName{};

    std::int64_t bestTimeNs() const { return timeNs != 0 ? timeNs : observedNs; }

    SPANFIRE_FIELDS(LogRecord, resource, scope, timeNs, observedNs, severity, severityText, body,
                    attributes, droppedAttributes, flags, trace, span, eventName);
};

} // namespace spanfire::data
