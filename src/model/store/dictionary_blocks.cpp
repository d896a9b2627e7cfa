#include "model/store/dictionary_blocks.h"

#include "model/store/columns.h"
#include "model/store/packing.h"
#include "model/store/schema.h"
#include "model/store/sqlite.h"

#include <numeric>

namespace spanfire::store {
namespace {

/// Nesting that decoders accept, plus the attribute set around it and room for their counting.
constexpr int kMaxStoredDepth = 2 * data::kMaxValueDepth;

template <class AnyTable>
void writeGrowth(ByteWriter& to, const AnyTable& stored, const AnyTable& grown) {
    const auto items = grown.items.span().subspan(stored.items.size());
    if constexpr (std::is_same_v<typename AnyTable::Item, char>)
        to.text({items.data(), items.size()});
    else
        writeColumns(to, items);
    if constexpr (AnyTable::kHoldsLists) {
        to.varint(grown.size() - stored.size());
        for (auto at = stored.size(); at < grown.size(); ++at)
            to.varint(grown.bounds[at + 1] - grown.bounds[at]);
    }
}

template <class AnyTable>
void readGrowth(ByteReader& from, AnyTable& table) {
    auto end = table.items.size();
    if constexpr (std::is_same_v<typename AnyTable::Item, char>)
        table.items.append(std::span<const char>(from.text()));
    else
        table.items.append(readColumns<typename AnyTable::Item>(from));
    if constexpr (AnyTable::kHoldsLists) {
        std::vector<std::size_t> bounds(readCount(from, from));
        for (auto& bound : bounds)
            bound = end += std::min<std::size_t>(from.varint(), table.items.size() - end);
        if (end != table.items.size())
            from.reject();
        table.bounds.append(std::move(bounds));
    }
}

} // namespace

std::string encodeGrowth(const data::Dictionary& stored, const data::Dictionary& grown) {
    if (stored.memoryBytes() == grown.memoryBytes())
        return {};
    ByteWriter bytes;
    std::apply(
        [&]<class... AnyTable>(const AnyTable&... table) {
            (writeGrowth(bytes, std::get<AnyTable>(stored.tables), table), ...);
        },
        grown.tables);
    return pack(bytes.bytes());
}

template <class AnyTable>
bool DictionaryReader::isSound(const AnyTable& table, std::size_t firstNew) {
    using Id = typename AnyTable::Id;
    bool sound = true;
    for (auto at = static_cast<std::uint32_t>(firstNew); sound && at < table.size(); ++at) {
        if constexpr (std::is_same_v<Id, data::AttributesId>) {
            int depth = 0;
            for (const auto& attribute : table[Id{at}]) {
                if (!idsExist(dictionary_, attribute) || raw(attribute.value.items) >= at)
                    return false;
                depth = std::max(depth, 1 + valueDepths_[raw(attribute.value.items)]);
            }
            valueDepths_.push_back(static_cast<std::uint8_t>(depth));
            sound = depth <= kMaxStoredDepth;
        } else if constexpr (std::is_same_v<Id, data::StackId>) {
            sound = idsExist(dictionary_, table[Id{at}]) && raw(table[Id{at}].parent) < at;
        } else if constexpr (AnyTable::kHoldsLists) {
            for (const auto& item : table[Id{at}])
                sound &= idsExist(dictionary_, item);
        } else {
            sound = idsExist(dictionary_, table[Id{at}]);
        }
    }
    return sound;
}

Result<void> DictionaryReader::append(std::string_view block) {
    const auto bytes = unpack(block);
    SPANFIRE_TRY(bytes);
    ByteReader from(*bytes);
    const auto read = [&]<class AnyTable>(AnyTable& table) {
        const auto firstNew = table.size();
        readGrowth(from, table);
        return from.ok() &&
               (std::is_same_v<typename AnyTable::Item, char> || isSound(table, firstNew));
    };
    if (!std::apply([&](auto&... table) { return (read(table) && ...); }, dictionary_.tables))
        return damaged("a dictionary block is inconsistent");
    return {};
}

Result<data::Dictionary> readDictionary(Database& database, std::int64_t segment) {
    DictionaryReader reader;
    Result<void> read;
    database.run("SELECT data FROM block WHERE segment = ? AND kind = ? ORDER BY id",
                 {segment, raw(BlockKind::Dictionary)}, [&](const Row& row) {
                     if (read)
                         read = reader.append(row.bytes(0));
                 });
    return read.map([&] { return reader.dictionary(); });
}

} // namespace spanfire::store
