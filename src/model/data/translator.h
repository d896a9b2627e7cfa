#pragma once

#include "model/data/dictionary_builder.h"
#include "model/data/profile.h"

#include <array>
#include <vector>

namespace spanfire::data {

/// Re-numbers records from one dictionary into another, copying only the entries that they use.
/// Both must outlive it; the first may grow meanwhile.
class Translator {
public:
    Translator(const Dictionary& from, DictionaryBuilder& to) : from_(&from), to_(&to) {}

    template <DictionaryId Id>
    Id operator()(Id id) {
        if (raw(id) == 0)
            return id;
        return knows(id) ? Id{known_[Dictionary::tableOf<Id>()][raw(id)]} : copy(id);
    }

    /// Whether the id has been translated already.
    template <DictionaryId Id>
    bool knows(Id id) const {
        const auto& known = known_[Dictionary::tableOf<Id>()];
        return raw(id) < known.size() && known[raw(id)] != 0;
    }

    /// For a caller that has a quicker way to tell what an id translates to.
    template <DictionaryId Id>
    void learn(Id id, Id translated) {
        auto& known = known_[Dictionary::tableOf<Id>()];
        known.resize(from_->count<Id>());
        known[raw(id)] = raw(translated);
    }

    /// Replaces every id in a record, or in a vector of records or ids.
    template <class T>
    void apply(T& item) {
        forEachLeaf(item, [this]<class Leaf>(Leaf& leaf) {
            if constexpr (DictionaryId<Leaf>)
                leaf = (*this)(leaf);
        });
    }

    void apply(Profile& profile);

private:
    template <class Id>
    Id copy(Id id);

    const Dictionary* from_;
    DictionaryBuilder* to_;
    std::array<std::vector<std::uint32_t>, Dictionary::kTableCount> known_; ///< 0: not yet.
    std::vector<StackId> path_;
};

} // namespace spanfire::data
