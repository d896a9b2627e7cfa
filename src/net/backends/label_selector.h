#pragma once

#include "model/base/result.h"

#include <compare>
#include <set>
#include <string>

namespace spanfire::net {

struct LabelMatcher {
    std::string name;
    std::string op; ///< "=", "!=", "=~" or "!~".
    std::string value;

    auto operator<=>(const LabelMatcher&) const = default;
};

/// Prometheus matchers that must all hold, as Pyroscope takes them.
using LabelSelector = std::set<LabelMatcher>;

/// `{service_name="shop", "service.version"=~"4.*"}`; no text is no matcher.
Result<LabelSelector> parseSelector(std::string_view text);
std::string toText(const LabelSelector& selector);

/// True only where it is certain that no series satisfies both.
bool excludeEachOther(const LabelSelector& one, const LabelSelector& other);

} // namespace spanfire::net
