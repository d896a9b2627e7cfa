#pragma once

#include "model/answers/answer.h"
#include "model/query/entities/entity_tree.h"

namespace spanfire::answers {

struct EntitiesQuestion {
    bool byHost = false;
};

struct EntitiesAnswer : Answer {
    query::Entities entities;
    std::vector<query::EntityRow> tree;
};

Parameters parametersOf(EntitiesQuestion& question);
Result<EntitiesAnswer> ask(const query::Dataset& data, const EntitiesQuestion& question,
                           const Context& context = {});
void writeJson(JsonWriter& json, const EntitiesAnswer& answer);
Page pageOf(const EntitiesAnswer& answer);

} // namespace spanfire::answers
