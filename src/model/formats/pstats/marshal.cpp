#include "model/formats/pstats/marshal.h"

#include "model/base/text.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/refusal.h"

#include <bit>
#include <cmath>

namespace spanfire::formats::pstats {

class Marshal::Parser {
public:
    Parser(std::string_view bytes, std::vector<Object>& objects, data::DictionaryBuilder& builder)
        : bytes_(bytes), objects_(objects), builder_(builder) {}

    void parse() {
        do {
            const auto code = static_cast<unsigned char>(take(1)[0]);
            if (code == '0' && !open_.empty() && open_.back().missing == kUntilEnd) {
                if (objects_[open_.back().object].items.size() % 2 != 0)
                    malformed("byte {}: a dictionary ends after a key", at_);
                open_.pop_back();
            } else {
                readItem(code);
            }
            while (!open_.empty() && open_.back().missing == 0)
                open_.pop_back();
        } while (!open_.empty());
        if (at_ < bytes_.size())
            malformed("byte {}: more follows the statistics", at_);
    }

private:
    static constexpr std::uint64_t kUntilEnd = UINT64_MAX;
    /// Set in the type of an object that a later one may refer to.
    static constexpr unsigned kReferable = 0x80;

    struct Open {
        std::size_t object;
        std::uint64_t missing; ///< Items still to come.
    };

    std::string_view take(std::uint64_t count) {
        if (count > bytes_.size() - at_)
            cutShort("cut short at byte {}", bytes_.size());
        at_ += count;
        return bytes_.substr(at_ - count, count);
    }

    std::uint64_t word(std::size_t size) {
        std::uint64_t value = 0;
        const auto bytes = take(size);
        for (auto byte = size; byte-- > 0;)
            value = value << 8 | static_cast<unsigned char>(bytes[byte]);
        return value;
    }

    void readItem(unsigned code) {
        const char type = static_cast<char>(code & ~kReferable);
        auto position = objects_.size();
        std::uint64_t items = 0;
        if (type == 'r' || type == 'R') {
            const auto& earlier = type == 'r' ? referable_ : interned_;
            const auto index = word(4);
            if (index >= earlier.size())
                malformed("byte {}: a reference to an object that does not exist", at_);
            position = earlier[index];
        } else {
            objects_.push_back(readObject(type, items));
            if ((code & kReferable) != 0)
                referable_.push_back(position);
            if (type == 't')
                interned_.push_back(position);
        }
        if (!open_.empty()) {
            objects_[open_.back().object].items.push_back(position);
            open_.back().missing -= open_.back().missing == kUntilEnd ? 0 : 1;
        }
        if (items > 0)
            open_.push_back({position, items});
        // Statistics nest four deep.
        if (constexpr std::size_t kMaxDepth = 16; open_.size() > kMaxDepth)
            refuse(Errc::TooLarge, "its data nests deeper than the limit of {}", kMaxDepth);
    }

    Object readObject(char type, std::uint64_t& items) {
        const auto number = [](auto value) {
            return Object{.kind = Kind::Number, .number = static_cast<double>(value)};
        };
        switch (type) {
        case 'N':
        case 'T':
        case 'F':
            return {};
        case 'i':
            return number(static_cast<std::int32_t>(word(4)));
        case 'I':
            return number(static_cast<std::int64_t>(word(8)));
        case 'l':
            return number(longInteger());
        case 'g':
            return number(std::bit_cast<double>(word(8)));
        case 'f':
            return number(parseDouble(take(word(1))).value_or(NAN));
        case 'z':
        case 'Z':
            return text(take(word(1)));
        case 'a':
        case 'A':
        case 's':
        case 't':
        case 'u':
            return text(take(word(4)));
        case ')':
        case '(':
        case '[':
            items = word(type == ')' ? 1 : 4);
            return {Kind::Sequence};
        case '{':
            items = kUntilEnd;
            return {Kind::Dictionary};
        case 'c':
            refuse(Errc::Unsupported, "it holds a code object, as `python -m profile` writes one; "
                                      "record with `python -m cProfile`");
        default:
            malformed("byte {}: statistics hold no object of the type {}", at_,
                      excerpt({&type, 1}));
        }
    }

    Object text(std::string_view bytes) { return {Kind::Text, builder_.intern(mendedText(bytes))}; }

    /// Digits of 15 bits, the lowest first. Their count has the number's sign.
    double longInteger() {
        const std::int64_t count = static_cast<std::int32_t>(word(4));
        double value = 0;
        double weight = 1;
        for (auto left = std::abs(count); left > 0; --left, weight *= 0x1p15)
            value += weight * static_cast<double>(word(2));
        return count < 0 ? -value : value;
    }

    std::string_view bytes_;
    std::size_t at_ = 0;
    std::vector<Object>& objects_;
    data::DictionaryBuilder& builder_;
    std::vector<Open> open_;
    std::vector<std::size_t> referable_;
    std::vector<std::size_t> interned_; ///< Python 2 refers to texts alone.
};

Marshal::Marshal(std::string_view bytes, data::DictionaryBuilder& builder) {
    Parser(bytes, objects_, builder).parse();
}

} // namespace spanfire::formats::pstats
