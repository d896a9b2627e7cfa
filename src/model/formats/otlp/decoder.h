#pragma once

#include "model/data/batch.h"
#include "model/data/dictionary_builder.h"
#include "model/formats/io/fields.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/refusal.h"
#include "model/formats/otlp/request.h"

#include <functional>
#include <string_view>
#include <vector>

namespace spanfire::formats::otlp {

/// The records of one scope.
struct ScopeGroup {
    data::ResourceId resource{};
    data::ScopeId scope{};
    std::vector<Message> records;
};

/// Builds the batch of one message, and reads what all signals share.
class Decoder {
public:
    data::DictionaryBuilder builder;
    data::Batch batch;
    /// Resolves `*_strindex` fields; unset outside profiles, which alone have a string table.
    std::function<data::StringId(std::int64_t)> stringAt;
    /// What pprof files inside this message may still unpack to.
    std::size_t embeddedAllowance = kInflateAllowanceBytes;

    void forEachScope(Signal signal, const Message& root,
                      const std::function<void(const ScopeGroup&)>& visit);

    /// Visits a scope's records. One that is invalid by itself is counted and left out.
    void forEachRecord(const ScopeGroup& group, std::string_view noun,
                       const std::function<void(const Message&)>& visit);

    data::StringId string(const Fields& field) { return builder.intern(field.text()); }
    /// An unknown value is the first of the names, with a warning that calls the field `what`.
    std::uint8_t enumeration(const Fields& field, std::string_view what,
                             std::initializer_list<std::string_view> names);
    data::Temporality temporality(const Fields& field);
    data::Attribute keyValue(const Message& message, int depth = 0);
    data::Value anyValue(const Message& message, int depth = 0);

    data::Batch finish();

private:
    data::StringId indexedString(const Fields& field);
    data::Value listValue(const Message& message, bool hasKeys, int depth);
    data::ResourceId resource(const Message& message, data::StringId schemaUrl);
    data::EntityRef entityRef(const Message& message);
    data::ScopeId scope(const Message& message, data::StringId schemaUrl);

    std::uint64_t records_ = 0;
};

/// The lowerCamelCase key that holds a signal's resources.
std::string_view rootKey(Signal signal);

void decodeTraces(Decoder& decoder, const Message& root);
void decodeLogs(Decoder& decoder, const Message& root);
void decodeMetrics(Decoder& decoder, const Message& root);
/// `revision` overrides what is detected in a binary message; JSON's keys leave no doubt.
void decodeProfiles(Decoder& decoder, const Message& root, std::optional<Revision> revision);

/// `bytes` are those that `root` was read from.
data::Batch decodeMessage(Signal signal, const Message& root, std::string_view bytes,
                          std::optional<Revision> revision);

} // namespace spanfire::formats::otlp
