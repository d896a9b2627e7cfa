#include "model/formats/otlp/detect.h"

#include "model/formats/io/refusal.h"

#include <algorithm>
#include <array>

namespace spanfire::formats::otlp {
namespace {

/// Which fields a binary message has, without a schema.
class Shape {
public:
    void add(std::string_view message) {
        std::uint32_t seen = 0;
        for (Fields f(message); f.next();) {
            const auto bit = f.number() < 32 ? 1U << f.number() : 0;
            repeated_ |= seen & bit;
            seen |= bit;
            byType_[static_cast<std::size_t>(f.wireType())] |= bit;
        }
    }

    bool has(std::uint32_t number, WireType type) const {
        return (byType_[static_cast<std::size_t>(type)] >> number & 1) != 0;
    }
    bool has(std::uint32_t number) const {
        return std::ranges::any_of(byType_, [&](auto bits) { return (bits >> number & 1) != 0; });
    }
    bool nests(std::uint32_t number) const { return has(number, WireType::Bytes); }
    bool repeats(std::uint32_t number) const { return (repeated_ >> number & 1) != 0; }
    bool isList(std::uint32_t number) const { return nests(number) || repeats(number); }

private:
    std::array<std::uint32_t, 6> byType_{};
    std::uint32_t repeated_ = 0;
};

Shape shapeOf(const std::vector<std::string_view>& messages) {
    Shape shape;
    for (const auto message : messages)
        shape.add(message);
    return shape;
}

std::vector<std::string_view> childrenOf(const std::vector<std::string_view>& messages,
                                         std::uint32_t number) {
    std::vector<std::string_view> children;
    for (const auto message : messages)
        for (Fields f(message); f.next();)
            if (f.number() == number && f.wireType() == WireType::Bytes)
                children.push_back(f.text());
    return children;
}

std::vector<std::string_view> recordsOf(std::string_view root) {
    return childrenOf(childrenOf(childrenOf({root}, 1), 2), 2);
}

bool hasTopLevelTables(const Shape& root) {
    return std::ranges::any_of(std::array{3U, 4U, 5U, 6U, 7U, 8U},
                               [&](auto number) { return root.nests(number); });
}

std::optional<Signal> signalOfRecords(const std::vector<std::string_view>& records) {
    using enum WireType;
    const auto shape = shapeOf(records);
    if (shape.has(7, Fixed64) || shape.has(8, Fixed64))
        return Signal::Traces;
    if (shape.has(1, Fixed64) || shape.has(11, Fixed64) || shape.has(2, Varint))
        return Signal::Logs;
    if (shape.repeats(10) || shape.has(2, Fixed64) || (shape.nests(8) && !shape.nests(2)))
        return Signal::Profiles;
    if (!shape.has(1))
        return shape.has(3) || shape.has(5) || shape.has(6) ? std::optional(Signal::Logs)
                                                            : std::nullopt;
    // Spans without times are told from metrics by the sizes of their ids.
    const auto allOfSize = [&](std::uint32_t number, std::size_t size) {
        return shape.nests(number) &&
               std::ranges::all_of(childrenOf(records, number),
                                   [&](auto id) { return id.size() == size; });
    };
    return allOfSize(1, 16) && allOfSize(2, 8) && !shape.nests(7) ? Signal::Traces
                                                                  : Signal::Metrics;
}

bool hasFieldsOfV8(const std::vector<std::string_view>& profiles, const Shape& shape) {
    if (shape.has(12) || shape.nests(8) || shape.has(9, WireType::Varint) ||
        shape.has(7, WireType::Varint) || (shape.has(10) && !shape.nests(9)))
        return true;
    return std::ranges::any_of(childrenOf(profiles, 7),
                               [](auto id) { return !id.empty() && id.size() != 16; });
}

struct SampleLayout {
    std::uint32_t values, attributes, link;
};

std::size_t countInvalid(const std::vector<std::string_view>& samples, SampleLayout layout,
                         std::size_t attributeCount, std::size_t linkCount) {
    std::vector<std::int64_t> values, attributes, links, times;
    const auto beyond = [](const std::vector<std::int64_t>& indices, std::size_t count) {
        return std::ranges::any_of(indices, [&](auto index) {
            return index != 0 && static_cast<std::uint64_t>(index) >= count;
        });
    };
    return std::ranges::count_if(samples, [&](std::string_view sample) {
        for (auto* list : {&values, &attributes, &links, &times})
            list->clear();
        for (Fields f(sample); f.next();) {
            if (f.number() == 5)
                f.appendFixed64s(times);
            else if (f.number() == layout.values)
                f.appendVarints(values);
            else if (f.number() == layout.attributes)
                f.appendVarints(attributes);
            else if (f.number() == layout.link)
                f.appendVarints(links);
        }
        const bool lengthsFit =
            values.empty() ? !times.empty() : times.empty() || times.size() == values.size();
        return !lengthsFit || beyond(attributes, attributeCount) || beyond(links, linkCount);
    });
}

/// 1.10 gave a sample's fields 2, 3 and 4 new meanings, and changed nothing else.
DetectedRevision detectSampleLayout(const std::vector<std::string_view>& profiles,
                                    const std::vector<std::string_view>& dictionary) {
    Shape shape;
    for (const auto profile : profiles)
        for (Fields f(profile); f.next();) {
            if (f.number() != 2)
                continue;
            shape.add(f.text());
            if (shape.isList(3) || shape.isList(4))
                return {shape.isList(3) ? Revision::V9 : Revision::V10};
        }
    const auto samples = childrenOf(profiles, 2);
    const auto attributes = childrenOf(dictionary, 6).size();
    const auto links = childrenOf(dictionary, 4).size();
    const auto asV9 = countInvalid(samples, {2, 3, 4}, attributes, links);
    const auto asV10 = countInvalid(samples, {4, 2, 3}, attributes, links);
    if (asV9 != asV10)
        return {asV9 < asV10 ? Revision::V9 : Revision::V10};
    return {.revision = shape.has(4) ? Revision::V9 : Revision::V10,
            .guessed = shape.has(2) || shape.has(3) || shape.has(4)};
}

DetectedRevision detectBinary(std::string_view bytes) {
    const auto root = shapeOf({bytes});
    if (hasTopLevelTables(root))
        return {Revision::V6};
    const auto profiles = recordsOf(bytes);
    const auto shape = shapeOf(profiles);
    if (!root.has(2)) {
        if (shape.repeats(10))
            return {Revision::V5};
        if (shape.nests(8) && !shape.nests(2))
            return {Revision::V3};
        if (shape.nests(2))
            malformed("the profiles have samples, but no dictionary that they could refer to");
        return {};
    }
    const auto dictionary = childrenOf({bytes}, 2);
    // Only 1.7 has a number or a list in field 3, and a list of sample types.
    if (shape.nests(3) || shape.has(3, WireType::Varint) || shape.repeats(1) ||
        (!shape.has(3) && shape.has(2) && !shapeOf(dictionary).has(7)))
        return {Revision::V7};
    if (hasFieldsOfV8(profiles, shape))
        return {Revision::V8};
    return detectSampleLayout(profiles, dictionary);
}

std::optional<Revision> revisionOfJsonProfile(Json profile) {
    if (profile["profile"])
        return Revision::V3;
    if (profile["stringTable"])
        return Revision::V5;
    if (profile["sampleType"].is(Json::Kind::Array) || profile["locationIndices"])
        return Revision::V7;
    if (profile["sample"])
        return Revision::V8;
    return std::nullopt;
}

Revision detectJson(Json root) {
    if (root["stringTable"])
        return Revision::V6;
    for (const auto resource : root["resourceProfiles"].items())
        for (const auto scope : resource["scopeProfiles"].items())
            for (const auto profile : scope["profiles"].items())
                if (const auto revision = revisionOfJsonProfile(profile))
                    return *revision;
    return Revision::V10;
}

} // namespace

std::optional<Signal> detectSignal(std::string_view bytes) {
    const auto root = shapeOf({bytes});
    if (root.nests(2) || hasTopLevelTables(root))
        return Signal::Profiles;
    return signalOfRecords(recordsOf(bytes));
}

DetectedRevision detectRevision(const Message& root) {
    return root.json ? DetectedRevision{detectJson(*root.json)} : detectBinary(root.bytes);
}

bool tellsItsRevision(std::string_view bytes) {
    return guarded([&] { return !detectBinary(bytes).guessed; }).value_or(false);
}

} // namespace spanfire::formats::otlp
