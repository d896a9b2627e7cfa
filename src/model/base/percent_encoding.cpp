#include "model/base/percent_encoding.h"

#include "model/base/text.h"

namespace spanfire {

std::string percentDecoded(std::string_view text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto code = text[at] == '%' && at + 2 < text.size()
                              ? parseInt<unsigned char>(text.substr(at + 1, 2), 16)
                              : std::nullopt;
        plain += code ? static_cast<char>(*code) : text[at];
        at += code ? 2 : 0;
    }
    return plain;
}

} // namespace spanfire
