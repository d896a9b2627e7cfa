#include "model/query/selection/key_values.h"

#include "model/data/attributes.h"

#include <algorithm>

namespace spanfire::query {
namespace {

template <auto kText>
std::string textOfSpan(const Dataset& data, const Subject& subject) {
    return subject.span == kNoSpan ? "" : std::string(kText(data, data.spans()[subject.span]));
}

template <auto kMember>
std::string textOfScope(const Dataset& data, const Subject& subject) {
    const auto& dictionary = data.dictionary();
    auto text = dictionary[subject.scope].*kMember;
    if (text == data::StringId{} && subject.span != kNoSpan)
        text = dictionary[data.spans()[subject.span].scope].*kMember;
    return std::string(dictionary[text]);
}

std::string textOfSources(const Dataset& data, const Subject& subject) {
    std::string text;
    for (const auto source : subject.sources)
        text += (text.empty() ? "" : ", ") + data.snapshot().sources[raw(source)].name;
    return text;
}

std::string textOfCaller(const Dataset& data, const Subject& subject) {
    return std::string(callerOf(data, subject.span));
}

std::string_view spanNameText(const Dataset& data, const data::Span& span) {
    return data.dictionary()[span.name];
}

std::string spanDurationText(const Dataset& /*data*/, const data::Span& span) {
    return formatExactDuration(span.durationNs());
}

std::string_view spanKindText(const Dataset& /*data*/, const data::Span& span) {
    return nameOf(span.kind);
}

std::string_view spanStatusText(const Dataset& /*data*/, const data::Span& span) {
    return nameOf(span.status);
}

/// An empty text is a missing value.
constexpr std::pair<std::string_view, std::string (*)(const Dataset&, const Subject&)>
    kSpecialKeys[] = {{"source", textOfSources},
                      {"scope.name", textOfScope<&data::Scope::name>},
                      {"scope.version", textOfScope<&data::Scope::version>},
                      {kCallerKey, textOfCaller},
                      {"span.name", textOfSpan<spanNameText>},
                      {"span.duration", textOfSpan<spanDurationText>},
                      {"span.kind", textOfSpan<spanKindText>},
                      {"span.status", textOfSpan<spanStatusText>}};

} // namespace

std::vector<std::string_view> knownKeys(const Dataset& data) {
    const auto& dictionary = data.dictionary();
    std::vector<std::string_view> keys;
    for (const auto& [key, text] : kSpecialKeys)
        keys.push_back(key);
    std::vector<bool> seen(dictionary.count<data::StringId>());
    seen[0] = true;
    for (const auto& attribute : dictionary.table<data::AttributesId>().items)
        if (!seen[raw(attribute.key)]) {
            seen[raw(attribute.key)] = true;
            keys.push_back(dictionary[attribute.key]);
        }
    return keys;
}

KeyValues::KeyValues(const Dataset& data, std::string key) : data_(&data), key_(std::move(key)) {
    for (const auto& [name, text] : kSpecialKeys)
        if (name == key_)
            special_ = text;
}

KeyValues::ValueId KeyValues::intern(std::string text) {
    if (const auto known = ids_.find(text); known != ids_.end())
        return known->second;
    const auto id = static_cast<ValueId>(texts_.size());
    ids_.emplace(texts_.emplace_back(std::move(text)), id);
    return id;
}

KeyValues::ValueId KeyValues::in(data::AttributesId attributes) {
    if (special_ || attributes == data::AttributesId{})
        return kMissing;
    auto& value = byAttributes_[raw(attributes)];
    if (!value) {
        const auto& dictionary = data_->dictionary();
        std::string text;
        bool found = false;
        for (const auto& attribute : dictionary[attributes])
            if (dictionary[attribute.key] == key_)
                text += (std::exchange(found, true) ? ", " : "") +
                        data::valueText(dictionary, attribute.value);
        value = found ? intern(std::move(text)) : kMissing;
    }
    return *value;
}

KeyValues::ValueId KeyValues::inAny(data::AttributesId attributes, data::ScopeId scope,
                                    data::ResourceId resource) {
    const auto& dictionary = data_->dictionary();
    for (const auto set :
         {attributes, dictionary[scope].attributes, dictionary[resource].attributes})
        if (const auto value = in(set); value != kMissing)
            return value;
    return kMissing;
}

KeyValues::ValueId KeyValues::onSpanOrAncestor(SpanIndex span) {
    const auto& tree = data_->spans();
    auto holder = span;
    while (holder != kNoSpan && !bySpan_[raw(holder)] && in(tree[holder].attributes) == kMissing)
        holder = tree.parent(holder);
    const auto value =
        holder == kNoSpan ? kMissing : bySpan_[raw(holder)].value_or(in(tree[holder].attributes));
    for (; span != holder; span = tree.parent(span))
        bySpan_[raw(span)] = value;
    return value;
}

KeyValues::ValueId KeyValues::of(const Subject& subject) {
    if (special_) {
        auto text = special_(*data_, subject);
        return text.empty() ? kMissing : intern(std::move(text));
    }
    auto value = inAny(subject.attributes, subject.scope, subject.resource);
    if (value != kMissing || subject.span == kNoSpan)
        return value;
    const auto& span = data_->spans()[subject.span];
    value = inAny(span.attributes, span.scope, span.resource);
    return value != kMissing ? value : onSpanOrAncestor(subject.span);
}

} // namespace spanfire::query
