#include "model/formats/python_console/python_console.h"

#include "model/base/text.h"
#include "model/formats/io/building.h"
#include "model/formats/io/tagged_spans.h"

namespace spanfire::formats::python_console {
namespace {

using namespace data;

constexpr std::string_view kKindPrefix = "SpanKind.";

/// "0x" and all the digits.
template <class Id>
Id idOf(Json json, std::optional<Id> (*fromHex)(std::string_view)) {
    const auto text = json.text();
    const auto id = text.empty() ? Id{} : fromHex(text.substr(text.starts_with("0x") ? 2 : 0));
    if (!id)
        invalidRecord("expected an id in hex, found {}", excerpt(text));
    return *id;
}

std::int64_t timeOf(Json json) {
    if (!json)
        return 0;
    const auto timeNs = parseTime(json.text(), 0);
    if (!timeNs || *timeNs < 0)
        invalidRecord("expected a time such as 2026-09-21T10:00:00.100000Z, found {}",
                      excerpt(json.text()));
    return *timeNs;
}

AttributesId attributesOf(Json object, DictionaryBuilder& builder) {
    std::vector<Attribute> attributes;
    const auto members = object.members();
    for (auto member = members.begin(); member != members.end(); ++member) {
        Attribute attribute{builder.intern(member.key())};
        if ((*member).is(Json::Kind::Array)) {
            std::vector<Attribute> items;
            for (const auto item : (*member).items())
                items.push_back({.value = plainValue(builder, item)});
            attribute.value = Value::ofArray(builder.intern(std::span<const Attribute>(items)));
        } else {
            attribute.value = plainValue(builder, *member);
        }
        attributes.push_back(attribute);
    }
    return builder.attributes(attributes);
}

/// Early releases printed only the attributes.
ResourceId resourceOf(Json json, DictionaryBuilder& builder) {
    const bool isWhole = json["attributes"].is(Json::Kind::Object);
    return builder.intern(
        Resource{.attributes = attributesOf(isWhole ? json["attributes"] : json, builder),
                 .schemaUrl = builder.intern(json["schemaUrl"].text())});
}

void setKindAndStatus(Json json, Span& span, Batch& batch) {
    const auto kind = json["kind"].text();
    if (const auto known = spanKindNamed(lowerCase(kind.substr(kind.find('.') + 1))))
        span.kind = *known;
    else
        warnOfUnknown(batch, "span kind", kind, "unspecified");
    const auto status = json["status"]["statusCode"].text();
    if (status == "OK" || status == "ERROR")
        span.status = status == "OK" ? StatusCode::Ok : StatusCode::Error;
    else if (!status.empty() && status != "UNSET")
        warnOfUnknown(batch, "span status", status, "unset");
}

} // namespace

bool recognize(Json root) {
    return root["context"]["spanId"] && root["kind"].is(Json::Kind::String) &&
           root["kind"].text().starts_with(kKindPrefix);
}

bool isAmongOutput(std::string_view head) {
    return head.find("\n    \"kind\": \"SpanKind.") != head.npos;
}

void read(Json root, std::string_view, ReadContext& context) {
    DictionaryBuilder builder;
    Batch batch;
    Span span{.trace = idOf(root["context"]["traceId"], traceIdFromHex),
              .id = idOf(root["context"]["spanId"], spanIdFromHex),
              .parent = idOf(root["parentId"], spanIdFromHex),
              .startNs = timeOf(root["startTime"]),
              .endNs = timeOf(root["endTime"]),
              .name = builder.intern(root["name"].text()),
              .resource = resourceOf(root["resource"], builder),
              .attributes = attributesOf(root["attributes"], builder),
              .statusMessage = builder.intern(root["status"]["description"].text())};
    if (!span.trace || span.id == SpanId{})
        invalidRecord("it needs a trace_id and a span_id");
    setKindAndStatus(root, span, batch);
    for (const auto event : root["events"].items())
        span.events.push_back({timeOf(event["timestamp"]), builder.intern(event["name"].text()),
                               attributesOf(event["attributes"], builder)});
    for (const auto link : root["links"].items())
        span.links.push_back({.trace = idOf(link["context"]["traceId"], traceIdFromHex),
                              .span = idOf(link["context"]["spanId"], spanIdFromHex),
                              .attributes = attributesOf(link["attributes"], builder)});
    checkTimes(batch, span);
    batch.spans.push_back(std::move(span));
    batch.dictionary = builder.dictionary();
    context.emit("python-console", std::move(batch));
}

} // namespace spanfire::formats::python_console
