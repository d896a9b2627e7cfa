#include "model/formats/io/input.h"

#include "model/formats/io/limits.h"
#include "model/formats/io/refusal.h"

#include <algorithm>

namespace spanfire::formats {
namespace {

constexpr std::size_t kFirstCapacity = std::size_t{32} << 10;
constexpr std::size_t kReadBytes = std::size_t{256} << 10;

} // namespace

/// Grows only with the bytes that really arrive, never by what a length field claims.
void Input::makeRoom() {
    const auto held = end_ - begin_;
    const char* first = buffer_.get() + begin_;
    if (capacity_ < kReadBytes || held > capacity_ / 2) {
        const auto capacity = std::clamp(2 * capacity_, kFirstCapacity,
                                         std::max(kMaxDocumentBytes, held) + kReadBytes);
        auto grown = std::make_unique_for_overwrite<char[]>(capacity);
        std::copy_n(first, held, grown.get());
        buffer_ = std::move(grown);
        capacity_ = capacity;
    } else {
        std::copy_n(first, held, buffer_.get());
    }
    begin_ = 0;
    end_ = held;
}

void Input::fill(std::size_t count) {
    while (!ended_ && end_ - begin_ < count) {
        if (hook_)
            hook_();
        if (end_ == capacity_)
            makeRoom();
        try {
            const auto got =
                source_({buffer_.get() + end_, std::min(capacity_ - end_, kReadBytes)});
            end_ += got;
            ended_ = got == 0;
        } catch (const Refusal&) {
            failure_ = std::current_exception();
            ended_ = true;
        }
    }
}

void Input::checkSource() const {
    // Throw a copy, since handlers add their place to the message.
    try {
        if (failure_)
            std::rethrow_exception(failure_);
    } catch (const Refusal& refusal) {
        throw Refusal(refusal);
    }
}

bool Input::atEnd() {
    if (!peek(1).empty())
        return false;
    checkSource();
    return true;
}

std::string_view Input::take(std::size_t count, std::string_view what) {
    const auto bytes = peek(count);
    if (bytes.size() < count) {
        checkSource();
        cutShort("cut short at byte {}: {} needs {} bytes, and {} are left", offset_ + bytes.size(),
                 what, count, bytes.size());
    }
    skip(count);
    return bytes.substr(0, count);
}

std::string_view Input::takeRest() {
    const auto bytes = peek(kMaxDocumentBytes + 1);
    if (bytes.size() > kMaxDocumentBytes)
        refuse(Errc::TooLarge, "a document is larger than the limit of {} MiB",
               kMaxDocumentBytes / kMiB);
    checkSource();
    skip(bytes.size());
    return bytes;
}

std::size_t Input::read(std::span<char> into) {
    if (atEnd())
        return 0;
    const auto count = peek(1).copy(into.data(), into.size());
    skip(count);
    return count;
}

} // namespace spanfire::formats
