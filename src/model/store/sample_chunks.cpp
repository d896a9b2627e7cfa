#include "model/store/sample_chunks.h"

#include "model/store/columns.h"
#include "model/store/packing.h"

#include <limits>
#include <numeric>

namespace spanfire::store {
namespace {

/// Stacks and values repeat but do not follow one another, so their differences would compress
/// worse than they do.
enum class Coding { Plain, Delta };

template <class T>
std::span<const T> rowsOf(const std::vector<T>& column, std::size_t chunk) {
    const auto first = std::min(chunk * kChunkRows, column.size());
    return std::span(column).subspan(first, std::min(kChunkRows, column.size() - first));
}

template <Coding kCoding, class T>
std::string encodeRows(std::span<const std::vector<T>> columns, std::size_t chunk) {
    ByteWriter bytes;
    for (const auto& column : columns) {
        for (const auto value : rowsOf(column, chunk)) {
            if constexpr (kCoding == Coding::Delta)
                bytes.delta(static_cast<std::uint64_t>(value));
            else
                bytes.varint(zigzag(static_cast<std::uint64_t>(value)));
        }
    }
    return pack(bytes.bytes());
}

template <Coding kCoding, class T>
[[gnu::flatten]] bool decodeRows(std::string_view bytes, std::size_t count, std::vector<T>& rows) {
    if (count > bytes.size())
        return false;
    rows.resize(count);
    ByteReader from(bytes);
    for (auto& value : rows)
        value = static_cast<T>(kCoding == Coding::Delta ? from.delta() : unzigzag(from.varint()));
    return from.ok() && from.remaining() == 0;
}

} // namespace

Chunk encodeChunk(const data::Samples& samples, std::size_t chunk) {
    Chunk stored{.stacks = encodeRows<Coding::Plain>(std::span(&samples.stack, 1), chunk),
                 .attributes = encodeRows<Coding::Delta>(std::span(&samples.attributes, 1), chunk),
                 .times = encodeRows<Coding::Delta>(std::span(&samples.timeNs, 1), chunk),
                 .values = encodeRows<Coding::Plain>(std::span(samples.values), chunk)};
    for (const auto timeNs : rowsOf(samples.timeNs, chunk))
        if (timeNs != 0)
            stored.time.include(timeNs);
    return stored;
}

Result<DecodedColumn> decodeColumn(std::string_view stored, SampleColumn column, std::size_t rows,
                                   std::size_t types) {
    const auto bytes = unpack(stored);
    SPANFIRE_TRY(bytes);
    DecodedColumn decoded{rows};
    const auto decode = [&] {
        switch (column) {
        case SampleColumn::Stacks:
            return decodeRows<Coding::Plain>(*bytes, rows, decoded.ids);
        case SampleColumn::Labels:
            return decodeRows<Coding::Delta>(*bytes, rows, decoded.ids);
        case SampleColumn::Times:
            return decodeRows<Coding::Delta>(*bytes, rows, decoded.numbers);
        case SampleColumn::Values:
            break;
        }
        return decodeRows<Coding::Plain>(*bytes, rows * types, decoded.numbers);
    };
    if (!decode())
        return damaged("a chunk of samples has the wrong length");
    return decoded;
}

DecodedColumn columnOf(const data::Samples& samples, SampleColumn column, std::size_t chunk) {
    DecodedColumn copied{rowsOf(samples.stack, chunk).size()};
    const auto copy = [chunk]<class From, class To>(const std::vector<From>& from,
                                                    std::vector<To>& to) {
        const auto rows = rowsOf(from, chunk);
        to.resize(to.size() + rows.size());
        std::ranges::transform(rows, to.end() - std::ssize(rows),
                               [](From value) { return static_cast<To>(value); });
    };
    if (column == SampleColumn::Stacks)
        copy(samples.stack, copied.ids);
    else if (column == SampleColumn::Labels)
        copy(samples.attributes, copied.ids);
    else
        for (const auto& numbers : column == SampleColumn::Times ? std::span(&samples.timeNs, 1)
                                                                 : std::span(samples.values))
            copy(numbers, copied.numbers);
    return copied;
}

Result<void> appendChunk(const Chunk& stored, std::size_t rows, data::Samples& samples) {
    const auto append = [&](std::string_view bytes, SampleColumn column, const auto& take) {
        return decodeColumn(bytes, column, rows, samples.values.size()).map(take);
    };
    const auto idsTo = []<class Id>(std::vector<Id>& column) {
        return [&column](const DecodedColumn& decoded) {
            for (const auto id : decoded.ids)
                column.push_back(Id{id});
        };
    };
    const auto numbersTo = [rows](std::span<std::vector<std::int64_t>> columns) {
        return [rows, columns](const DecodedColumn& decoded) {
            for (std::size_t at = 0; at < decoded.numbers.size(); ++at)
                columns[at / rows].push_back(decoded.numbers[at]);
        };
    };
    SPANFIRE_TRY(append(stored.stacks, SampleColumn::Stacks, idsTo(samples.stack)));
    SPANFIRE_TRY(append(stored.attributes, SampleColumn::Labels, idsTo(samples.attributes)));
    if (!stored.times.empty())
        SPANFIRE_TRY(append(stored.times, SampleColumn::Times, numbersTo({&samples.timeNs, 1})));
    return append(stored.values, SampleColumn::Values, numbersTo(samples.values));
}

std::vector<std::uint32_t> linkRowsOf(const data::Profile& profile) {
    std::vector<std::uint32_t> starts(profile.links.size() + 1);
    for (const auto link : profile.samples.link)
        ++starts[link + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
}

std::string encodeLinks(const data::Profile& profile) {
    ByteWriter bytes;
    writeColumns(bytes, std::span(profile.links));
    const auto starts = linkRowsOf(profile);
    for (std::size_t link = 0; link < profile.links.size(); ++link)
        bytes.varint(starts[link + 1] - starts[link]);
    return pack(bytes.bytes());
}

Result<DecodedLinks> decodeLinks(std::string_view block) {
    const auto bytes = unpack(block);
    SPANFIRE_TRY(bytes);
    ByteReader from(*bytes);
    auto links = readColumns<data::Link>(from);
    std::vector<std::uint32_t> starts(links.size() + 1);
    for (std::size_t link = 0; link < links.size(); ++link) {
        const auto count = from.varint();
        if (count > std::numeric_limits<std::uint32_t>::max() - starts[link])
            from.reject();
        starts[link + 1] = starts[link] + static_cast<std::uint32_t>(count);
    }
    if (!from.ok() || links.empty())
        return damaged("a profile's links are cut short");
    return DecodedLinks{std::move(links), std::move(starts)};
}

} // namespace spanfire::store
