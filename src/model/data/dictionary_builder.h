#pragma once

#include "model/base/hash_index.h"
#include "model/data/dictionary.h"

#include <array>
#include <optional>
#include <span>
#include <string_view>

namespace spanfire::data {

/// Adds entries to a dictionary; equal content always gets the same id.
class DictionaryBuilder {
public:
    DictionaryBuilder() : DictionaryBuilder(Dictionary{}) {}
    /// Carries on from existing entries, whose ids stay valid.
    explicit DictionaryBuilder(Dictionary existing) : dictionary_(std::move(existing)) {}

    /// References and views into it last only until the next entry is added.
    const Dictionary& dictionary() const { return dictionary_; }

    StringId intern(std::string_view text);
    FunctionId intern(const Function& function);
    LinesId intern(std::span<const Line> lines);
    MappingId intern(const Mapping& mapping);
    LocationId intern(const Location& location);
    StackId intern(const StackNode& node);
    EntityRefsId intern(std::span<const EntityRef> refs);
    ResourceId intern(const Resource& resource);
    ScopeId intern(const Scope& scope);
    /// Keeps the order, as an array's items need.
    AttributesId intern(std::span<const Attribute> list);

    /// Sorts by key first, so that a set has one id in whatever order it was written.
    AttributesId attributes(std::span<Attribute> set);
    Attribute attribute(std::string_view key, std::string_view text);
    /// A location that has a function's name and nothing more than its file and line.
    LocationId frame(std::string_view name, std::string_view file = {}, std::int64_t line = 0);
    StackId stack(std::span<const LocationId> leafFirst);
    /// For a dictionary that has only the empty stack.
    void setStacks(Table<StackId, StackNode> stacks);

private:
    template <class Id>
    void indexExisting();
    template <class Id, class Entry>
    Id findOrAdd(const Entry& entry);

    Dictionary dictionary_;
    std::array<std::optional<HashIndex>, Dictionary::kTableCount> indexes_; ///< Made on first use.
};

} // namespace spanfire::data
