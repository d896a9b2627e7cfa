#pragma once

#include "model/base/time.h"
#include "model/data/entries.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace spanfire::data {

/// Both are numbered as in OTLP.
enum class SpanKind : std::uint8_t { Unspecified, Internal, Server, Client, Producer, Consumer };
enum class StatusCode : std::uint8_t { Unset, Ok, Error };

/// In lower case: "server", "error".
std::string_view nameOf(SpanKind kind);
std::string_view nameOf(StatusCode status);

struct SpanEvent {
    std::int64_t timeNs = 0;
    StringId name{};
    AttributesId attributes{};
    std::uint32_t droppedAttributes = 0;

    SPANFIRE_FIELDS(SpanEvent, timeNs, name, attributes, droppedAttributes);
};

struct SpanLink {
    TraceId trace;
    SpanId span{};
    StringId traceState{};
    AttributesId attributes{};
    std::uint32_t droppedAttributes = 0;
    std::uint32_t flags = 0;

    SPANFIRE_FIELDS(SpanLink, trace, span, traceState, attributes, droppedAttributes, flags);
};

struct Span {
    TraceId trace;
    SpanId id{};
    SpanId parent{};
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    StringId name{};
    ResourceId resource{};
    ScopeId scope{};
    AttributesId attributes{};
    SpanKind kind = SpanKind::Unspecified;
    StatusCode status = StatusCode::Unset;
    StringId statusMessage{};
    StringId traceState{};
    std::uint32_t flags = 0;
    std::uint32_t droppedAttributes = 0;
    std::uint32_t droppedEvents = 0;
    std::uint32_t droppedLinks = 0;
    std::vector<SpanEvent> events;
    std::vector<SpanLink> links;

    /// Zero for a span that ends before it starts, or whose end is a date while its start is none.
    std::int64_t durationNs() const {
        const bool hasStart = startNs >= 0 && (isDate(startNs) || !isDate(endNs));
        return hasStart && endNs > startNs ? endNs - startNs : 0;
    }

    SPANFIRE_FIELDS(Span, trace, id, parent, startNs, endNs, name, resource, scope, attributes,
                    kind, status, statusMessage, traceState, flags, droppedAttributes,
                    droppedEvents, droppedLinks, events, links);
};

} // namespace spanfire::data
