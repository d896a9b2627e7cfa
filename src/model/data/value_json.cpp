#include "model/data/value_json.h"

#include "model/data/attributes.h"

namespace spanfire::data {

/// Recurses at most `kMaxValueDepth` deep.
void writeJson(JsonWriter& json, const Dictionary& dictionary, const Value& value) {
    if (value.kind == ValueKind::Array) {
        json.beginArray();
        for (const auto& item : dictionary[value.items])
            writeJson(json, dictionary, item.value);
        json.endArray();
    } else if (value.kind == ValueKind::Map) {
        json.beginObject();
        for (const auto& item : dictionary[value.items])
            writeJson(json.key(dictionary[item.key]), dictionary, item.value);
        json.endObject();
    } else if (value.kind == ValueKind::Bool) {
        json.value(value.number != 0);
    } else if (value.kind == ValueKind::Int) {
        json.value(value.number);
    } else if (value.kind == ValueKind::Double) {
        json.value(value.asDouble());
    } else if (value.kind == ValueKind::Empty) {
        json.value(nullptr);
    } else {
        json.value(valueText(dictionary, value));
    }
}

} // namespace spanfire::data
