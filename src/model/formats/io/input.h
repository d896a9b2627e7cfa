#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace spanfire::formats {

/// Fills the start of a buffer and says how much; 0 is the end. It fails with a `Refusal`.
using ByteSource = std::function<std::size_t(std::span<char>)>;

/// A stream of bytes that can be looked at before it is consumed. A view lasts until the next call
/// that asks for more bytes. A source's failure is held back until the bytes before it are used
/// up, so that the whole records of a cut file can be read.
class Input {
public:
    explicit Input(ByteSource source) : source_(std::move(source)) {}

    /// All that is buffered, which is at least `count` bytes unless the input ends before.
    std::string_view peek(std::size_t count) {
        if (end_ - begin_ < count)
            fill(count);
        return {buffer_.get() + begin_, end_ - begin_};
    }

    /// Consumes bytes that `peek` has shown.
    void skip(std::size_t count) {
        begin_ += count;
        offset_ += count;
    }

    /// Consumes exactly `count` bytes. `what` names them if they are not there.
    std::string_view take(std::size_t count, std::string_view what);
    /// Consumes everything, up to `kMaxDocumentBytes`.
    std::string_view takeRest();
    /// Consumes some bytes, as a `ByteSource` does.
    std::size_t read(std::span<char> into);

    /// Whether all input is consumed. Fails if it ended because the source failed.
    bool atEnd();
    /// Call it after a `peek` that returned too few bytes: it fails if the source has failed.
    void checkSource() const;

    std::uint64_t offset() const { return offset_; }

    /// Called before each read from the source. What it throws passes through at once.
    void beforeEachRead(std::function<void()> hook) { hook_ = std::move(hook); }

private:
    void fill(std::size_t count);
    void makeRoom();

    ByteSource source_;
    std::function<void()> hook_;
    std::unique_ptr<char[]> buffer_;
    std::size_t capacity_ = 0;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::uint64_t offset_ = 0;
    bool ended_ = false;
    std::exception_ptr failure_;
};

} // namespace spanfire::formats
