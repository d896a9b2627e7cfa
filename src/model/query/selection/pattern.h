#pragma once

#include "model/base/result.h"

#include <memory>
#include <string_view>

namespace re2 {
class RE2;
}

namespace spanfire::query {

/// An RE2 expression, which runs in time linear in the text.
class Pattern {
public:
    static Result<Pattern> compile(std::string_view expression);

    bool matchesWhole(std::string_view text) const;
    bool isFoundIn(std::string_view text) const;

private:
    std::shared_ptr<const re2::RE2> expression_;
};

} // namespace spanfire::query
