#pragma once

#include "model/base/prefetch.h"

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

namespace spanfire {

/// An array of answers by id, each starting as `T{}`. Pages are made on first use, so a query that
/// touches few ids of a large workspace pays for few, and one that touches all pays for no hashing.
template <class T>
class Memo {
public:
    /// The reference stays valid.
    T& operator[](std::size_t id) {
        const auto page = id / kPageSize;
        if (page >= pages_.size())
            pages_.resize(page + 1);
        if (!pages_[page])
            pages_[page] = std::make_unique<std::array<T, kPageSize>>();
        return (*pages_[page])[id % kPageSize];
    }

    /// The same without making a page.
    T peek(std::size_t id) const {
        const auto page = id / kPageSize;
        return page < pages_.size() && pages_[page] ? (*pages_[page])[id % kPageSize] : T{};
    }

    /// A hint that the id is asked for soon.
    void prefetch(std::size_t id) const {
        if (const auto page = id / kPageSize; page < pages_.size() && pages_[page])
            spanfire::prefetch(&(*pages_[page])[id % kPageSize]);
    }

private:
    static constexpr std::size_t kPageSize = 256;
    std::vector<std::unique_ptr<std::array<T, kPageSize>>> pages_;
};

} // namespace spanfire
