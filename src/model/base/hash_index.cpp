#include "model/base/hash_index.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>

namespace spanfire {

std::uint64_t hashBytes(std::string_view bytes) {
    return XXH3_64bits(bytes.data(), bytes.size());
}

void HashIndex::reserve(std::size_t count) {
    const auto size = std::bit_ceil(std::max<std::size_t>(slotsFor(count), 16));
    if (size <= slots_.size())
        return;
    for (const auto& slot : std::exchange(slots_, decltype(slots_)(size)))
        if (slot.tag != 0)
            place(slot);
}

} // namespace spanfire
