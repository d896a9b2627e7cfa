#pragma once

#include "model/answers/function_cost.h"

#include <optional>

namespace spanfire::answers {

struct LinesQuestion {
    query::Selection selection;
    std::string function;
    std::size_t limit = 0;
};

struct LinesAnswer : Answer {
    struct Row {
        std::string file;
        std::int64_t line = 0; ///< Zero where the profile gives none.
        std::int64_t self = 0;
        std::int64_t total = 0;
        std::optional<std::string> text;
    };

    FunctionCost cost;
    std::vector<Row> rows; ///< The largest total first.
    bool withText = false; ///< There is a source folder.
};

Parameters parametersOf(LinesQuestion& question);
Result<LinesAnswer> ask(const query::Dataset& data, const LinesQuestion& question,
                        const Context& context = {});
void writeJson(JsonWriter& json, const LinesAnswer& answer);
Page pageOf(const LinesAnswer& answer);

} // namespace spanfire::answers
