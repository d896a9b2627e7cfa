#include "model/data/dictionary_builder.h"

#include <algorithm>
#include <ranges>

namespace spanfire::data {
namespace {

template <Record Item>
std::uint64_t hashOf(const Item& item, std::uint64_t hash = 0) {
    forEachLeaf(item, [&](auto leaf) { hash = mixHash(hash, static_cast<std::uint64_t>(leaf)); });
    return hash;
}

template <Record Item>
std::uint64_t hashOf(std::span<const Item> list) {
    std::uint64_t hash = 0;
    for (const auto& item : list)
        hash = hashOf(item, hash);
    return hash;
}

std::uint64_t hashOf(std::span<const char> text) {
    return hashBytes({text.data(), text.size()});
}

/// Most stack nodes are stored right after their parent. They are looked for there first, and so
/// need no entry in the hash index.
bool followsParent(const StackNode& node, std::size_t position) {
    return raw(node.parent) + 1 == position;
}

} // namespace

template <class Id>
void DictionaryBuilder::indexExisting() {
    const auto& table = dictionary_.table<Id>();
    auto& index = indexes_[Dictionary::tableOf<Id>()].emplace();
    for (std::uint32_t at = 0; at < table.size(); ++at) {
        if constexpr (std::is_same_v<Id, StackId>)
            if (at == 0 || followsParent(table[Id{at}], at))
                continue;
        index.insert(hashOf(table[Id{at}]), at);
    }
}

template <class Id, class Entry>
Id DictionaryBuilder::findOrAdd(const Entry& entry) {
    auto& table = std::get<Dictionary::tableOf<Id>()>(dictionary_.tables);
    if (!indexes_[Dictionary::tableOf<Id>()])
        indexExisting<Id>();
    auto& index = *indexes_[Dictionary::tableOf<Id>()];
    const auto hash = hashOf(entry);
    const auto found = index.find(hash, [&](std::uint32_t at) {
        if constexpr (Record<Entry>)
            return table[Id{at}] == entry;
        else
            return table[Id{at}].size() == entry.size() &&
                   std::equal(entry.begin(), entry.end(), table[Id{at}].begin());
    });
    if (found)
        return Id{*found};
    const auto position = static_cast<std::uint32_t>(table.size());
    table.append(entry);
    index.insert(hash, position);
    return Id{position};
}

StringId DictionaryBuilder::intern(std::string_view text) {
    return findOrAdd<StringId>(std::span<const char>(text));
}

FunctionId DictionaryBuilder::intern(const Function& function) {
    return findOrAdd<FunctionId>(function);
}

LinesId DictionaryBuilder::intern(std::span<const Line> lines) {
    return findOrAdd<LinesId>(lines);
}

MappingId DictionaryBuilder::intern(const Mapping& mapping) {
    return findOrAdd<MappingId>(mapping);
}

LocationId DictionaryBuilder::intern(const Location& location) {
    return findOrAdd<LocationId>(location);
}

StackId DictionaryBuilder::intern(const StackNode& node) {
    auto& stacks = std::get<Dictionary::tableOf<StackId>()>(dictionary_.tables);
    const StackId next{raw(node.parent) + 1};
    if (followsParent(node, stacks.size()))
        stacks.append(node);
    return stacks[next] == node ? next : findOrAdd<StackId>(node);
}

EntityRefsId DictionaryBuilder::intern(std::span<const EntityRef> refs) {
    return findOrAdd<EntityRefsId>(refs);
}

ResourceId DictionaryBuilder::intern(const Resource& resource) {
    return findOrAdd<ResourceId>(resource);
}

ScopeId DictionaryBuilder::intern(const Scope& scope) {
    return findOrAdd<ScopeId>(scope);
}

AttributesId DictionaryBuilder::intern(std::span<const Attribute> list) {
    return findOrAdd<AttributesId>(list);
}

AttributesId DictionaryBuilder::attributes(std::span<Attribute> set) {
    const auto key = [&](const Attribute& each) { return dictionary_[each.key]; };
    if (!std::ranges::is_sorted(set, {}, key))
        std::ranges::stable_sort(set, {}, key);
    return intern(std::span<const Attribute>(set));
}

Attribute DictionaryBuilder::attribute(std::string_view key, std::string_view text) {
    return {.key = intern(key), .value = Value::ofString(intern(text))};
}

LocationId DictionaryBuilder::frame(std::string_view name, std::string_view file,
                                    std::int64_t line) {
    const Line only{.function = intern(Function{.name = intern(name), .file = intern(file)}),
                    .line = line};
    return intern(Location{.lines = intern(std::span(&only, 1))});
}

StackId DictionaryBuilder::stack(std::span<const LocationId> leafFirst) {
    StackId node{};
    for (const auto location : std::views::reverse(leafFirst))
        node = intern(StackNode{node, location});
    return node;
}

void DictionaryBuilder::setStacks(Table<StackId, StackNode> stacks) {
    std::get<Dictionary::tableOf<StackId>()>(dictionary_.tables) = std::move(stacks);
    indexes_[Dictionary::tableOf<StackId>()].reset();
}

} // namespace spanfire::data
