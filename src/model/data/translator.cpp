#include "model/data/translator.h"

#include <boost/container/small_vector.hpp>

#include <ranges>

namespace spanfire::data {

template <class Id>
Id Translator::copy(Id id) {
    auto& known = known_[Dictionary::tableOf<Id>()];
    const auto entry = (*from_)[id];
    Id copied{};
    if constexpr (std::is_same_v<Id, StringId>) {
        copied = to_->intern(entry);
    } else if constexpr (std::is_same_v<Id, StackId>) {
        path_.clear();
        auto node = id;
        for (; !knows(node); node = (*from_)[node].parent)
            path_.push_back(node);
        copied = (*this)(node);
        for (const auto step : std::views::reverse(path_)) {
            copied = to_->intern(StackNode{copied, (*this)((*from_)[step].location)});
            known[raw(step)] = raw(copied);
        }
    } else if constexpr (Record<decltype(entry)>) {
        auto record = entry;
        apply(record);
        copied = to_->intern(record);
    } else {
        boost::container::small_vector<typename decltype(entry)::value_type, 16> list(entry.begin(),
                                                                                      entry.end());
        for (auto& item : list)
            apply(item);
        copied = to_->intern(decltype(entry)(list.data(), list.size()));
    }
    known[raw(id)] = raw(copied);
    return copied;
}

void Translator::keepPresentIds() {
    sameBelow_ = std::apply(
        [](const auto&... table) {
            return std::array{static_cast<std::uint32_t>(table.size())...};
        },
        from_->tables);
}

void Translator::copyAllStacks() {
    auto stacks = from_->table<StackId>();
    bool isSame = true;
    for (std::uint32_t at = 0; at < from_->count<LocationId>(); ++at)
        isSame &= (*this)(LocationId{at}) == LocationId{at};
    if (!isSame) {
        std::vector nodes(stacks.items.begin(), stacks.items.end());
        for (auto& node : nodes)
            node.location = (*this)(node.location);
        stacks.items = {};
        stacks.items.append(std::move(nodes));
    }
    to_->setStacks(stacks);
    sameBelow_[Dictionary::tableOf<StackId>()] = static_cast<std::uint32_t>(stacks.size());
}

void Translator::apply(Profile& profile) {
    apply(static_cast<ProfileHeader&>(profile));
    apply(profile.samples.stack);
    apply(profile.samples.attributes);
}

template StringId Translator::copy(StringId);
template AttributesId Translator::copy(AttributesId);
template FunctionId Translator::copy(FunctionId);
template LinesId Translator::copy(LinesId);
template MappingId Translator::copy(MappingId);
template LocationId Translator::copy(LocationId);
template StackId Translator::copy(StackId);
template EntityRefsId Translator::copy(EntityRefsId);
template ResourceId Translator::copy(ResourceId);
template ScopeId Translator::copy(ScopeId);

} // namespace spanfire::data
