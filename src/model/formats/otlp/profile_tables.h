#pragma once

#include "model/formats/otlp/decoder.h"

#include <array>
#include <optional>
#include <span>
#include <vector>

namespace spanfire::formats::otlp {

/// A field's number in 1.3, 1.5, 1.6, 1.7, 1.8, 1.9 and 1.10; 0 where there is no such field.
struct Numbers {
    std::array<std::uint8_t, 7> byRevision;
    constexpr std::uint32_t operator[](Revision revision) const {
        return byRevision[static_cast<std::size_t>(revision)];
    }
};

/// The tables that samples point into, wherever a revision keeps them. An entry is decoded when
/// it is first used, and an index past its table makes the profile invalid.
class ProfileTables {
public:
    /// `holder` is the dictionary, or before 1.7 the message that the tables lie in.
    ProfileTables(Decoder& decoder, Revision revision, const Message& holder);

    /// An optional speed-up. Stacks refer to locations in random order, so decoding each on first
    /// use would miss the cache.
    void decodeInOrder();

    data::StringId string(std::int64_t index);
    data::LocationId location(std::int64_t index);
    data::StackId stack(std::int64_t index);
    data::StackId stackOf(std::span<const std::int64_t> leafFirst);
    data::Link link(std::int64_t index);
    void appendAttributes(std::span<const std::int64_t> indices, std::vector<data::Attribute>& to);
    /// All but the placeholder, in order.
    std::vector<data::MappingId> allMappings();
    /// A later revision may have added a field, which only the original message still holds.
    void noteUnknownField() { hasUnknownFields_ = true; }
    bool hasUnknownFields() const { return hasUnknownFields_; }
    std::size_t locationCount() const { return locations_.entries.size(); }

private:
    template <class Entry, class Decoded>
    struct Table {
        std::string_view noun;
        std::vector<Entry> entries{};
        std::vector<std::optional<Decoded>> decoded{};
    };

    template <class Entry, class Decoded, class Decode>
    Decoded lookUp(Table<Entry, Decoded>& table, std::int64_t index, const Decode& decode);

    void addUnit(const Message& message);
    data::MappingId mapping(std::int64_t index);
    data::FunctionId function(std::int64_t index);
    data::Attribute decodeAttribute(const Message& message);
    data::MappingId decodeMapping(const Message& message);
    data::FunctionId decodeFunction(const Message& message);
    data::Link decodeLink(const Message& message);
    data::Line decodeLine(const Message& message);
    data::LocationId decodeLocation(const Message& message);

    Decoder& decoder_;
    Revision revision_;
    bool hasUnknownFields_ = false;
    Table<std::string_view, data::StringId> strings_{"string"};
    Table<Message, data::Attribute> attributes_{"attribute"};
    Table<Message, data::MappingId> mappings_{"mapping"};
    Table<Message, data::FunctionId> functions_{"function"};
    Table<Message, data::LocationId> locations_{"location"};
    Table<Message, data::StackId> stacks_{"stack"};
    Table<Message, data::Link> links_{"link"};
    std::vector<data::StringId> unitByKey_; ///< Up to 1.7; indexed by the key's id.
    std::vector<std::int64_t> scratch_;
    std::vector<data::Line> lines_;
};

} // namespace spanfire::formats::otlp
