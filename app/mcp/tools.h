#pragma once

#include "mcp/open_sources.h"
#include "mcp/server.h"
#include "model/answers/questions.h"

#include <simdjson.h>

#include <functional>
#include <optional>

namespace spanfire::mcp {

/// The text as a quoted JSON string.
std::string jsonString(std::string_view text);

/// A tool for each question, with a property for each of its parameters: `--min-duration` is
/// `min_duration`.
class Tools {
public:
    /// Gives the members of a call's result, as JSON. One thread at a time may run such work.
    using Work = std::function<std::string(std::stop_token)>;

    explicit Tools(const Settings& settings) : settings_(settings), open_(settings.import) {}

    std::string instructions() const;
    /// A JSON array.
    std::string list() const;
    /// Fails only if there is no such tool. Wrong arguments make a result, which the agent sees.
    Result<Work> prepare(std::string_view name, std::optional<simdjson::dom::object> arguments);

private:
    Result<std::string> call(const answers::QuestionType& type, const answers::Request& request,
                             std::vector<std::string> sources, std::stop_token stop);

    const Settings& settings_;
    OpenSources open_;
};

} // namespace spanfire::mcp
