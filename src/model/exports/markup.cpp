#include "model/exports/markup.h"

#include "model/base/text.h"

#include <absl/strings/str_replace.h>

namespace spanfire::exports {

std::string markupText(std::string_view text) {
    return absl::StrReplaceAll(printable(text), {{"&", "&amp;"},
                                                 {"<", "&lt;"},
                                                 {">", "&gt;"},
                                                 {"\"", "&quot;"},
                                                 {"\uFFFE", "\uFFFD"},
                                                 {"\uFFFF", "\uFFFD"}});
}

} // namespace spanfire::exports
