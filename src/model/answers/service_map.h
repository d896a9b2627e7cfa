#pragma once

#include "model/analysis/service_map.h"
#include "model/answers/answer.h"

namespace spanfire::answers {

struct MapQuestion {
    query::Selection selection;
    bool skipsBlame = false;
};

struct MapAnswer : Answer {
    analysis::ServiceMap map;
    analysis::Blame blame;
    bool hasSpans = false; ///< Selected or not.
};

Parameters parametersOf(MapQuestion& question);
Result<MapAnswer> ask(const query::Dataset& data, const MapQuestion& question,
                      const Context& context = {});
void writeJson(JsonWriter& json, const MapAnswer& answer);
Page pageOf(const MapAnswer& answer);

} // namespace spanfire::answers
