#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace spanfire {

/// An append-only array whose copies cost nothing and never change. The original goes on appending
/// past the end that its copies see, so other threads may read those meanwhile. Appending to a
/// copy first gives it storage of its own.
template <class T>
class SharedVector {
public:
    SharedVector() = default;
    SharedVector(const SharedVector& other) : storage_(other.storage_), items_(other.items_) {}
    SharedVector(SharedVector&& other) noexcept { swap(other); }
    SharedVector& operator=(SharedVector other) noexcept {
        swap(other);
        return *this;
    }
    ~SharedVector() = default;

    std::size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    const T& operator[](std::size_t at) const { return items_[at]; }
    const T* begin() const { return items_.data(); }
    const T* end() const { return items_.data() + items_.size(); }
    std::span<const T> span() const { return items_; }

    void append(T item) {
        makeRoom(1);
        storage_->push_back(std::move(item));
        items_ = *storage_;
    }

    /// The items may lie in this array, as a substring of an interned string does.
    void append(std::span<const T> items) {
        const auto outgrown = makeRoom(items.size());
        storage_->resize(size() + items.size());
        std::copy(items.begin(), items.end(), storage_->data() + size());
        items_ = *storage_;
    }

    void append(std::vector<T>&& items) {
        makeRoom(items.size());
        storage_->insert(storage_->end(), std::make_move_iterator(items.begin()),
                         std::make_move_iterator(items.end()));
        items_ = *storage_;
    }

    /// Appends empty items, which the caller fills in before it makes the next copy.
    std::span<T> extend(std::size_t count) {
        makeRoom(count);
        storage_->resize(size() + count);
        items_ = *storage_;
        return std::span(*storage_).last(count);
    }

    /// Returns the old storage if it was replaced, for a caller that still reads from it.
    std::shared_ptr<const void> makeRoom(std::size_t more) {
        if (ownsEnd_ && size() + more <= storage_->capacity())
            return nullptr;
        auto grown = std::make_shared<std::vector<T>>();
        grown->reserve(std::max(size() + more, 2 * size()));
        grown->assign(items_.begin(), items_.end());
        items_ = *grown;
        ownsEnd_ = true;
        return std::exchange(storage_, std::move(grown));
    }

private:
    void swap(SharedVector& other) noexcept {
        std::swap(storage_, other.storage_);
        std::swap(items_, other.items_);
        std::swap(ownsEnd_, other.ownsEnd_);
    }

    std::shared_ptr<std::vector<T>> storage_;
    std::span<const T> items_;
    bool ownsEnd_ = false;
};

} // namespace spanfire
