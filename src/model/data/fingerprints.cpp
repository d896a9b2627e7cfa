#include "model/data/fingerprints.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace spanfire::data {

static_assert(std::endian::native == std::endian::little, "stored hashes read words as bytes");

Fingerprints::Fingerprints(const Dictionary& dictionary) {
    // An entry refers only to what comes before it, so one pass in order is enough.
    const auto hashTable = [&]<class AnyTable>(const AnyTable& table) {
        using Id = typename AnyTable::Id;
        auto& hashes = entries_[Dictionary::tableOf<Id>()];
        hashes.resize(table.size());
        for (std::uint32_t at = 1; at < table.size(); ++at) {
            if constexpr (std::is_same_v<Id, StringId>)
                hashes[at] = ofText(dictionary[Id{at}]);
            else if constexpr (AnyTable::kHoldsLists)
                hashes[at] = ofList(table[Id{at}]);
            else
                hashes[at] = of(table[Id{at}]);
        }
    };
    std::apply([&](const auto&... table) { (hashTable(table), ...); }, dictionary.tables);
}

std::uint64_t Fingerprints::combine(std::uint64_t seed, std::uint64_t value) {
    const std::array words{seed, value};
    return XXH3_64bits(words.data(), sizeof words);
}

std::uint64_t Fingerprints::ofText(std::string_view text) {
    return XXH3_64bits(text.data(), text.size());
}

std::uint64_t Fingerprints::ofWords(std::span<const std::uint64_t> words) {
    return XXH3_64bits(words.data(), words.size_bytes());
}

std::uint64_t Fingerprints::ofProfile(const Profile& profile) const {
    std::vector<std::uint64_t> links;
    links.reserve(profile.links.size());
    for (const auto& link : profile.links)
        links.push_back(of(link));

    const auto& rows = profile.samples;
    std::vector<std::uint64_t> words(4 + rows.values.size());
    std::uint64_t sum = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        words[0] = of(rows.stack[row]);
        words[1] = of(rows.attributes[row]);
        words[2] = links[rows.link[row]];
        words[3] = of(rows.timeOf(row));
        for (std::size_t type = 0; type < rows.values.size(); ++type)
            words[4 + type] = of(rows.values[type][row]);
        sum += ofWords(words);
    }
    return ofAll(sum, profile.resource, profile.scope, profile.types, profile.timeNs,
                 profile.durationNs, profile.periodType, profile.period, profile.attributes,
                 profile.comments, profile.dropFrames, profile.keepFrames);
}

} // namespace spanfire::data
