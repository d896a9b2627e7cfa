#include "model/base/percent_encoding.h"

#include <uriparser/Uri.h>

namespace spanfire {

std::string percentDecoded(std::string_view text) {
    std::string plain(text);
    const auto* end =
        uriUnescapeInPlaceExA(plain.data(), /*plusToSpace=*/URI_FALSE, URI_BR_DONT_TOUCH);
    plain.resize(end - plain.data());
    return plain;
}

} // namespace spanfire
