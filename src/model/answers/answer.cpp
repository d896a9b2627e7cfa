#include "model/answers/answer.h"

#include "model/base/suggestion.h"
#include "model/data/attributes.h"
#include "model/query/samples/caveats.h"
#include "model/query/selection/key_values.h"

#include <algorithm>

namespace spanfire::answers {

Result<void> addSpanCostWarnings(Answer& answer, const query::Dataset& data,
                                 const query::Selection& selection, std::stop_token stop) {
    return query::caveatsOnSpanCosts(data, selection, stop).map([&](const auto& caveats) {
        for (const auto& caveat : caveats)
            answer.warnings.push_back(caveat.text);
    });
}

void writeAttributes(JsonWriter& json, const data::Dictionary& dictionary,
                     data::AttributesId attributes) {
    json.key("attributes").beginObject();
    for (const auto& attribute : dictionary[attributes])
        json.field(dictionary[attribute.key], data::valueText(dictionary, attribute.value));
    json.endObject();
}

UnknownKey unknownKeyAmong(const query::Dataset& data, const std::vector<std::string>& keys) {
    const auto known = keys.empty() ? std::vector<std::string_view>() : query::knownKeys(data);
    UnknownKey found;
    for (const auto& key : keys) {
        if (std::ranges::count(known, key) != 0)
            continue;
        data.requireWholeWorkspace();
        const auto hint = didYouMean(key, known);
        const auto text =
            fmt::format("Nothing here has the key '{}'{}", key, hint.empty() ? "." : hint);
        if (!hint.empty())
            return {text, true};
        if (found.text.empty())
            found.text = text;
    }
    return found;
}

std::vector<std::string> keysOf(const query::Selection& selection) {
    std::vector<std::string> keys;
    keys.reserve(selection.where.size());
    for (const auto& matcher : selection.where)
        keys.push_back(matcher.key);
    return keys;
}

} // namespace spanfire::answers
