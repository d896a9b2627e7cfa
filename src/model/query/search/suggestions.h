#pragma once

#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::query {

/// What the search box offers for the text typed so far. Each list holds the best few.
struct Suggestions {
    struct Function {
        std::string label;
        double share = 0; ///< Of the selected samples, with what it calls.
    };
    struct Operation {
        std::string name;
        std::int64_t spans = 0;
    };

    std::int64_t functionCount = 0;    ///< All that match among the selected samples.
    std::vector<Function> functions;   ///< The heaviest first.
    std::int64_t spanCount = 0;        ///< All that match in the list of spans.
    std::vector<Operation> operations; ///< Those whose name matches, the most frequent first.
    std::vector<std::string> keys;
    /// For `key=text`, that key's values that hold the text; else any key's that match.
    std::vector<Matcher> values;
};

/// The selection as the list of spans takes it: the selected span does not narrow it, so that
/// other spans can still be chosen.
Selection forSpanList(Selection selection);

Result<Suggestions> suggest(const Dataset& data, const Selection& selection, std::string_view typed,
                            std::stop_token stop = {});

} // namespace spanfire::query
