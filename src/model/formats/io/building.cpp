#include "model/formats/io/building.h"

#include "model/formats/io/refusal.h"

#include <algorithm>
#include <cassert>

namespace spanfire::formats {

data::Profile newProfile(data::DictionaryBuilder& builder, std::span<const TypeName> types) {
    data::Profile profile;
    for (const auto& [type, unit] : types)
        profile.types.push_back({builder.intern(type), builder.intern(unit)});
    profile.samples.values.resize(types.size());
    return profile;
}

data::Profile newProfile(data::DictionaryBuilder& builder, std::initializer_list<TypeName> types) {
    return newProfile(builder, std::span(types));
}

void addRow(data::Profile& profile, const Row& row, std::initializer_list<std::int64_t> values) {
    auto& samples = profile.samples;
    assert(values.size() >= samples.values.size());
    if (row.timeNs != 0 || !samples.timeNs.empty()) {
        samples.timeNs.resize(samples.size());
        samples.timeNs.push_back(row.timeNs);
    }
    samples.stack.push_back(row.stack);
    samples.attributes.push_back(row.attributes);
    samples.link.push_back(0);
    for (const auto* value = values.begin(); auto& column : samples.values)
        column.push_back(*value++);
}

data::LocationId withFrameType(data::DictionaryBuilder& builder, data::Location location,
                               std::string_view frameType) {
    if (!frameType.empty()) {
        auto attribute = builder.attribute("profile.frame.type", frameType);
        location.attributes = builder.attributes({&attribute, 1});
    }
    return builder.intern(location);
}

data::Attribute numberAttribute(data::DictionaryBuilder& builder, std::string_view key,
                                std::int64_t number) {
    return {.key = builder.intern(key), .value = data::Value::ofInt(number)};
}

void addWarning(data::Batch& batch, std::string message) {
    constexpr std::size_t kMaxWarnings = 5;
    auto& warnings = batch.warnings;
    if (warnings.size() < kMaxWarnings && std::ranges::find(warnings, message) == warnings.end())
        warnings.push_back(std::move(message));
}

void readOrReject(data::Batch& batch, std::string_view noun, std::uint64_t number,
                  const std::function<void()>& read) {
    try {
        at(noun, number, read);
    } catch (const Refusal& refusal) {
        if (refusal.kind != Refusal::Kind::Invalid)
            throw;
        ++batch.rejected;
        addWarning(batch, refusal.error.message);
    }
}

data::Batch batchOf(const data::DictionaryBuilder& builder, data::Profile profile) {
    data::Batch batch{.dictionary = builder.dictionary()};
    batch.profiles.push_back(std::move(profile));
    return batch;
}

} // namespace spanfire::formats
