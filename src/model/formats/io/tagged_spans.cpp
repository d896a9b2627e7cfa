#include "model/formats/io/tagged_spans.h"

#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/formats/io/building.h"
#include "model/formats/io/fields.h"
#include "model/formats/io/refusal.h"

namespace spanfire::formats {
namespace {

using namespace data;

/// As hex digits of the full width.
std::string idDigits(Json id, std::size_t width) {
    // A converter may have taken an id without letters for a number.
    const auto text = id.is(Json::Kind::Integer) ? id.serialized() : std::string(trim(id.text()));
    if (text.size() <= width && text.find_first_not_of("0123456789abcdefABCDEF") == text.npos)
        return std::string(width - text.size(), '0') + text;
    if (const auto bytes = fromBase64(text); bytes && 2 * bytes->size() == width)
        return toHex(*bytes);
    invalidRecord("expected an id of up to {} hex digits, found {}", width, excerpt(text));
}

/// Returns whether the tag was moved to a field of the span or its scope.
bool absorbTag(const Dictionary& dictionary, const Attribute& tag, Span& span, Scope& scope,
               Batch& batch) {
    const auto key = dictionary[tag.key];
    const auto text = [&] { return lowerCase(trim(valueText(dictionary, tag.value))); };
    if (key == "span.kind") {
        const auto kind = spanKindNamed(text());
        if (!kind && !text().empty() && text() != "unspecified")
            warnOfUnknown(batch, "span kind", text(), "unspecified");
        span.kind = kind.value_or(span.kind);
        return kind.has_value();
    }
    if (key == "otel.status_code") {
        if (text() == "error" || (text() == "ok" && span.status == StatusCode::Unset))
            span.status = text() == "ok" ? StatusCode::Ok : StatusCode::Error;
        else if (text() != "ok" && text() != "unset")
            warnOfUnknown(batch, "span status", text(), "unset");
    } else if (key == "error" && text() != "false") {
        // Zipkin's value is the message.
        span.status = StatusCode::Error;
        if (text() != "true" && span.statusMessage == StringId{})
            span.statusMessage = tag.value.text;
        return false;
    } else if (key == "otel.status_description") {
        span.statusMessage = tag.value.text;
    } else if (key == "otel.scope.name" || key == "otel.library.name") {
        scope.name = tag.value.text;
    } else if (key == "otel.scope.version" || key == "otel.library.version") {
        scope.version = tag.value.text;
    } else if (key == "w3c.tracestate") {
        span.traceState = tag.value.text;
    } else {
        return false;
    }
    return true;
}

} // namespace

std::optional<SpanKind> spanKindNamed(std::string_view name) {
    for (const auto kind : {SpanKind::Internal, SpanKind::Server, SpanKind::Client,
                            SpanKind::Producer, SpanKind::Consumer})
        if (nameOf(kind) == name)
            return kind;
    return std::nullopt;
}

SpanId spanIdOf(Json id) {
    return spanIdFromHex(idDigits(id, 16)).value_or(SpanId{});
}

TraceId traceIdOf(Json id) {
    return traceIdFromHex(idDigits(id, 32)).value_or(TraceId{});
}

std::int64_t microsecondsAsNs(Json number) {
    if (number.integer() < 0)
        invalidRecord("a time or a duration is negative");
    return checkedProduct(number.integer(), 1000);
}

std::int64_t startNsOf(Json start) {
    return start.integer() < 0 ? 0 : microsecondsAsNs(start);
}

std::int64_t endNsOf(std::int64_t startNs, Json duration) {
    return duration.integer() < 0 ? 0 : checkedSum(startNs, microsecondsAsNs(duration));
}

Value plainValue(DictionaryBuilder& builder, Json value) {
    switch (value.kind()) {
    case Json::Kind::Bool:
        return Value::ofBool(value.flag());
    case Json::Kind::Integer:
        return Value::ofInt(value.integer());
    case Json::Kind::Real:
        return Value::ofDouble(value.real());
    case Json::Kind::String:
        return Value::ofString(builder.intern(value.text()));
    case Json::Kind::Array:
    case Json::Kind::Object:
        return Value::ofString(builder.intern(value.serialized()));
    case Json::Kind::Null:
        break;
    }
    return {};
}

void applyTags(DictionaryBuilder& builder, std::vector<Attribute> tags, Span& span, Batch& batch) {
    Scope scope;
    std::erase_if(tags, [&](const Attribute& tag) {
        return absorbTag(builder.dictionary(), tag, span, scope, batch);
    });
    span.scope = builder.intern(scope);
    span.attributes = builder.attributes(tags);
}

} // namespace spanfire::formats
