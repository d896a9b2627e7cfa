#include "model/exports/extract.h"
#include "model/exports/otlp_common.h"
#include "model/exports/otlp_messages.h"
#include "model/exports/writers.h"

#include <algorithm>

namespace spanfire::exports {
namespace {

/// The reader keeps `Span.type` as this attribute.
void moveTypeToItsField(wire::otlp::Span& span) {
    auto& attributes = *span.mutable_attributes();
    const auto type = std::find_if(attributes.begin(), attributes.end(), [](const auto& pair) {
        return pair.key() == "otel.span.type" && pair.value().has_string_value();
    });
    if (type != attributes.end()) {
        span.set_type(type->value().string_value());
        attributes.erase(type);
    }
}

void fillSpan(wire::otlp::Span& to, const data::Span& span, const OtlpCommon& common) {
    to.set_trace_id(toBytes(span.trace));
    to.set_span_id(toBytes(span.id));
    if (span.parent != SpanId{})
        to.set_parent_span_id(toBytes(span.parent));
    to.set_trace_state(common.text(span.traceState));
    to.set_name(common.text(span.name));
    to.set_kind(static_cast<wire::otlp::Span::SpanKind>(span.kind));
    to.set_start_time_unix_nano(span.startNs);
    to.set_end_time_unix_nano(span.endNs);
    to.set_flags(span.flags);
    common.fill(*to.mutable_attributes(), span.attributes);
    moveTypeToItsField(to);
    to.set_dropped_attributes_count(span.droppedAttributes);
    to.set_dropped_events_count(span.droppedEvents);
    to.set_dropped_links_count(span.droppedLinks);
    to.mutable_status()->set_code(static_cast<wire::otlp::Status::StatusCode>(span.status));
    to.mutable_status()->set_message(common.text(span.statusMessage));
    for (const auto& from : span.events) {
        auto& event = *to.add_events();
        event.set_time_unix_nano(from.timeNs);
        event.set_name(common.text(from.name));
        common.fill(*event.mutable_attributes(), from.attributes);
        event.set_dropped_attributes_count(from.droppedAttributes);
    }
    for (const auto& from : span.links) {
        auto& link = *to.add_links();
        link.set_trace_id(toBytes(from.trace));
        link.set_span_id(toBytes(from.span));
        link.set_trace_state(common.text(from.traceState));
        common.fill(*link.mutable_attributes(), from.attributes);
        link.set_dropped_attributes_count(from.droppedAttributes);
        link.set_flags(from.flags);
    }
}

} // namespace

wire::otlp::TracesData tracesMessage(const data::Dictionary& dictionary,
                                     std::span<const data::Span> spans) {
    const OtlpCommon common(dictionary);
    wire::otlp::TracesData message;
    ScopeGroups groups(common, *message.mutable_resource_spans(),
                       &wire::otlp::ResourceSpans::add_scope_spans);
    for (const auto& span : spans)
        fillSpan(*groups.of(span).add_spans(), span, common);
    return message;
}

Result<Document> writeOtlpTraces(const Request& request) {
    const auto spans = extractSpans(request);
    SPANFIRE_TRY(spans);
    if (spans->empty())
        return fail(Errc::NotFound, "nothing to export. No span matches the selection.");
    return serialized(tracesMessage(request.data.dictionary(), *spans)).map([](auto bytes) {
        return Document{std::move(bytes)};
    });
}

} // namespace spanfire::exports
