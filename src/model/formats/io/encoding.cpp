#include "model/formats/io/encoding.h"

#include "model/formats/io/refusal.h"

#include <simdjson.h>

#include <algorithm>

namespace spanfire::formats {
namespace {

constexpr char32_t kReplacement = 0xFFFD;

void appendUtf8(std::string& text, char32_t code) {
    if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
        code = kReplacement;
    const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr unsigned kLead[] = {0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(kLead[trailing] | code >> 6 * trailing);
    for (int left = trailing; left-- > 0;)
        text += static_cast<char>(0x80 | (code >> 6 * left & 0x3F));
}

std::optional<char32_t> joinSurrogates(char32_t high, char32_t low) {
    if (high >> 10 != 0xD800 >> 10 || low >> 10 != 0xDC00 >> 10)
        return std::nullopt;
    return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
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
    Narrower(WideEncoding encoding, Input& wide) : encoding_(encoding), wide_(&wide) {}

    std::size_t operator()(std::span<char> into) {
        if (used_ == text_.size() && !wide_->atEnd())
            convert();
        const auto count = text_.copy(into.data(), into.size(), used_);
        used_ += count;
        return count;
    }

private:
    void convert() {
        const auto bytes = wide_->peek(4);
        const auto unit = encoding_.unitBytes;
        if (bytes.size() < unit) {
            wide_->checkSource();
            cutShort("cut short at byte {}, inside a character", wide_->offset());
        }
        text_.clear();
        used_ = 0;
        std::size_t at = 0;
        // Stops where a surrogate pair might not be whole yet.
        do {
            auto code = unitAt(encoding_, bytes, at);
            at += unit;
            if (const auto pair = at + unit <= bytes.size()
                                      ? joinSurrogates(code, unitAt(encoding_, bytes, at))
                                      : std::nullopt) {
                code = *pair;
                at += unit;
            }
            appendUtf8(text_, code);
        } while (at + 4 <= bytes.size());
        wide_->skip(at);
    }

    WideEncoding encoding_;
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
    std::string text;
    for (std::size_t at = 0; at < units.size(); ++at) {
        const auto pair = joinSurrogates(units[at], at + 1 < units.size() ? units[at + 1] : 0);
        appendUtf8(text, pair.value_or(units[at]));
        at += pair ? 1 : 0;
    }
    return text;
}

bool looksBinary(std::string_view head) {
    return !std::ranges::all_of(head.substr(0, 4096), [](char byte) {
        return isTextCharacter(static_cast<unsigned char>(byte));
    });
}

bool isUtf8(std::string_view text) {
    return simdjson::validate_utf8(text.data(), text.size());
}

std::string mendedText(std::string_view text) {
    constexpr std::u16string_view kFrom0x80 = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD"
                                              u"\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
    std::string mended;
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text[0]);
        auto sequence = text.substr(0, byte < 0xC0 ? 1 : byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4);
        if (byte < 0x80 || isUtf8(sequence)) {
            mended += sequence;
        } else {
            appendUtf8(mended, byte < 0xA0 ? kFrom0x80[byte - 0x80] : byte);
            sequence = sequence.substr(0, 1);
        }
        text.remove_prefix(sequence.size());
    }
    return mended;
}

} // namespace spanfire::formats
