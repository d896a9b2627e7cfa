#pragma once

#include "model/base/memo.h"
#include "model/data/dictionary_builder.h"
#include "model/data/profile.h"

#include <array>
#include <vector>

namespace spanfire::data {

/// Re-numbers records from one dictionary into another, copying only the entries that they use.
/// Both must outlive it; the first may grow meanwhile.
class Translator {
public:
    Translator(const Dictionary& from, DictionaryBuilder& to) : from_(&from), to_(&to) {
        sameBelow_.fill(1);
    }

    DictionaryBuilder& target() const { return *to_; }

    /// For a target that began as a copy of the source as it is now, whose ids therefore stay.
    void keepPresentIds();
    /// For a target that has no stacks yet. It takes all of the source's under the same ids, which
    /// spares looking each one up.
    void copyAllStacks();
    /// The ids below this stay as they are.
    template <DictionaryId Id>
    std::uint32_t sameBelow() const {
        return sameBelow_[Dictionary::tableOf<Id>()];
    }

    template <DictionaryId Id>
    Id operator()(Id id) {
        if (raw(id) < sameBelow<Id>())
            return id;
        const Id known{known_[Dictionary::tableOf<Id>()].peek(raw(id))};
        return known != Id{} ? known : copy(id);
    }

    /// Whether the id has been translated already.
    template <DictionaryId Id>
    bool knows(Id id) const {
        return raw(id) < sameBelow<Id>() || known_[Dictionary::tableOf<Id>()].peek(raw(id)) != 0;
    }

    /// For a caller that has a quicker way to tell what an id translates to.
    template <DictionaryId Id>
    void learn(Id id, Id translated) {
        known_[Dictionary::tableOf<Id>()][raw(id)] = raw(translated);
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
    std::array<Memo<std::uint32_t>, Dictionary::kTableCount> known_; ///< 0: not yet.
    std::array<std::uint32_t, Dictionary::kTableCount> sameBelow_{};
    std::vector<StackId> path_;
};

} // namespace spanfire::data
