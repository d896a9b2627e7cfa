#include "model/base/json_writer.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <cmath>

namespace spanfire {

JsonWriter& JsonWriter::key(std::string_view name) {
    value(name);
    text_ += ':';
    needsComma_ = false;
    return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
    token("\"");
    for (const char c : validUtf8(text)) {
        if (c == '"' || c == '\\')
            text_ += '\\';
        if (static_cast<unsigned char>(c) < 0x20 || c == 0x7F)
            text_ += fmt::format("\\u{:04x}", static_cast<int>(c));
        else
            text_ += c;
    }
    text_ += '"';
    return *this;
}

JsonWriter& JsonWriter::value(double number) {
    return std::isfinite(number) ? token(fmt::format("{}", number)) : value(nullptr);
}

JsonWriter& JsonWriter::open(char bracket) {
    token({&bracket, 1});
    needsComma_ = false;
    return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
    text_ += bracket;
    needsComma_ = true;
    return *this;
}

JsonWriter& JsonWriter::token(std::string_view text) {
    if (needsComma_)
        text_ += ',';
    text_ += text;
    needsComma_ = true;
    return *this;
}

} // namespace spanfire
