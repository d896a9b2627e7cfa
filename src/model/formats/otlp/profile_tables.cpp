#include "model/formats/otlp/profile_tables.h"

#include "model/formats/otlp/pprof_attributes.h"

#include <ranges>

namespace spanfire::formats::otlp {
namespace {

using namespace data;

// clang-format off
//                                    1.3  .5  .6  .7  .8  .9 .10
constexpr Numbers kMappingTable      {{ 3,  3,  2,  1,  1,  1,  1}};
constexpr Numbers kLocationTable     {{ 4,  4,  3,  2,  2,  2,  2}};
constexpr Numbers kFunctionTable     {{ 5,  6,  4,  3,  3,  3,  3}};
constexpr Numbers kLinkTable         {{18,  9,  5,  4,  4,  4,  4}};
constexpr Numbers kStringTable       {{ 6, 10,  6,  5,  5,  5,  5}};
constexpr Numbers kAttributeTable    {{16,  7,  7,  6,  6,  6,  6}};
constexpr Numbers kAttributeUnits    {{17,  8,  8,  7,  0,  0,  0}};
constexpr Numbers kStackTable        {{ 0,  0,  0,  0,  7,  7,  7}};

constexpr Numbers kMappingBuildId    {{ 6,  0,  0,  0,  0,  0,  0}};
constexpr Numbers kMappingAttributes {{12,  5,  5,  5,  5,  5,  5}};
constexpr Numbers kHasFunctions      {{ 7,  6,  6,  6,  0,  0,  0}};
constexpr Numbers kHasFilenames      {{ 8,  7,  7,  7,  0,  0,  0}};
constexpr Numbers kHasLineNumbers    {{ 9,  8,  8,  8,  0,  0,  0}};
constexpr Numbers kHasInlineFrames   {{10,  9,  9,  9,  0,  0,  0}};

constexpr Numbers kLocationIsFolded  {{ 5,  4,  4,  4,  0,  0,  0}};
constexpr Numbers kLocationFrameType {{ 6,  0,  0,  0,  0,  0,  0}};
constexpr Numbers kLocationAttributes{{ 7,  5,  5,  5,  4,  4,  4}};
// clang-format on

/// In 1.3 mappings, locations and functions start with pprof's id, which moves the rest up.
std::uint32_t afterId(Revision revision, std::uint32_t number) {
    return revision == Revision::V3 ? number + 1 : number;
}

} // namespace

ProfileTables::ProfileTables(Decoder& decoder, Revision revision, const Message& holder)
    : decoder_(decoder), revision_(revision) {
    std::vector<Message> units;
    for (Fields f(holder); f.next();) {
        if (f.is(kStringTable[revision], "stringTable"))
            strings_.entries.push_back(f.text());
        else if (f.is(kLocationTable[revision], "locationTable", "location"))
            locations_.entries.push_back(f.message());
        else if (f.is(kFunctionTable[revision], "functionTable", "function"))
            functions_.entries.push_back(f.message());
        else if (f.is(kStackTable[revision], "stackTable"))
            stacks_.entries.push_back(f.message());
        else if (f.is(kLinkTable[revision], "linkTable"))
            links_.entries.push_back(f.message());
        else if (f.is(kAttributeTable[revision], "attributeTable"))
            attributes_.entries.push_back(f.message());
        else if (f.is(kMappingTable[revision], "mappingTable", "mapping"))
            mappings_.entries.push_back(f.message());
        else if (f.is(kAttributeUnits[revision], "attributeUnits"))
            units.push_back(f.message());
        else
            noteUnknownField();
    }
    for (const auto& unit : units)
        addUnit(unit);
}

template <class Entry, class Decoded, class Decode>
Decoded ProfileTables::lookUp(Table<Entry, Decoded>& table, std::int64_t index,
                              const Decode& decode) {
    const auto position = static_cast<std::size_t>(index);
    if (position < table.decoded.size() && table.decoded[position])
        return *table.decoded[position];
    // Producers leave out a table that would hold only its placeholder.
    if (position == 0 && table.entries.empty())
        return {};
    if (position >= table.entries.size())
        invalidRecord("it refers to {} {}, but the table has {}", table.noun, index,
                      table.entries.size());
    table.decoded.resize(table.entries.size());
    return *(table.decoded[position] = decode(table.entries[position]));
}

StringId ProfileTables::string(std::int64_t index) {
    return lookUp(strings_, index, [&](auto text) { return decoder_.builder.intern(text); });
}

void ProfileTables::decodeInOrder() {
    try {
        for (std::int64_t index = 0; index < std::ssize(strings_.entries); ++index)
            string(index);
        for (std::int64_t index = 0; index < std::ssize(functions_.entries); ++index)
            function(index);
        for (std::int64_t index = 0; index < std::ssize(locations_.entries); ++index)
            location(index);
    } catch (const Refusal&) {
        return; // A profile that uses the bad entry will report it.
    }
}

void ProfileTables::addUnit(const Message& message) {
    StringId key{};
    StringId unit{};
    for (Fields f(message); f.next();) {
        if (f.is(1, "attributeKeyStrindex", "attributeKey"))
            key = string(f.integer());
        else if (f.is(2, "unitStrindex", "unit"))
            unit = string(f.integer());
    }
    unitByKey_.resize(std::max<std::size_t>(unitByKey_.size(), raw(key) + 1));
    unitByKey_[raw(key)] = unit;
}

Attribute ProfileTables::decodeAttribute(const Message& message) {
    if (revision_ < Revision::V8) {
        auto attribute = decoder_.keyValue(message);
        if (raw(attribute.key) < unitByKey_.size())
            attribute.unit = unitByKey_[raw(attribute.key)];
        return attribute;
    }
    Attribute attribute;
    for (Fields f(message); f.next();) {
        if (f.is(1, "keyStrindex"))
            attribute.key = string(f.integer());
        else if (f.is(2, "value"))
            attribute.value = decoder_.anyValue(f.message());
        else if (f.is(3, "unitStrindex"))
            attribute.unit = string(f.integer());
        else
            noteUnknownField();
    }
    return attribute;
}

void ProfileTables::appendAttributes(std::span<const std::int64_t> indices,
                                     std::vector<Attribute>& to) {
    for (const auto index : indices) {
        const auto attribute =
            lookUp(attributes_, index, [&](const auto& entry) { return decodeAttribute(entry); });
        if (attribute.key != StringId{})
            to.push_back(attribute);
    }
}

MappingId ProfileTables::decodeMapping(const Message& message) {
    const auto r = revision_;
    Mapping result;
    std::vector<std::int64_t> indices;
    for (Fields f(message); f.next();) {
        if (f.is(afterId(r, 1), "memoryStart"))
            result.memoryStart = f.unsigned64();
        else if (f.is(afterId(r, 2), "memoryLimit"))
            result.memoryLimit = f.unsigned64();
        else if (f.is(afterId(r, 3), "fileOffset"))
            result.fileOffset = f.unsigned64();
        else if (f.is(afterId(r, 4), "filenameStrindex", "filename"))
            result.file = string(f.integer());
        else if (f.is(kMappingBuildId[r], "buildId"))
            result.buildId = string(f.integer());
        else if (f.is(kMappingAttributes[r], "attributeIndices", "attributes"))
            f.appendVarints(indices);
        else if (f.is(kHasFunctions[r], "hasFunctions"))
            result.hasFunctions = f.flag();
        else if (f.is(kHasFilenames[r], "hasFilenames"))
            result.hasFilenames = f.flag();
        else if (f.is(kHasLineNumbers[r], "hasLineNumbers"))
            result.hasLineNumbers = f.flag();
        else if (f.is(kHasInlineFrames[r], "hasInlineFrames"))
            result.hasInlineFrames = f.flag();
        else
            noteUnknownField();
    }
    std::vector<Attribute> attributes;
    appendAttributes(indices, attributes);
    absorbPprofAttributes(decoder_.builder.dictionary(), attributes, result);
    result.attributes = decoder_.builder.attributes(attributes);
    return decoder_.builder.intern(result);
}

MappingId ProfileTables::mapping(std::int64_t index) {
    return lookUp(mappings_, index, [&](const auto& entry) { return decodeMapping(entry); });
}

std::vector<MappingId> ProfileTables::allMappings() {
    std::vector<MappingId> all;
    for (std::int64_t index = 0; index < std::ssize(mappings_.entries); ++index)
        if (const auto id = mapping(index); index > 0 || id != MappingId{})
            all.push_back(id);
    return all;
}

FunctionId ProfileTables::decodeFunction(const Message& message) {
    Function function;
    for (Fields f(message); f.next();) {
        if (f.is(afterId(revision_, 1), "nameStrindex", "name"))
            function.name = string(f.integer());
        else if (f.is(afterId(revision_, 2), "systemNameStrindex", "systemName"))
            function.systemName = string(f.integer());
        else if (f.is(afterId(revision_, 3), "filenameStrindex", "filename"))
            function.file = string(f.integer());
        else if (f.is(afterId(revision_, 4), "startLine"))
            function.startLine = f.integer();
        else
            noteUnknownField();
    }
    return decoder_.builder.intern(function);
}

FunctionId ProfileTables::function(std::int64_t index) {
    return lookUp(functions_, index, [&](const auto& entry) { return decodeFunction(entry); });
}

Line ProfileTables::decodeLine(const Message& message) {
    Line line;
    std::int64_t index = 0;
    for (Fields f(message); f.next();) {
        if (f.is(1, "functionIndex"))
            index = f.integer();
        else if (f.is(2, "line"))
            line.line = f.integer();
        else if (f.is(3, "column"))
            line.column = f.integer();
        else
            noteUnknownField();
    }
    line.function = function(index);
    return line;
}

LocationId ProfileTables::decodeLocation(const Message& message) {
    const auto r = revision_;
    auto& builder = decoder_.builder;
    // 1.3 cannot say that there is no mapping, so an absent index means the first.
    Location result{.mapping = r == Revision::V3 ? mapping(0) : MappingId{}};
    lines_.clear();
    std::vector<std::int64_t> indices;
    std::vector<Attribute> attributes;
    for (Fields f(message); f.next();) {
        if (f.is(afterId(r, 1), "mappingIndex"))
            result.mapping = mapping(f.integer());
        else if (f.is(afterId(r, 2), "address"))
            result.address = f.unsigned64();
        else if (f.is(afterId(r, 3), "lines", "line"))
            lines_.push_back(decodeLine(f.message()));
        else if (f.is(kLocationIsFolded[r], "isFolded"))
            result.isFolded = f.flag();
        else if (f.is(kLocationAttributes[r], "attributeIndices", "attributes"))
            f.appendVarints(indices);
        else if (f.is(kLocationFrameType[r], "typeIndex") && f.integer() != 0)
            attributes.push_back(
                {builder.intern("profile.frame.type"), Value::ofString(string(f.integer()))});
        else
            noteUnknownField();
    }
    appendAttributes(indices, attributes);
    if (!attributes.empty()) {
        absorbPprofAttributes(builder.dictionary(), attributes, result);
        result.attributes = builder.attributes(attributes);
    }
    result.lines = builder.intern(std::span<const Line>(lines_));
    return builder.intern(result);
}

LocationId ProfileTables::location(std::int64_t index) {
    return lookUp(locations_, index, [&](const auto& entry) { return decodeLocation(entry); });
}

StackId ProfileTables::stackOf(std::span<const std::int64_t> leafFirst) {
    StackId node{};
    for (const auto index : std::views::reverse(leafFirst))
        node = decoder_.builder.intern(StackNode{node, location(index)});
    return node;
}

StackId ProfileTables::stack(std::int64_t index) {
    return lookUp(stacks_, index, [&](const Message& entry) {
        scratch_.clear();
        for (Fields f(entry); f.next();)
            if (f.is(1, "locationIndices"))
                f.appendVarints(scratch_);
            else
                noteUnknownField();
        return stackOf(scratch_);
    });
}

Link ProfileTables::decodeLink(const Message& message) {
    Link link;
    for (Fields f(message); f.next();) {
        if (f.is(1, "traceId"))
            link.trace = f.traceId().value_or(TraceId{});
        else if (f.is(2, "spanId"))
            link.span = f.spanId().value_or(SpanId{});
        else
            noteUnknownField();
    }
    return link;
}

Link ProfileTables::link(std::int64_t index) {
    return lookUp(links_, index, [&](const auto& entry) { return decodeLink(entry); });
}

} // namespace spanfire::formats::otlp
