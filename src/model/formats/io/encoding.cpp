#include "model/formats/io/encoding.h"

#include "model/formats/io/refusal.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>

#include <iconv.h>

namespace spanfire::formats {
namespace {

constexpr std::string_view kReplacement = "\uFFFD";

/// The C library's converter from one encoding to UTF-8.
class ToUtf8 {
public:
    ToUtf8(const char* encoding, std::size_t unitBytes)
        : handle_(iconv_open("UTF-8", encoding)), unitBytes_(unitBytes) {
        if (reinterpret_cast<std::intptr_t>(handle_) == -1)
            refuse(Errc::Unsupported, "this system cannot convert {} text", encoding);
    }
    ToUtf8(const ToUtf8&) = delete;
    ToUtf8& operator=(const ToUtf8&) = delete;
    ~ToUtf8() { iconv_close(handle_); }

    /// Returns how many bytes it used, which is all but an unfinished character at the end.
    std::size_t append(std::string_view bytes, std::string& text) {
        auto* in = const_cast<char*>(bytes.data());
        for (auto left = bytes.size(); left > 0;) {
            std::array<char, 4096> block;
            auto* out = block.data();
            auto room = block.size();
            const bool done = iconv(handle_, &in, &left, &out, &room) != SIZE_MAX;
            const int cause = done ? 0 : errno;
            text.append(block.data(), out);
            if (cause == EINVAL)
                break;
            if (cause == EILSEQ) {
                text += kReplacement;
                in += unitBytes_;
                left -= unitBytes_;
            }
        }
        return static_cast<std::size_t>(in - bytes.data());
    }

private:
    iconv_t handle_;
    std::size_t unitBytes_;
};

const char* iconvName(WideEncoding encoding) {
    if (encoding.unitBytes == 2)
        return encoding.bigEndian ? "UTF-16BE" : "UTF-16LE";
    return encoding.bigEndian ? "UTF-32BE" : "UTF-32LE";
}

char32_t unitAt(WideEncoding encoding, std::string_view bytes, std::size_t offset) {
    char32_t unit = 0;
    for (std::size_t at = 0; at < encoding.unitBytes; ++at) {
        const auto byte = bytes[offset + (encoding.bigEndian ? at : encoding.unitBytes - 1 - at)];
        unit = unit << 8 | static_cast<unsigned char>(byte);
    }
    return unit;
}

/// DOS ended a file with 0x1A, and 0x1B starts a terminal's colours.
bool isTextCharacter(char32_t code) {
    return code >= ' ' || (code >= '\t' && code <= '\r') || code == 0x1A || code == 0x1B;
}

/// Without a mark, the first few characters must be ASCII.
bool startsAsText(WideEncoding encoding, std::string_view head) {
    constexpr std::size_t kCharacters = 4;
    if (head.size() >= encoding.unitBytes && unitAt(encoding, head, 0) == 0xFEFF)
        return true;
    if (head.size() < kCharacters * encoding.unitBytes)
        return false;
    for (std::size_t at = 0; at < kCharacters; ++at)
        if (const auto unit = unitAt(encoding, head, at * encoding.unitBytes);
            unit > 0x7E || !isTextCharacter(unit))
            return false;
    return true;
}

class Narrower {
public:
    Narrower(WideEncoding encoding, Input& wide)
        : converter_(std::make_shared<ToUtf8>(iconvName(encoding), encoding.unitBytes)),
          wide_(&wide) {}

    std::size_t operator()(std::span<char> into) {
        if (used_ == text_.size() && !wide_->atEnd())
            convert();
        const auto count = text_.copy(into.data(), into.size(), used_);
        used_ += count;
        return count;
    }

private:
    void convert() {
        constexpr std::size_t kLongestCharacter = 4;
        text_.clear();
        used_ = 0;
        wide_->skip(converter_->append(wide_->peek(kLongestCharacter), text_));
        if (text_.empty()) {
            wide_->checkSource();
            cutShort("cut short at byte {}, inside a character", wide_->offset());
        }
    }

    std::shared_ptr<ToUtf8> converter_;
    Input* wide_;
    std::string text_;
    std::size_t used_ = 0;
};

} // namespace

std::optional<WideEncoding> sniffWideEncoding(std::string_view head) {
    // UTF-32 first: its little-endian mark starts with that of UTF-16.
    for (const auto encoding : {WideEncoding{4, false}, {4, true}, {2, false}, {2, true}})
        if (startsAsText(encoding, head))
            return encoding;
    return std::nullopt;
}

ByteSource narrowed(WideEncoding encoding, Input& wide) {
    return Narrower(encoding, wide);
}

std::string fromUtf16(std::u16string_view units) {
    thread_local ToUtf8 converter(iconvName({.bigEndian = std::endian::native == std::endian::big}),
                                  2);
    const std::string_view bytes(reinterpret_cast<const char*>(units.data()), 2 * units.size());
    std::string text;
    if (converter.append(bytes, text) < bytes.size())
        text += kReplacement;
    return text;
}

bool hasStrayBytes(std::string_view text) {
    // Without an early exit the compiler checks many bytes at once.
    bool found = false;
    for (const char byte : text)
        found |= !isTextCharacter(static_cast<unsigned char>(byte));
    return found;
}

bool looksBinary(std::string_view head) {
    return hasStrayBytes(head.substr(0, 4096));
}

bool isUtf8(std::string_view text) {
    return simdjson::validate_utf8(text.data(), text.size());
}

std::string mendedText(std::string_view text) {
    thread_local ToUtf8 converter("WINDOWS-1252", 1);
    std::string mended;
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text[0]);
        auto sequence = text.substr(0, byte < 0xC0 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4);
        if (byte < 0x80 || isUtf8(sequence)) {
            mended += sequence;
        } else {
            sequence = sequence.substr(0, 1);
            converter.append(sequence, mended);
        }
        text.remove_prefix(sequence.size());
    }
    return mended;
}

} // namespace spanfire::formats
