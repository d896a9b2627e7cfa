#include "model/formats/otlp/revision.h"

#include "model/base/text.h"

namespace spanfire::formats::otlp {

Result<Revision> parseRevision(std::string_view text) {
    using enum Revision;
    constexpr int kFirstMinor = 3;
    constexpr Revision kByMinor[] = {V3, V5, V5, V6, V7, V8, V9, V10, V10, V10};
    auto rest = text.substr(text.starts_with('v') ? 1 : 0);
    if (rest.starts_with("1.")) {
        rest.remove_prefix(2);
        const auto dot = rest.find('.');
        const auto minor = parseInt<int>(rest.substr(0, dot)).value_or(0);
        const bool patchFits = dot == rest.npos || parseInt<unsigned>(rest.substr(dot + 1));
        if (patchFits && minor >= kFirstMinor && minor - kFirstMinor < std::ssize(kByMinor))
            return kByMinor[minor - kFirstMinor];
    }
    return fail(Errc::Usage, "unknown OTLP Profiles revision '{}'; expected 1.3 to 1.12",
                printable(text));
}

std::string_view nameOf(Revision revision) {
    constexpr std::string_view kNames[] = {"1.3", "1.5", "1.6", "1.7", "1.8", "1.9", "1.10"};
    return kNames[static_cast<std::size_t>(revision)];
}

} // namespace spanfire::formats::otlp
