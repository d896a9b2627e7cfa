#pragma once

#include "model/base/result.h"
#include "model/data/dictionary.h"

#include <otlp_common.pb.h>

#include <map>
#include <string>

namespace spanfire::exports {

using KeyValues = google::protobuf::RepeatedPtrField<wire::otlp::KeyValue>;

/// Fails past protobuf's limit of 2 GiB.
Result<std::string> serialized(const google::protobuf::MessageLite& message);

/// Fills the messages that all signals share. Protobuf strings must be UTF-8, so text is mended.
class OtlpCommon {
public:
    explicit OtlpCommon(const data::Dictionary& dictionary) : dictionary_(dictionary) {}

    std::string text(data::StringId id) const;
    void fill(wire::otlp::AnyValue& to, const data::Value& value) const;
    void fill(KeyValues& to, data::AttributesId attributes) const;

    /// For a `ResourceSpans` or the like.
    template <class Group>
    void fillResource(Group& group, data::ResourceId id) const {
        if (id != data::ResourceId{})
            fill(*group.mutable_resource(), dictionary_[id]);
        group.set_schema_url(text(dictionary_[id].schemaUrl));
    }

    /// For a `ScopeSpans` or the like.
    template <class Group>
    void fillScope(Group& group, data::ScopeId id) const {
        if (id != data::ScopeId{})
            fill(*group.mutable_scope(), dictionary_[id]);
        group.set_schema_url(text(dictionary_[id].schemaUrl));
    }

private:
    void fill(wire::otlp::Resource& to, const data::Resource& resource) const;
    void fill(wire::otlp::InstrumentationScope& to, const data::Scope& scope) const;

    const data::Dictionary& dictionary_;
};

/// Gives each resource and scope of a message one group, such as a `ScopeSpans`.
template <class ByResource, class ByScope>
class ScopeGroups {
public:
    ScopeGroups(const OtlpCommon& common, google::protobuf::RepeatedPtrField<ByResource>& all,
                ByScope* (ByResource::*addScope)())
        : common_(common), all_(all), addScope_(addScope) {}

    template <class Record>
    ByScope& of(const Record& record) {
        auto& resource = resources_[record.resource];
        if (!resource)
            common_.fillResource(*(resource = all_.Add()), record.resource);
        auto& scope = scopes_[{record.resource, record.scope}];
        if (!scope)
            common_.fillScope(*(scope = (resource->*addScope_)()), record.scope);
        return *scope;
    }

private:
    const OtlpCommon& common_;
    google::protobuf::RepeatedPtrField<ByResource>& all_;
    ByScope* (ByResource::*addScope_)();
    std::map<data::ResourceId, ByResource*> resources_;
    std::map<std::pair<data::ResourceId, data::ScopeId>, ByScope*> scopes_;
};

/// For a log record or an exemplar, which need not belong to a span.
template <class Message>
void setSpanContext(Message& to, TraceId trace, SpanId span) {
    if (trace)
        to.set_trace_id(toBytes(trace));
    if (span != SpanId{})
        to.set_span_id(toBytes(span));
}

} // namespace spanfire::exports
