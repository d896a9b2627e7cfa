#pragma once

#include <tuple>
#include <type_traits>
#include <vector>

/// Lists a record's members once, for the code that stores, compares, hashes and re-numbers it.
/// The list is part of the workspace format: changing one needs a new format version.
#define SPANFIRE_FIELDS(Type, ...)                                                                 \
    auto fields() {                                                                                \
        return std::tie(__VA_ARGS__);                                                              \
    }                                                                                              \
    auto fields() const {                                                                          \
        return std::tie(__VA_ARGS__);                                                              \
    }                                                                                              \
    bool operator==(const Type&) const = default

namespace spanfire::data {

template <class T>
concept Record = requires(T record) { record.fields(); };

template <class T>
inline constexpr bool kIsVector = false;
template <class T>
inline constexpr bool kIsVector<std::vector<T>> = true;

/// Calls `visit` on every plain member of a record, through nested records and vectors.
template <class T, class Visit>
void forEachLeaf(T& item, const Visit& visit) {
    if constexpr (Record<T>) {
        std::apply([&](auto&... member) { (forEachLeaf(member, visit), ...); }, item.fields());
    } else if constexpr (kIsVector<std::remove_const_t<T>>) {
        for (auto& element : item)
            forEachLeaf(element, visit);
    } else {
        visit(item);
    }
}

} // namespace spanfire::data
