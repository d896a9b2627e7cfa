#pragma once

#include "model/base/ids.h"
#include "model/data/fields.h"

#include <bit>
#include <cstdint>

/// What a dictionary interns. An id is a position in one dictionary's table, and id 0 is always
/// the empty entry: no text, no attributes, no mapping, the empty stack, no resource.
namespace spanfire::data {

enum class StringId : std::uint32_t {};
enum class AttributesId : std::uint32_t {};
enum class FunctionId : std::uint32_t {};
enum class LinesId : std::uint32_t {};
enum class MappingId : std::uint32_t {};
enum class LocationId : std::uint32_t {};
enum class StackId : std::uint32_t {};
enum class EntityRefsId : std::uint32_t {};
enum class ResourceId : std::uint32_t {};
enum class ScopeId : std::uint32_t {};

enum class ValueKind : std::uint8_t { Empty, String, Bool, Int, Double, Bytes, Array, Map };

/// Arrays and maps nest no deeper than this; decoders refuse more.
inline constexpr int kMaxValueDepth = 64;

struct Value {
    ValueKind kind = ValueKind::Empty;
    StringId text{};         ///< String and Bytes.
    AttributesId items{};    ///< Map, and Array (whose items have no keys).
    std::int64_t number = 0; ///< Bool, Int, and a Double's bits.

    static Value ofString(StringId id) { return {.kind = ValueKind::String, .text = id}; }
    static Value ofBytes(StringId id) { return {.kind = ValueKind::Bytes, .text = id}; }
    static Value ofBool(bool flag) { return {.kind = ValueKind::Bool, .number = flag ? 1 : 0}; }
    static Value ofInt(std::int64_t whole) { return {.kind = ValueKind::Int, .number = whole}; }
    static Value ofDouble(double real) {
        return {.kind = ValueKind::Double, .number = std::bit_cast<std::int64_t>(real)};
    }
    static Value ofArray(AttributesId id) { return {.kind = ValueKind::Array, .items = id}; }
    static Value ofMap(AttributesId id) { return {.kind = ValueKind::Map, .items = id}; }
    double asDouble() const { return std::bit_cast<double>(number); }

    SPANFIRE_FIELDS(Value, kind, text, items, number);
};

/// A key may repeat within a list, as pprof labels may.
struct Attribute {
    StringId key{};
    Value value;
    StringId unit{};

    SPANFIRE_FIELDS(Attribute, key, value, unit);
};

struct Function {
    StringId name{};
    StringId systemName{};
    StringId file{};
    std::int64_t startLine = 0;

    SPANFIRE_FIELDS(Function, name, systemName, file, startLine);
};

struct Line {
    FunctionId function{};
    std::int64_t line = 0;
    std::int64_t column = 0;

    SPANFIRE_FIELDS(Line, function, line, column);
};

struct Mapping {
    std::uint64_t memoryStart = 0;
    std::uint64_t memoryLimit = 0;
    std::uint64_t fileOffset = 0;
    StringId file{};
    StringId buildId{};
    AttributesId attributes{};
    bool hasFunctions = false;
    bool hasFilenames = false;
    bool hasLineNumbers = false;
    bool hasInlineFrames = false;

    SPANFIRE_FIELDS(Mapping, memoryStart, memoryLimit, fileOffset, file, buildId, attributes,
                    hasFunctions, hasFilenames, hasLineNumbers, hasInlineFrames);
};

struct Location {
    MappingId mapping{};
    std::uint64_t address = 0;
    LinesId lines{}; ///< The innermost inlined function first; none if unsymbolized.
    AttributesId attributes{};
    bool isFolded = false;

    SPANFIRE_FIELDS(Location, mapping, address, lines, attributes, isFolded);
};

/// Stacks form a prefix tree, parents first. A stack's id is that of its leaf.
/// If main;price is stack 3, then main;price;tax is the one node {parent 3, location tax}.
/// `Dictionary` shows the whole table.
struct StackNode {
    StackId parent{};
    LocationId location{};

    SPANFIRE_FIELDS(StackNode, parent, location);
};

struct EntityRef {
    StringId schemaUrl{};
    StringId type{};
    AttributesId idKeys{}; ///< Attributes that have a key and no value.
    AttributesId descriptionKeys{};

    SPANFIRE_FIELDS(EntityRef, schemaUrl, type, idKeys, descriptionKeys);
};

struct Resource {
    AttributesId attributes{};
    EntityRefsId entityRefs{};
    StringId schemaUrl{};
    std::uint32_t droppedAttributes = 0;

    SPANFIRE_FIELDS(Resource, attributes, entityRefs, schemaUrl, droppedAttributes);
};

struct Scope {
    StringId name{};
    StringId version{};
    AttributesId attributes{};
    StringId schemaUrl{};
    std::uint32_t droppedAttributes = 0;

    SPANFIRE_FIELDS(Scope, name, version, attributes, schemaUrl, droppedAttributes);
};

} // namespace spanfire::data
