#include "model/store/sample_chunks.h"

#include "model/store/columns.h"
#include "model/store/packing.h"

#include <limits>

namespace spanfire::store {
namespace {

/// Stacks and values repeat but do not follow one another, so their differences would compress
/// worse than they do.
enum class Coding { Plain, Delta };

template <Coding kCoding, class T>
std::string encodeRows(std::span<const std::vector<T>> columns, std::size_t chunk) {
    ByteWriter bytes;
    for (const auto& column : columns) {
        for (const auto value : rowsOf(std::span(column), chunk)) {
            if constexpr (kCoding == Coding::Delta)
                bytes.delta(static_cast<std::uint64_t>(value));
            else
                bytes.varint(zigzag(static_cast<std::uint64_t>(value)));
        }
    }
    return pack(bytes.bytes());
}

template <Coding kCoding, class T>
[[gnu::flatten]] Result<void> decodeRows(std::string_view block, std::span<std::vector<T>> columns,
                                         std::size_t chunk) {
    const auto bytes = unpack(block);
    SPANFIRE_TRY(bytes);
    ByteReader from(*bytes);
    for (auto& column : columns)
        for (auto& value : rowsOf(std::span(column), chunk))
            value =
                static_cast<T>(kCoding == Coding::Delta ? from.delta() : unzigzag(from.varint()));
    if (!from.ok() || from.remaining() != 0)
        return damaged("a chunk of samples has the wrong length");
    return {};
}

} // namespace

Chunk encodeChunk(const data::Samples& samples, std::size_t chunk) {
    Chunk stored{.stacks = encodeRows<Coding::Plain>(std::span(&samples.stack, 1), chunk),
                 .attributes = encodeRows<Coding::Delta>(std::span(&samples.attributes, 1), chunk),
                 .times = encodeRows<Coding::Delta>(std::span(&samples.timeNs, 1), chunk),
                 .values = encodeRows<Coding::Plain>(std::span(samples.values), chunk)};
    for (const auto timeNs : rowsOf(std::span(samples.timeNs), chunk))
        if (timeNs != 0)
            stored.time.include(timeNs);
    return stored;
}

Result<void> decodeChunk(const Chunk& stored, std::size_t chunk, data::Samples& samples) {
    SPANFIRE_TRY(decodeRows<Coding::Plain>(stored.stacks, std::span(&samples.stack, 1), chunk));
    SPANFIRE_TRY(
        decodeRows<Coding::Delta>(stored.attributes, std::span(&samples.attributes, 1), chunk));
    SPANFIRE_TRY(decodeRows<Coding::Delta>(stored.times, std::span(&samples.timeNs, 1), chunk));
    return decodeRows<Coding::Plain>(stored.values, std::span(samples.values), chunk);
}

std::string encodeLinks(const data::Profile& profile) {
    std::vector<std::uint32_t> rowCounts(profile.links.size());
    for (const auto link : profile.samples.link)
        ++rowCounts[link];
    ByteWriter bytes;
    writeColumns(bytes, std::span(profile.links));
    for (const auto count : rowCounts)
        bytes.varint(count);
    return pack(bytes.bytes());
}

Result<std::vector<std::uint32_t>> decodeLinks(std::string_view block, data::Profile& profile) {
    const auto bytes = unpack(block);
    SPANFIRE_TRY(bytes);
    ByteReader from(*bytes);
    profile.links = readColumns<data::Link>(from);
    std::vector<std::uint32_t> starts(profile.links.size() + 1);
    for (std::size_t link = 0; link < profile.links.size(); ++link) {
        const auto count = from.varint();
        if (count > std::numeric_limits<std::uint32_t>::max() - starts[link])
            from.reject();
        starts[link + 1] = starts[link] + static_cast<std::uint32_t>(count);
    }
    if (!from.ok() || profile.links.empty())
        return damaged("a profile's links are cut short");
    return starts;
}

} // namespace spanfire::store
