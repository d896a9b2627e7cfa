#include "model/store/keys.h"

#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/data/fingerprints.h"
#include "model/store/packing.h"

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstring>

namespace spanfire::store {

using data::Fingerprints;

std::vector<Key> spanKeys(const data::Dictionary& dictionary, std::span<const data::Span> spans) {
    constexpr std::int64_t kMicrosecondNs = 1000;
    absl::flat_hash_map<std::pair<data::ResourceId, data::StringId>, std::uint64_t> operations;
    std::vector<Key> keys;
    keys.reserve(spans.size());
    for (const auto& span : spans) {
        const auto [operation, isNew] = operations.try_emplace({span.resource, span.name});
        if (isNew)
            operation->second = Fingerprints::combine(
                Fingerprints::ofText(lowerCase(data::serviceName(dictionary, span.resource))),
                Fingerprints::ofText(lowerCase(dictionary[span.name])));
        const auto kind =
            span.kind == data::SpanKind::Internal ? data::SpanKind::Unspecified : span.kind;
        const auto timeNs = span.startNs != 0 ? span.startNs : span.endNs;
        keys.push_back(Fingerprints::ofWords(std::array<std::uint64_t, 7>{
            raw(KeySalt::Span), span.trace.high, span.trace.low, raw(span.id), operation->second,
            raw(kind), static_cast<std::uint64_t>(timeNs / kMicrosecondNs)}));
    }
    return keys;
}

std::string encodeKeys(std::span<const Key> keys) {
    std::vector<Key> words(keys.begin(), keys.end());
    words.push_back(Fingerprints::ofWords(keys));
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Key)};
}

Result<std::vector<Key>> decodeKeys(std::string_view stored, std::int64_t format) {
    if (stored.empty() || stored.size() % sizeof(Key) != 0)
        return damaged("a block's keys are cut short");
    std::vector<Key> keys(stored.size() / sizeof(Key));
    std::memcpy(keys.data(), stored.data(), stored.size());
    if (format == 1)
        return keys;
    const auto checksum = keys.back();
    keys.pop_back();
    if (checksum != Fingerprints::ofWords(keys))
        return damaged("a block's keys fail their checksum");
    return keys;
}

} // namespace spanfire::store
