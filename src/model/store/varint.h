#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

namespace spanfire::store {

constexpr std::uint64_t zigzag(std::uint64_t value) {
    return value << 1 ^ (0 - (value >> 63));
}

constexpr std::uint64_t unzigzag(std::uint64_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

class ByteWriter {
public:
    void varint(std::uint64_t value) {
        for (; value > 127; value >>= 7)
            bytes_ += static_cast<char>(value | 128);
        bytes_ += static_cast<char>(value);
    }
    /// The difference from the last value that was written this way.
    void delta(std::uint64_t value) {
        varint(zigzag(value - last_));
        last_ = value;
    }
    void fixed(std::uint64_t value) { bytes_.append(reinterpret_cast<const char*>(&value), 8); }
    void text(std::string_view bytes) {
        varint(bytes.size());
        bytes_ += bytes;
    }

    const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_;
    std::uint64_t last_ = 0;
};

/// Reading past the end gives zeros and clears `ok()`, so a caller checks once.
class ByteReader {
public:
    ByteReader() = default;
    explicit ByteReader(std::string_view bytes) : at_(bytes.data()), end_(at_ + bytes.size()) {}

    std::uint64_t varint() {
        if (at_ != end_ && static_cast<unsigned char>(*at_) < 128)
            return static_cast<unsigned char>(*at_++);
        if (remaining() >= 8) {
            // Lengths vary at random, so a branch for each byte would often be mispredicted.
            std::uint64_t word = 0;
            std::memcpy(&word, at_, 8);
            if (const auto lastBytes = ~word & 0x8080808080808080) {
                at_ += std::countr_zero(lastBytes) / 8 + 1;
                return joinGroups(word & (lastBytes ^ (lastBytes - 1)));
            }
        }
        std::uint64_t value = 0;
        for (int shift = 0; at_ != end_ && shift < 64; shift += 7) {
            const auto byte = static_cast<unsigned char>(*at_++);
            value |= std::uint64_t{byte & 127U} << shift;
            if (byte < 128)
                return value;
        }
        ok_ = false;
        return 0;
    }

    std::uint64_t delta() { return last_ += unzigzag(varint()); }
    std::uint64_t fixed() {
        std::uint64_t value = 0;
        if (const auto bytes = take(8); !bytes.empty())
            std::memcpy(&value, bytes.data(), 8);
        return value;
    }
    std::string_view text() { return take(varint()); }

    std::size_t remaining() const { return static_cast<std::size_t>(end_ - at_); }
    void reject() { ok_ = false; }
    bool ok() const { return ok_; }

private:
    /// The low seven bits of each byte, side by side.
    static std::uint64_t joinGroups(std::uint64_t word) {
        word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
        word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
        return (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
    }

    std::string_view take(std::size_t size) {
        if (size > remaining()) {
            ok_ = false;
            return {};
        }
        at_ += size;
        return {at_ - size, size};
    }

    const char* at_ = nullptr;
    const char* end_ = nullptr;
    std::uint64_t last_ = 0;
    bool ok_ = true;
};

} // namespace spanfire::store
