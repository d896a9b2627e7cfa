#include "model/formats/io/building.h"
#include "model/formats/otlp/decoder.h"

namespace spanfire::formats::otlp {
namespace {

using namespace data;

/// 0 if it is missing. Go's unset time is the year 1, which overflows to this number.
std::int64_t spanTimeNs(const Fields& field) {
    constexpr std::int64_t kGoZeroTime = -6'795'364'578'871'345'152;
    return field.integer() == kGoZeroTime ? 0 : field.integer();
}

SpanEvent decodeEvent(Decoder& decoder, const Message& message) {
    SpanEvent event;
    std::vector<Attribute> attributes;
    for (Fields f(message); f.next();) {
        if (f.is(1, "timeUnixNano"))
            event.timeNs = f.integer();
        else if (f.is(2, "name"))
            event.name = decoder.string(f);
        else if (f.is(3, "attributes"))
            attributes.push_back(decoder.keyValue(f.message()));
        else if (f.is(4, "droppedAttributesCount"))
            event.droppedAttributes = f.unsigned32();
    }
    event.attributes = decoder.builder.attributes(attributes);
    return event;
}

SpanLink decodeSpanLink(Decoder& decoder, const Message& message) {
    SpanLink link;
    std::vector<Attribute> attributes;
    for (Fields f(message); f.next();) {
        if (f.is(1, "traceId"))
            link.trace = f.traceId().value_or(TraceId{});
        else if (f.is(2, "spanId"))
            link.span = f.spanId().value_or(SpanId{});
        else if (f.is(3, "traceState"))
            link.traceState = decoder.string(f);
        else if (f.is(4, "attributes"))
            attributes.push_back(decoder.keyValue(f.message()));
        else if (f.is(5, "droppedAttributesCount"))
            link.droppedAttributes = f.unsigned32();
        else if (f.is(6, "flags"))
            link.flags = f.unsigned32();
    }
    link.attributes = decoder.builder.attributes(attributes);
    return link;
}

void decodeStatus(Decoder& decoder, const Message& message, Span& span) {
    for (Fields f(message); f.next();) {
        if (f.is(2, "message"))
            span.statusMessage = decoder.string(f);
        else if (f.is(3, "code"))
            span.status =
                StatusCode{decoder.enumeration(f, "span status", {"unset", "ok", "error"})};
    }
}

Span decodeSpan(Decoder& decoder, const Message& message, std::vector<Attribute>& attributes) {
    Span span;
    std::optional<SpanId> parent = SpanId{};
    attributes.clear();
    for (Fields f(message); f.next();) {
        if (f.is(9, "attributes"))
            attributes.push_back(decoder.keyValue(f.message()));
        else if (f.is(1, "traceId"))
            span.trace = f.traceId().value_or(TraceId{});
        else if (f.is(2, "spanId"))
            span.id = f.spanId().value_or(SpanId{});
        else if (f.is(3, "traceState"))
            span.traceState = decoder.string(f);
        else if (f.is(4, "parentSpanId"))
            parent = f.spanId();
        else if (f.is(5, "name"))
            span.name = decoder.string(f);
        else if (f.is(6, "kind"))
            span.kind = SpanKind{decoder.enumeration(
                f, "span kind",
                {"unspecified", "internal", "server", "client", "producer", "consumer"})};
        else if (f.is(7, "startTimeUnixNano"))
            span.startNs = spanTimeNs(f);
        else if (f.is(8, "endTimeUnixNano"))
            span.endNs = spanTimeNs(f);
        else if (f.is(10, "droppedAttributesCount"))
            span.droppedAttributes = f.unsigned32();
        else if (f.is(11, "events"))
            span.events.push_back(decodeEvent(decoder, f.message()));
        else if (f.is(12, "droppedEventsCount"))
            span.droppedEvents = f.unsigned32();
        else if (f.is(13, "links"))
            span.links.push_back(decodeSpanLink(decoder, f.message()));
        else if (f.is(14, "droppedLinksCount"))
            span.droppedLinks = f.unsigned32();
        else if (f.is(15, "status"))
            decodeStatus(decoder, f.message(), span);
        else if (f.is(16, "flags"))
            span.flags = f.unsigned32();
        else if (f.is(17, "type") && !f.text().empty())
            attributes.push_back(decoder.builder.attribute("otel.span.type", f.text()));
    }
    if (!span.trace)
        invalidRecord("its trace id must be 16 bytes, not all zero");
    if (span.id == SpanId{})
        invalidRecord("its span id must be 8 bytes, not all zero");
    if (!parent)
        invalidRecord("its parent's id must be 8 bytes, or empty");
    if (span.startNs < 0 || span.endNs < 0)
        invalidRecord("its times must lie between 1970 and 2262");
    checkTimes(decoder.batch, span);
    span.parent = *parent;
    span.attributes = decoder.builder.attributes(attributes);
    return span;
}

} // namespace

void decodeTraces(Decoder& decoder, const Message& root) {
    std::vector<Attribute> scratch;
    decoder.forEachScope(Signal::Traces, root, [&](const ScopeGroup& group) {
        decoder.forEachRecord(group, "span", [&](const Message& record) {
            auto span = decodeSpan(decoder, record, scratch);
            span.resource = group.resource;
            span.scope = group.scope;
            decoder.batch.spans.push_back(std::move(span));
        });
    });
}

} // namespace spanfire::formats::otlp
