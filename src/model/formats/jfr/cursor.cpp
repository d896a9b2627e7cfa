#include "model/formats/jfr/cursor.h"

#include "model/formats/io/encoding.h"
#include "model/formats/io/refusal.h"

namespace spanfire::formats::jfr {

Cursor::Cursor(std::string_view chunk, std::size_t offset, bool packed)
    : chunk_(chunk), offset_(offset), packed_(packed) {
    if (offset > chunk.size())
        malformed("offset {} lies outside the chunk of {} bytes", offset, chunk.size());
}

std::string_view Cursor::bytes(std::uint64_t count) {
    if (count > chunk_.size() - offset_)
        malformed("byte {}: a value reaches past the end of the chunk", offset_);
    offset_ += count;
    return {chunk_.data() + offset_ - count, count};
}

std::uint64_t Cursor::bigEndian(std::size_t width) {
    std::uint64_t value = 0;
    for (const char byte : bytes(width))
        value = value << 8 | static_cast<unsigned char>(byte);
    return value;
}

std::uint64_t Cursor::integer(std::size_t width) {
    if (!packed_)
        return bigEndian(width);
    // Unlike protobuf's, the ninth byte is the last and gives all of its bits.
    std::uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
        const std::uint64_t byte = static_cast<unsigned char>(bytes(1)[0]);
        if (shift == 56 || byte < 0x80)
            return value | byte << shift;
        value |= (byte & 0x7F) << shift;
    }
}

std::size_t Cursor::count() {
    const auto value = integer(4);
    if (value > chunk_.size() - offset_)
        malformed("byte {}: a count of {} is more than the chunk can hold", offset_, value);
    return value;
}

Cursor::StringForm Cursor::stringForm() {
    const auto form = bigEndian(1);
    if (form > static_cast<std::uint64_t>(StringForm::Latin1))
        malformed("byte {}: unknown string encoding {}", offset_ - 1, form);
    return static_cast<StringForm>(form);
}

std::string Cursor::string(StringForm form) {
    std::u16string units;
    if (form == StringForm::Utf8)
        return std::string(bytes(count()));
    if (form == StringForm::Pooled)
        integer();
    else if (form == StringForm::Chars || form == StringForm::Latin1)
        for (auto left = count(); left > 0; --left)
            units += static_cast<char16_t>(form == StringForm::Chars ? integer(2) : bigEndian(1));
    return fromUtf16(units);
}

} // namespace spanfire::formats::jfr
