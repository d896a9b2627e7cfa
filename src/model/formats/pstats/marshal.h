#pragma once

#include "model/data/dictionary_builder.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace spanfire::formats::pstats {

/// The plain data in Python's marshal format, of any version. Code objects are refused.
class Marshal {
public:
    enum class Kind : std::uint8_t { Nothing, Number, Text, Sequence, Dictionary };

    struct Object {
        Kind kind = Kind::Nothing;
        data::StringId text{};
        double number = 0;
        /// Positions of objects. A dictionary's keys and values alternate. An object may be an item
        /// of many, and even of itself.
        std::vector<std::size_t> items;
    };

    /// Interns the texts in `builder`.
    Marshal(std::string_view bytes, data::DictionaryBuilder& builder);

    const Object& root() const { return objects_.front(); }
    const Object& item(const Object& of, std::size_t at) const { return objects_[of.items[at]]; }

private:
    class Parser;

    std::vector<Object> objects_;
};

} // namespace spanfire::formats::pstats
