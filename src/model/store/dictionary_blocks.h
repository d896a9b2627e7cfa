#pragma once

#include "model/base/result.h"
#include "model/data/dictionary.h"

#include <string>
#include <string_view>
#include <vector>

namespace spanfire::store {

/// The entries that `grown` has beyond `stored`, an earlier copy of it; no bytes if there are none.
std::string encodeGrowth(const data::Dictionary& stored, const data::Dictionary& grown);

/// A segment's dictionary, read block by block. Every reference in it is checked.
class DictionaryReader {
public:
    /// After a failure the dictionary is unusable.
    Result<void> append(std::string_view block);
    const data::Dictionary& dictionary() const { return dictionary_; }

private:
    template <class AnyTable>
    bool isSound(const AnyTable& table, std::size_t firstNew);

    data::Dictionary dictionary_;
    std::vector<std::uint8_t> valueDepths_{0}; ///< By attribute list.
};

class Database;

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
