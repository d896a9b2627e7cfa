#pragma once

#include "model/base/json_writer.h"
#include "model/formats/io/json.h"
#include "model/formats/io/refusal.h"

namespace spanfire::net {

/// What `read` makes of a JSON document. A value of the wrong type is an error.
template <class Read>
auto fromJson(std::string_view text, const Read& read) {
    return formats::guarded([&] {
        formats::JsonParser parser;
        return read(parser.parse(text));
    });
}

/// In double quotes, as JSON, TraceQL and label selectors all read a string.
inline std::string quotedText(std::string_view text) {
    return JsonWriter().value(text).text();
}

} // namespace spanfire::net
