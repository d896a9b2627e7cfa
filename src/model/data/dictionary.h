#pragma once

#include "model/base/shared_vector.h"
#include "model/data/entries.h"

#include <span>
#include <string_view>
#include <tuple>

namespace spanfire::data {

/// Maps each id to one record.
template <class IdType, class ItemType>
struct Table {
    using Id = IdType;
    using Item = ItemType;
    static constexpr bool kHoldsLists = false;

    Table() { items.append(Item{}); }
    std::size_t size() const { return items.size(); }
    const Item& operator[](Id id) const { return items[raw(id)]; }
    void append(const Item& item) { items.append(item); }

    SharedVector<Item> items;
};

/// Maps each id to a list. All lists are concatenated in one array.
template <class IdType, class ItemType>
struct ListTable {
    using Id = IdType;
    using Item = ItemType;
    static constexpr bool kHoldsLists = true;

    ListTable() { bounds.append(std::vector<std::size_t>{0, 0}); }
    std::size_t size() const { return bounds.size() - 1; }
    std::span<const Item> operator[](Id id) const {
        return {items.begin() + bounds[raw(id)], items.begin() + bounds[raw(id) + 1]};
    }
    void append(std::span<const Item> list) {
        items.append(list);
        bounds.append(items.size());
    }

    SharedVector<Item> items;
    SharedVector<std::size_t> bounds; ///< List i lies between bounds i and i + 1.
};

/// Interned entries, read as `dictionary[id]`. A copy is cheap and never changes, even while a
/// `DictionaryBuilder` adds to the original.
///
/// Each distinct string, function, location or stack is stored once, and records hold its id. The
/// stacks main;parse, main;price and main;price;tax share their prefixes, so they take four
/// `StackNode`s. Following `parent` from stack 4 reads it leaf first: tax, price, main.
///
///     StackId  parent  location  stands for
///     0        0       none      the empty stack
///     1        0       main      main
///     2        1       parse     main;parse
///     3        1       price     main;price
///     4        3       tax       main;price;tax
///
/// A name is a few more lookups away: Location -> Line -> Function -> string.
struct Dictionary {
    /// An entry refers only to tables before its own, or to earlier entries of its own.
    using Tables = std::tuple<ListTable<StringId, char>, ListTable<AttributesId, Attribute>,
                              Table<FunctionId, Function>, ListTable<LinesId, Line>,
                              Table<MappingId, Mapping>, Table<LocationId, Location>,
                              Table<StackId, StackNode>, ListTable<EntityRefsId, EntityRef>,
                              Table<ResourceId, Resource>, Table<ScopeId, Scope>>;
    static constexpr std::size_t kTableCount = std::tuple_size_v<Tables>;

    /// The position of an id type's table; `kTableCount` for any other type.
    template <class Id>
    static constexpr std::size_t tableOf() {
        return []<class... Each>(std::type_identity<std::tuple<Each...>>) {
            std::size_t at = 0;
            (void)((std::is_same_v<typename Each::Id, Id> || (++at, false)) || ...);
            return at;
        }(std::type_identity<Tables>());
    }

    template <class Id>
    const auto& table() const {
        return std::get<tableOf<Id>()>(tables);
    }
    template <class Id>
    std::size_t count() const {
        return table<Id>().size();
    }
    template <class Id>
    decltype(auto) operator[](Id id) const {
        return table<Id>()[id];
    }
    std::string_view operator[](StringId id) const {
        const auto text = table<StringId>()[id];
        return {text.data(), text.size()};
    }

    std::size_t memoryBytes() const;

    Tables tables;
};

template <class T>
concept DictionaryId = Dictionary::tableOf<std::remove_cvref_t<T>>() < Dictionary::kTableCount;

} // namespace spanfire::data
