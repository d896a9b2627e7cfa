#include "model/formats/otlp/decoder.h"

#include "model/formats/io/building.h"

namespace spanfire::formats::otlp {
namespace {

using namespace data;

struct EnvelopeKeys {
    std::string_view resources, scopes, oldScopes, records;
};

const EnvelopeKeys& keysOf(Signal signal) {
    static constexpr EnvelopeKeys kKeys[] = {
        {"resourceSpans", "scopeSpans", "instrumentationLibrarySpans", "spans"},
        {"resourceProfiles", "scopeProfiles", "scopeProfiles", "profiles"},
        {"resourceLogs", "scopeLogs", "instrumentationLibraryLogs", "logRecords"},
        {"resourceMetrics", "scopeMetrics", "instrumentationLibraryMetrics", "metrics"}};
    return kKeys[static_cast<std::size_t>(signal)];
}

/// The shape of both a resource's and a scope's group.
struct Envelope {
    Message owner;
    std::vector<Message> children;
    std::string_view schemaUrl;
};

Envelope envelopeOf(const Message& message, std::string_view children, std::string_view oldName) {
    Envelope envelope;
    for (Fields f(message); f.next();) {
        if (f.is(2, children, oldName))
            envelope.children.push_back(f.message());
        else if (f.is(1, "resource", "scope", "instrumentationLibrary"))
            envelope.owner = f.message();
        else if (f.is(3, "schemaUrl"))
            envelope.schemaUrl = f.text();
    }
    return envelope;
}

} // namespace

std::string_view rootKey(Signal signal) {
    return keysOf(signal).resources;
}

void Decoder::forEachScope(Signal signal, const Message& root,
                           const std::function<void(const ScopeGroup&)>& visit) {
    const auto& keys = keysOf(signal);
    // Tempo's name for the resources.
    const auto alias = signal == Signal::Traces ? "batches" : keys.resources;
    for (Fields f(root); f.next();) {
        if (!f.is(1, keys.resources, alias))
            continue;
        const auto outer = envelopeOf(f.message(), keys.scopes, keys.oldScopes);
        const auto resourceId = resource(outer.owner, builder.intern(outer.schemaUrl));
        for (const auto& child : outer.children) {
            auto inner = envelopeOf(child, keys.records, keys.records);
            visit({resourceId, scope(inner.owner, builder.intern(inner.schemaUrl)),
                   std::move(inner.children)});
        }
    }
}

void Decoder::forEachRecord(const ScopeGroup& group, std::string_view noun,
                            const std::function<void(const Message&)>& visit) {
    for (const auto& record : group.records)
        readOrReject(batch, noun, ++records_, [&] { visit(record); });
}

std::uint8_t Decoder::enumeration(const Fields& field, std::string_view what,
                                  std::initializer_list<std::string_view> names) {
    if (const auto known = field.enumeration(names))
        return *known;
    const auto name = field.nameIfGiven();
    warnOfUnknown(batch, what, name.empty() ? std::to_string(field.integer()) : name,
                  *names.begin());
    return 0;
}

Temporality Decoder::temporality(const Fields& field) {
    return Temporality{enumeration(field, "temporality", {"unspecified", "delta", "cumulative"})};
}

StringId Decoder::indexedString(const Fields& field) {
    if (stringAt)
        return stringAt(field.integer());
    addWarning(batch, "an attribute refers to a string table, which only profiles have");
    return {};
}

Attribute Decoder::keyValue(const Message& message, int depth) {
    Attribute attribute;
    for (Fields f(message); f.next();) {
        if (f.is(1, "key") && !f.text().empty())
            attribute.key = string(f);
        else if (f.is(2, "value"))
            attribute.value = anyValue(f.message(), depth);
        else if (f.is(3, "keyStrindex") && f.integer() != 0)
            attribute.key = indexedString(f);
    }
    return attribute;
}

/// Recurses through `listValue`, at most `kMaxValueDepth` deep.
Value Decoder::anyValue(const Message& message, int depth) {
    Value value;
    for (Fields f(message); f.next();) {
        if (f.is(1, "stringValue"))
            value = Value::ofString(string(f));
        else if (f.is(2, "boolValue"))
            value = Value::ofBool(f.flag());
        else if (f.is(3, "intValue"))
            value = Value::ofInt(f.integer());
        else if (f.is(4, "doubleValue"))
            value = Value::ofDouble(f.real());
        else if (f.is(5, "arrayValue"))
            value = listValue(f.message(), false, depth + 1);
        else if (f.is(6, "kvlistValue"))
            value = listValue(f.message(), true, depth + 1);
        else if (f.is(7, "bytesValue"))
            value = Value::ofBytes(builder.intern(f.bytes()));
        else if (f.is(8, "stringValueStrindex"))
            if (const auto text = indexedString(f); stringAt)
                value = Value::ofString(text);
    }
    return value;
}

Value Decoder::listValue(const Message& message, bool hasKeys, int depth) {
    if (depth > kMaxValueDepth)
        malformed("a value nests deeper than the limit of {}", kMaxValueDepth);
    std::vector<Attribute> items;
    for (Fields f(message); f.next();)
        if (f.is(1, "values"))
            items.push_back(hasKeys ? keyValue(f.message(), depth)
                                    : Attribute{.value = anyValue(f.message(), depth)});
    return hasKeys ? Value::ofMap(builder.attributes(items))
                   : Value::ofArray(builder.intern(std::span<const Attribute>(items)));
}

ResourceId Decoder::resource(const Message& message, StringId schemaUrl) {
    Resource result{.schemaUrl = schemaUrl};
    std::vector<Attribute> attributes;
    std::vector<EntityRef> refs;
    for (Fields f(message); f.next();) {
        if (f.is(1, "attributes"))
            attributes.push_back(keyValue(f.message()));
        else if (f.is(2, "droppedAttributesCount"))
            result.droppedAttributes = f.unsigned32();
        else if (f.is(3, "entityRefs"))
            refs.push_back(entityRef(f.message()));
    }
    result.attributes = builder.attributes(attributes);
    result.entityRefs = builder.intern(std::span<const EntityRef>(refs));
    return builder.intern(result);
}

EntityRef Decoder::entityRef(const Message& message) {
    EntityRef ref;
    std::vector<Attribute> idKeys;
    std::vector<Attribute> descriptionKeys;
    for (Fields f(message); f.next();) {
        if (f.is(1, "schemaUrl"))
            ref.schemaUrl = string(f);
        else if (f.is(2, "type"))
            ref.type = string(f);
        else if (f.is(3, "idKeys"))
            idKeys.push_back({.key = string(f)});
        else if (f.is(4, "descriptionKeys"))
            descriptionKeys.push_back({.key = string(f)});
    }
    ref.idKeys = builder.attributes(idKeys);
    ref.descriptionKeys = builder.attributes(descriptionKeys);
    return ref;
}

ScopeId Decoder::scope(const Message& message, StringId schemaUrl) {
    Scope result{.schemaUrl = schemaUrl};
    std::vector<Attribute> attributes;
    for (Fields f(message); f.next();) {
        if (f.is(1, "name"))
            result.name = string(f);
        else if (f.is(2, "version"))
            result.version = string(f);
        else if (f.is(3, "attributes"))
            attributes.push_back(keyValue(f.message()));
        else if (f.is(4, "droppedAttributesCount"))
            result.droppedAttributes = f.unsigned32();
    }
    result.attributes = builder.attributes(attributes);
    return builder.intern(result);
}

Batch Decoder::finish() {
    batch.dictionary = builder.dictionary();
    return std::move(batch);
}

} // namespace spanfire::formats::otlp
