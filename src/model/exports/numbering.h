#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <utility>

namespace spanfire::exports {

/// Positions in one of an exported file's tables, handed out in order of first use. The empty key
/// is always position 0.
template <class Key>
class Numbering {
public:
    /// `add(position)` is called the first time only, and writes the entry. It may number keys of
    /// other tables, but none of this one.
    template <class Add>
    std::int32_t of(const Key& key, const Add& add) {
        if (key == Key{})
            return 0;
        const auto [known, isNew] =
            positions_.try_emplace(key, static_cast<std::int32_t>(positions_.size() + 1));
        if (isNew)
            add(known->second);
        return known->second;
    }

private:
    absl::flat_hash_map<Key, std::int32_t> positions_;
};

} // namespace spanfire::exports
