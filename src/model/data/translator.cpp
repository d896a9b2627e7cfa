#include "model/data/translator.h"

#include <ranges>

namespace spanfire::data {

template <class Id>
Id Translator::copy(Id id) {
    auto& known = known_[Dictionary::tableOf<Id>()];
    known.resize(from_->count<Id>());
    const auto entry = (*from_)[id];
    Id copied{};
    if constexpr (std::is_same_v<Id, StringId>) {
        copied = to_->intern(entry);
    } else if constexpr (std::is_same_v<Id, StackId>) {
        path_.clear();
        auto node = id;
        for (; node != StackId{} && known[raw(node)] == 0; node = (*from_)[node].parent)
            path_.push_back(node);
        copied = StackId{known[raw(node)]};
        for (const auto step : std::views::reverse(path_)) {
            copied = to_->intern(StackNode{copied, (*this)((*from_)[step].location)});
            known[raw(step)] = raw(copied);
        }
    } else if constexpr (Record<decltype(entry)>) {
        auto record = entry;
        apply(record);
        copied = to_->intern(record);
    } else {
        std::vector list(entry.begin(), entry.end());
        apply(list);
        copied = to_->intern(decltype(entry)(list));
    }
    known[raw(id)] = raw(copied);
    return copied;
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
