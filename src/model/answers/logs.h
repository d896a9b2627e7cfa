#pragma once

#include "model/answers/answer.h"
#include "model/query/logs/logs.h"

namespace spanfire::answers {

struct LogsQuestion {
    query::Selection selection;
    query::LogSearch search;
    std::size_t limit = 100;
};

struct LogsAnswer : Answer {
    const query::Dataset* data = nullptr;
    std::vector<std::uint32_t> records; ///< For `query::logAt`, in order of time.
};

Parameters parametersOf(LogsQuestion& question);
Result<LogsAnswer> ask(const query::Dataset& data, const LogsQuestion& question,
                       const Context& context = {});
void writeJson(JsonWriter& json, const LogsAnswer& answer);
Page pageOf(const LogsAnswer& answer);

} // namespace spanfire::answers
