#pragma once

#include "model/formats/jfr/cursor.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace spanfire::formats::jfr {

/// A chunk describes all of its own types, the events among them.
struct Type {
    enum class Form : std::uint8_t { Struct, Byte, Short, Int, Long, Float, Double, String };

    struct Field {
        std::string name;
        const Type* type = nullptr;
        bool pooled = false; ///< It holds a key into the type's constant pool.
        bool array = false;
    };

    std::string name;
    Form form = Form::Struct;
    std::vector<Field> fields;
};

using Types = std::map<std::uint64_t, Type>;

/// The cursor stands at the start of the metadata event.
Types readMetadata(Cursor cursor);

} // namespace spanfire::formats::jfr
