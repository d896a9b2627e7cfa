#pragma once

#include "model/answers/answer.h"

#include <functional>
#include <optional>

namespace spanfire::answers {

enum class Format { Text, Json, Markdown, Csv };

/// An answer that has been written out.
struct Reply : Answer {
    std::string text; ///< It ends with a line break.
};

/// One question of any type, to be filled in through its parameters and then asked.
struct Request {
    Parameters parameters;
    const query::Selection* selection = nullptr; ///< Null if the question takes none.
    std::function<Result<Reply>(const query::Dataset&, const Context&, Format)> ask;
    /// What to read of a workspace for it, once its parameters are set.
    std::function<store::Extent()> extent;
};

/// A command of the command line, and a tool of the MCP server.
struct QuestionType {
    int order = 0; ///< Among all commands.
    std::string_view name;
    std::string_view summary;
    std::string guide; ///< When to ask it and how to read the answer.
    Request (*make)() = nullptr;
    bool hasCsv = false;
    bool readsSourceFiles = false;
    bool comparesSources = false;
};

const std::vector<QuestionType>& questionTypes();

} // namespace spanfire::answers
