#pragma once

#include "model/base/result.h"
#include "model/data/dictionary.h"

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::store {

/// The entries that `grown` has beyond `stored`, an earlier copy of it; no bytes if there are none.
/// The stacks are left out. They are the bulk of a dictionary, and many questions need none.
std::string encodeGrowth(const data::Dictionary& stored, const data::Dictionary& grown);

struct StackBlock {
    std::int64_t nodes = 0;
    std::string data;
};

std::vector<StackBlock> encodeStackGrowth(const data::Dictionary& stored,
                                          const data::Dictionary& grown);

/// The dictionary that a block or a profile has for itself; nothing for no bytes.
Result<std::optional<data::Dictionary>> decodeOwnDictionary(std::string_view block);

/// A segment's dictionary, read block by block. Every reference in it is checked.
class DictionaryReader {
public:
    /// After a failure the dictionary is unusable.
    Result<void> append(std::string_view block);
    /// Their locations must have been appended.
    Result<void> append(std::span<const StackBlock> blocks);
    const data::Dictionary& dictionary() const { return dictionary_; }

private:
    template <class AnyTable>
    bool isSound(const AnyTable& table, std::size_t firstNew);

    data::Dictionary dictionary_;
    std::vector<std::uint8_t> valueDepths_{0}; ///< By attribute list.
};

class Database;

/// Follows the dictionary of one segment as it grows.
class SegmentDictionary {
public:
    explicit SegmentDictionary(std::int64_t segment) : segment_(segment) {}

    /// These two copy the new rows, within a transaction.
    void fetchEntries(Database& database);
    void fetchStacks(Database& database);
    /// Decodes what was fetched. After a failure the dictionary is unusable.
    Result<void> decode();

    const data::Dictionary& dictionary() const { return reader_.dictionary(); }

private:
    std::int64_t segment_;
    std::int64_t lastBlock_ = 0;
    std::int64_t lastStackBlock_ = 0;
    std::vector<std::string> blocks_;
    std::vector<StackBlock> stackBlocks_;
    DictionaryReader reader_;
};

/// All of a segment's dictionary.
Result<data::Dictionary> readDictionary(Database& database, std::int64_t segment);

/// Whether every id in a record, or a vector of records or ids, is in the dictionary.
template <class T>
bool idsExist(const data::Dictionary& dictionary, const T& item) {
    bool exist = true;
    data::forEachLeaf(item, [&]<class Leaf>(const Leaf& leaf) {
        if constexpr (data::DictionaryId<Leaf>)
            exist &= raw(leaf) < dictionary.count<Leaf>();
    });
    return exist;
}

} // namespace spanfire::store
