#pragma once

#include "model/answers/questions.h"

namespace spanfire::mcp {

/// The reply's JSON object within `mostBytes`, with its warnings as a member. Long texts and lists
/// are truncated until it fits. The member "cut" then has a sentence on each truncation, and on the
/// rows that the question's limit left out.
Result<std::string> boundedAnswer(const answers::Reply& reply, std::size_t mostBytes);

} // namespace spanfire::mcp
