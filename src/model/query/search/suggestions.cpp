#include "model/query/search/suggestions.h"

#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/query/samples/samples.h"
#include "model/query/search/span_search.h"
#include "model/query/selection/key_values.h"
#include "model/query/spans/spans.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

namespace spanfire::query {
namespace {

constexpr std::size_t kMostOfAKind = 4;
constexpr std::size_t kMostValuesOfAKey = 12;
/// A key such as a request id has no end of values. Typing more of the value finds the others.
constexpr std::size_t kMostCountedValues = 10'000;
constexpr std::size_t kCheckStopEvery = 4096;

/// Counts candidates, and ranks first those that start with the typed text, then the frequent ones.
class ValueTally {
public:
    void add(std::string_view key, std::string value) {
        std::pair entry(key, std::move(value));
        if (counts_.size() < kMostCountedValues || counts_.contains(entry))
            ++counts_[std::move(entry)];
    }

    std::vector<Matcher> best(std::string_view typed, std::size_t most) const {
        std::vector<std::tuple<bool, std::int64_t, std::string_view, std::string_view>> ranks;
        const auto start = lowerCase(typed);
        for (const auto& [entry, count] : counts_)
            ranks.emplace_back(!lowerCase(entry.second).starts_with(start), -count, entry.first,
                               entry.second);
        std::ranges::sort(ranks);
        std::vector<Matcher> values;
        for (const auto& [isInside, count, key, value] :
             std::span(ranks).first(std::min(most, ranks.size())))
            values.push_back({std::string(key), Matcher::Op::Equal, std::string(value)});
        return values;
    }

private:
    absl::flat_hash_map<std::pair<std::string_view, std::string>, std::int64_t> counts_;
};

void addFunctions(Suggestions& found, const Dataset& data, const Selection& selection,
                  const Search& search, std::stop_token stop) {
    const auto samples = data.sharedSamples().select(selection, false, false, stop);
    if (!samples) // The views say why; other suggestions still help.
        return;
    const auto whole = static_cast<double>((*samples)->total().value);
    for (const auto& row : functionRows((*samples)->tree, data.frames(), Rank::ByTotal))
        if (const auto label = data.frames().label(row.frame); search.matches(label)) {
            ++found.functionCount;
            if (found.functions.size() < kMostOfAKind)
                found.functions.push_back(
                    {std::string(label),
                     whole == 0 ? 0 : static_cast<double>(row.total.value) / whole});
        }
}

void addSpans(Suggestions& found, const Dataset& data, const Selection& selection,
              const Search& search, std::stop_token stop) {
    SpanSearch spanSearch(data, search);
    std::map<data::StringId, std::int64_t> byName;
    for (const auto span :
         selectSpans(data, forSpanList(selection), stop).value_or(std::vector<SpanIndex>()))
        if (spanSearch.matches(span)) {
            ++found.spanCount;
            ++byName[data.spans()[span].name];
        }
    for (const auto& [id, count] : byName)
        if (const auto name = data.dictionary()[id];
            search.findsNames() && !name.empty() && search.matches(name))
            found.operations.push_back({std::string(name), count});
    std::ranges::stable_sort(found.operations, std::greater(), &Suggestions::Operation::spans);
    found.operations.resize(std::min(found.operations.size(), kMostOfAKind));
}

std::vector<std::string> matchingKeys(const Dataset& data, const Search& search,
                                      std::string_view typed) {
    auto keys = knownKeys(data);
    std::erase_if(keys, [&](std::string_view key) {
        return !search.matches(key) || (data.spans().size() == 0 && key.starts_with("span."));
    });
    std::ranges::sort(keys, {}, [&](std::string_view key) {
        return std::tuple(!key.starts_with(typed), key.size(), key);
    });
    keys.resize(std::min(keys.size(), kMostOfAKind));
    return {keys.begin(), keys.end()};
}

/// Without a key, only texts are looked at: a few digits are part of too many numbers.
void tallyAttributes(ValueTally& tally, const data::Dictionary& dictionary, std::string_view key,
                     const Search& search, std::stop_token stop) {
    Memo<std::optional<bool>> byText;
    std::size_t seen = 0;
    for (const auto& attribute : dictionary.table<data::AttributesId>().items) {
        if (++seen % kCheckStopEvery == 0 && stop.stop_requested())
            return;
        const auto name = dictionary[attribute.key];
        if (name.empty() || (!key.empty() && name != key))
            continue;
        if (attribute.value.kind == data::ValueKind::String) {
            auto& matches = byText[raw(attribute.value.text)];
            if (!matches)
                matches = search.matches(dictionary[attribute.value.text]);
            if (*matches)
                tally.add(name, std::string(dictionary[attribute.value.text]));
        } else if (!key.empty() && attribute.value.items == data::AttributesId{}) {
            if (auto text = data::valueText(dictionary, attribute.value); search.matches(text))
                tally.add(name, std::move(text));
        }
    }
}

/// For the keys that are no attribute, such as `span.name`.
void tallyBuiltIn(ValueTally& tally, const Dataset& data, std::string_view key,
                  const Search& search, std::stop_token stop) {
    if (key == "source") {
        for (const auto& source : data.snapshot().sources)
            if (search.matches(source.name))
                tally.add(key, source.name);
        return;
    }
    if (!key.starts_with("scope.") && (!key.starts_with("span.") || key == "span.duration"))
        return;
    KeyValues values(data, std::string(key));
    Memo<std::optional<bool>> byValue;
    for (const auto span : data.spans().all()) {
        if (raw(span) % kCheckStopEvery == 0 && stop.stop_requested())
            return;
        const auto value = values.of(subjectOf(data, span));
        auto& matches = byValue[value];
        if (!matches)
            matches = value != KeyValues::kMissing && search.matches(values.text(value));
        if (*matches)
            tally.add(key, values.text(value));
    }
}

std::vector<Matcher> valuesOfKey(const Dataset& data, std::string_view typed,
                                 std::stop_token stop) {
    const auto begun = parseMatcher(typed);
    if (!begun || (begun->op != Matcher::Op::Equal && begun->op != Matcher::Op::NotEqual))
        return {};
    const Search part(begun->value.empty() ? "" : '"' + begun->value + '"');
    ValueTally tally;
    tallyAttributes(tally, data.dictionary(), begun->key, part, stop);
    tallyBuiltIn(tally, data, begun->key, part, stop);
    auto values = tally.best(begun->value, kMostValuesOfAKey);
    for (auto& value : values)
        value.op = begun->op;
    return values;
}

} // namespace

Selection forSpanList(Selection selection) {
    if (selection.span)
        selection.trace.reset();
    selection.span.reset();
    selection.own = selection.byTime = false;
    return selection;
}

Result<Suggestions> suggest(const Dataset& data, const Selection& selection, std::string_view typed,
                            std::stop_token stop) {
    const Search search(typed);
    Suggestions found;
    if (!search.isEmpty())
        addSpans(found, data, selection, search, stop);
    if (search.isMatcher()) {
        found.values = valuesOfKey(data, typed, stop);
    } else if (search.findsNames()) {
        addFunctions(found, data, selection, search, stop);
        found.keys = matchingKeys(data, search, typed);
        ValueTally tally;
        tallyAttributes(tally, data.dictionary(), {}, search, stop);
        found.values = tally.best(typed, kMostOfAKind);
    }
    if (stop.stop_requested())
        return cancelled();
    return found;
}

} // namespace spanfire::query
