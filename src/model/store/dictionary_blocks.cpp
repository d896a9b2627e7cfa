#include "model/store/dictionary_blocks.h"

#include "model/base/parallel.h"
#include "model/store/columns.h"
#include "model/store/packing.h"
#include "model/store/schema.h"
#include "model/store/sqlite.h"

#include <numeric>

namespace spanfire::store {
namespace {

/// Nesting that decoders accept, plus the attribute set around it and room for their counting.
constexpr int kMaxStoredDepth = 2 * data::kMaxValueDepth;
constexpr auto kStackTable = data::Dictionary::tableOf<data::StackId>();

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
    auto wanted = grown;
    std::get<kStackTable>(wanted.tables) = stored.table<data::StackId>();
    if (stored.memoryBytes() == wanted.memoryBytes())
        return {};
    ByteWriter bytes;
    std::apply(
        [&]<class... AnyTable>(const AnyTable&... table) {
            (writeGrowth(bytes, std::get<AnyTable>(stored.tables), table), ...);
        },
        wanted.tables);
    return pack(bytes.bytes());
}

std::vector<StackBlock> encodeStackGrowth(const data::Dictionary& stored,
                                          const data::Dictionary& grown) {
    constexpr std::size_t kBlockNodes = 1 << 16;
    const auto added =
        grown.table<data::StackId>().items.span().subspan(stored.count<data::StackId>());
    std::vector<StackBlock> blocks((added.size() + kBlockNodes - 1) / kBlockNodes);
    parallelFor(blocks.size(), [&](std::size_t at) {
        const auto rest = added.subspan(at * kBlockNodes);
        const auto nodes = rest.first(std::min(kBlockNodes, rest.size()));
        ByteWriter bytes;
        writeColumns(bytes, nodes);
        blocks[at] = {std::ssize(nodes), pack(bytes.bytes())};
    });
    return blocks;
}

Result<std::optional<data::Dictionary>> decodeOwnDictionary(std::string_view block) {
    if (block.empty())
        return std::nullopt;
    DictionaryReader reader;
    return reader.append(block).map([&] { return std::optional(reader.dictionary()); });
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

Result<void> DictionaryReader::append(std::span<const StackBlock> blocks) {
    constexpr std::int64_t kMostBlockNodes = 1 << 20;
    auto& table = std::get<kStackTable>(dictionary_.tables);
    std::vector<std::size_t> starts{table.size()};
    for (const auto& block : blocks) {
        if (block.nodes <= 0 || block.nodes > kMostBlockNodes)
            return damaged("a block of stacks has no valid size");
        starts.push_back(starts.back() + block.nodes);
    }
    if (blocks.empty())
        return {};
    const auto room = table.items.extend(starts.back() - starts.front());
    const auto locations = dictionary_.count<data::LocationId>();
    return tryInParallel(blocks.size(), [&](std::size_t at) -> Result<void> {
        const auto bytes = unpack(blocks[at].data);
        SPANFIRE_TRY(bytes);
        ByteReader from(*bytes);
        const auto nodes = readColumns<data::StackNode>(from);
        bool sound = from.ok() && std::ssize(nodes) == blocks[at].nodes;
        for (auto id = starts[at]; const auto& node : nodes)
            sound &= raw(node.parent) < id++ && raw(node.location) < locations;
        if (!sound)
            return damaged("a block of stacks is inconsistent");
        std::ranges::copy(nodes, room.subspan(starts[at] - starts.front()).begin());
        return {};
    });
}

void SegmentDictionary::fetchEntries(Database& database) {
    database.run("SELECT id, data FROM block WHERE segment = ? AND kind = ? AND id > ? ORDER BY id",
                 {segment_, raw(BlockKind::Dictionary), lastBlock_}, [&](const Row& row) {
                     lastBlock_ = row.integer(0);
                     blocks_.push_back(row.copy(1));
                 });
}

void SegmentDictionary::fetchStacks(Database& database) {
    database.run("SELECT id, nodes, data FROM stack_block WHERE segment = ? AND id > ? ORDER BY id",
                 {segment_, lastStackBlock_}, [&](const Row& row) {
                     lastStackBlock_ = row.integer(0);
                     stackBlocks_.push_back({row.integer(1), row.copy(2)});
                 });
}

Result<void> SegmentDictionary::decode() {
    for (const auto& block : std::exchange(blocks_, {}))
        SPANFIRE_TRY(reader_.append(block));
    return reader_.append(std::exchange(stackBlocks_, {}));
}

Result<data::Dictionary> readDictionary(Database& database, std::int64_t segment) {
    SegmentDictionary whole(segment);
    whole.fetchEntries(database);
    whole.fetchStacks(database);
    return whole.decode().map([&] { return whole.dictionary(); });
}

} // namespace spanfire::store
