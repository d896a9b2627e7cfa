#pragma once

#include "model/answers/answer.h"
#include "model/query/overview.h"

namespace spanfire::answers {

struct InfoQuestion {};

struct InfoAnswer : Answer {
    query::Overview overview;
    store::Dropped dropped;
};

Parameters parametersOf(InfoQuestion& question);
Result<InfoAnswer> ask(const query::Dataset& data, const InfoQuestion& question,
                       const Context& context = {});
void writeJson(JsonWriter& json, const InfoAnswer& answer);
Page pageOf(const InfoAnswer& answer);

} // namespace spanfire::answers
