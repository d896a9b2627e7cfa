#pragma once

#include "model/base/memo.h"
#include "model/query/selection/filter.h"

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace spanfire::query {

/// Every key that a matcher could find in the dataset, the special ones included.
std::vector<std::string_view> knownKeys(const Dataset& data);

/// Finds the value of one key where a matcher would look for it. `span.*` is that of the sample's
/// own span, and a key that is there several times has its values joined by commas.
class KeyValues {
public:
    /// Equal texts have equal numbers.
    using ValueId = std::uint32_t;
    static constexpr ValueId kMissing = 0;

    KeyValues(const Dataset& data, std::string key);

    ValueId in(data::AttributesId attributes);
    ValueId of(const Subject& subject);
    const std::string& text(ValueId value) const { return texts_[value]; }

private:
    using Special = std::string (*)(const Dataset&, const Subject&);

    ValueId intern(std::string text);
    ValueId inAny(data::AttributesId attributes, data::ScopeId scope, data::ResourceId resource);
    ValueId onSpanOrAncestor(SpanIndex span);

    const Dataset* data_;
    std::string key_;
    Special special_ = nullptr;
    std::deque<std::string> texts_{1};
    std::unordered_map<std::string_view, ValueId> ids_;
    Memo<std::optional<ValueId>> byAttributes_;
    Memo<std::optional<ValueId>> bySpan_;
};

} // namespace spanfire::query
