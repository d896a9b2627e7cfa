#pragma once

#include "model/query/selection/selection.h"

#include <functional>
#include <string>
#include <vector>

namespace spanfire::answers {

/// One parameter of a question. The command line makes a flag of it, and MCP a property of a tool's
/// schema.
struct Parameter {
    enum class Kind { Switch, Count, Text, List };

    std::string name; ///< "--min-duration"
    Kind kind = Kind::Text;
    std::string valueName;
    std::string help;
    /// Called for each value. It writes to the question, which must outlive it.
    std::function<Result<void>(std::string_view)> apply;
    std::string_view heading = "Options";
    bool required = false;
    bool setsExitStatus = false; ///< If so, it is offered on the command line only.
};

using Parameters = std::vector<Parameter>;

Parameter textParameter(std::string name, std::string valueName, std::string& target,
                        std::string help);
Parameter switchParameter(std::string name, bool& target, std::string help);
/// `--limit`, whose default is the target's value now. `things` is a plural.
Parameter limitParameter(std::size_t& target, std::string_view things);
Parameter required(Parameter parameter);

Parameters selectionParameters(query::Selection& selection);
/// `--base`, `--base-from` and so on, for the side "base".
Parameters sideParameters(std::string_view side, query::Selection& selection);

} // namespace spanfire::answers
