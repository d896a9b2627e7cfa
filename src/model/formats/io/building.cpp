#include "model/formats/io/building.h"

#include "model/base/text.h"
#include "model/base/time.h"
#include "model/formats/io/lines.h"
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

std::string scriptFunctionName(std::string_view name, std::string_view url, std::int64_t line) {
    if (!name.empty() && name != "(anonymous)" && name != "(anonymous function)")
        return std::string(name);
    return url.empty() ? "(anonymous)" : fmt::format("(anonymous {}:{})", baseName(url), line);
}

std::string_view withoutOffset(std::string_view symbol) {
    const auto plus = symbol.rfind('+');
    return plus != symbol.npos && plus > 0 && parseHex(symbol.substr(plus + 1))
               ? symbol.substr(0, plus)
               : symbol;
}

data::LocationId frameInBinary(data::DictionaryBuilder& builder, std::string_view name,
                               std::string_view binary, std::string_view frameType) {
    auto location = builder.dictionary()[builder.frame(name)];
    if (!binary.empty())
        location.mapping =
            builder.intern(data::Mapping{.file = builder.intern(binary), .hasFunctions = true});
    return withFrameType(builder, location, frameType);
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

void Repairs::report(data::Batch& batch, std::string_view noun, std::string_view what) const {
    if (count_ > 0)
        addWarning(batch,
                   fmt::format("{} {}{}: {}", noun, first_,
                               count_ > 1 ? fmt::format(" and {} more", count_ - 1) : "", what));
}

void warnOfUnknown(data::Batch& batch, std::string_view what, std::string_view value,
                   std::string_view readAs) {
    addWarning(batch, fmt::format("the {} {} is unknown, and was read as {}", what, excerpt(value),
                                  readAs));
}

void checkTimes(data::Batch& batch, const data::Span& span) {
    // The warnings name no span, so that a thousand such spans give one line.
    if (span.startNs == 0 || (!isDate(span.startNs) && isDate(span.endNs)))
        addWarning(batch, "a span has no start time; it is kept, but its times mean nothing");
    else if (span.endNs == 0)
        addWarning(batch, "a span has no end time; it is kept, with a duration of 0");
    else if (span.endNs < span.startNs)
        addWarning(batch, "a span ends before it starts; it is kept, with a duration of 0");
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
