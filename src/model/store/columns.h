#pragma once

#include "model/base/ids.h"
#include "model/base/time.h"
#include "model/data/fields.h"
#include "model/store/varint.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <string>
#include <vector>

/// Records as bytes, a column for each plain member, which is what makes them compress.
namespace spanfire::store {

template <class T>
constexpr std::size_t columnCount() {
    if constexpr (data::Record<T>) {
        return []<class... Member>(std::type_identity<std::tuple<Member&...>>) {
            return (columnCount<Member>() + ...);
        }(std::type_identity<decltype(std::declval<T&>().fields())>());
    } else if constexpr (data::kIsVector<T>) {
        return 1 + columnCount<typename T::value_type>(); // The lengths come first.
    } else {
        return 1;
    }
}

/// Returns the column after the item's last.
template <class T>
ByteWriter* writeItem(ByteWriter* column, const T& item) {
    if constexpr (data::Record<T>) {
        std::apply(
            [next = column](auto&... each) mutable { ((next = writeItem(next, each)), ...); },
            item.fields());
    } else if constexpr (data::kIsVector<T>) {
        column->varint(item.size());
        for (const auto& element : item)
            writeItem(column + 1, element);
    } else if constexpr (std::is_same_v<T, std::string>) {
        column->text(item);
    } else if constexpr (std::is_same_v<T, TimeRange>) {
        column->delta(static_cast<std::uint64_t>(item.firstNs));
        column->delta(static_cast<std::uint64_t>(item.lastNs));
    } else if constexpr (std::is_same_v<T, TraceId>) {
        column->fixed(item.high);
        column->fixed(item.low);
    } else if constexpr (std::is_same_v<T, SpanId> || std::is_same_v<T, double>) {
        column->fixed(std::bit_cast<std::uint64_t>(item));
    } else {
        column->delta(static_cast<std::uint64_t>(item));
    }
    return column + columnCount<T>();
}

/// Every item takes a byte of its first column at least, which bounds what a count may claim.
inline std::size_t readCount(ByteReader& from, const ByteReader& firstColumn) {
    const auto count = from.varint();
    if (count <= firstColumn.remaining())
        return count;
    from.reject();
    return 0;
}

template <class T>
ByteReader* readItem(ByteReader* column, T& item) {
    if constexpr (data::Record<T>) {
        std::apply([next = column](auto&... each) mutable { ((next = readItem(next, each)), ...); },
                   item.fields());
    } else if constexpr (data::kIsVector<T>) {
        item.resize(readCount(column[0], column[1]));
        for (auto& element : item)
            readItem(column + 1, element);
    } else if constexpr (std::is_same_v<T, std::string>) {
        item = column->text();
    } else if constexpr (std::is_same_v<T, TimeRange>) {
        item.firstNs = static_cast<std::int64_t>(column->delta());
        item.lastNs = static_cast<std::int64_t>(column->delta());
    } else if constexpr (std::is_same_v<T, TraceId>) {
        item.high = column->fixed();
        item.low = column->fixed();
    } else if constexpr (std::is_same_v<T, SpanId> || std::is_same_v<T, double>) {
        item = std::bit_cast<T>(column->fixed());
    } else {
        item = static_cast<T>(column->delta());
    }
    return column + columnCount<T>();
}

template <class T>
void writeColumns(ByteWriter& to, std::span<const T> items) {
    std::array<ByteWriter, columnCount<T>()> columns;
    for (const auto& item : items)
        writeItem(columns.data(), item);
    for (const auto& column : columns)
        to.text(column.bytes());
    to.varint(items.size());
}

/// `T` may be the first members of what was written, which then has `unread` more columns.
template <class T>
[[gnu::flatten]] std::vector<T> readColumns(ByteReader& from, std::size_t unread = 0) {
    std::array<ByteReader, columnCount<T>()> columns;
    for (auto& column : columns)
        column = ByteReader(from.text());
    for (; unread > 0; --unread)
        from.text();
    std::vector<T> items(readCount(from, columns[0]));
    for (auto& item : items)
        readItem(columns.data(), item);
    if (!std::ranges::all_of(columns, &ByteReader::ok))
        from.reject();
    return items;
}

} // namespace spanfire::store
