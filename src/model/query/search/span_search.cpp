#include "model/query/search/span_search.h"

#include "model/data/attributes.h"

#include <algorithm>

namespace spanfire::query {

SpanSearch::SpanSearch(const Dataset& data, Search search)
    : data_(&data), search_(std::move(search)) {
    if (search_.matcher())
        if (auto compiled = Condition::compile(data, *search_.matcher()))
            condition_.emplace(*std::move(compiled));
}

bool SpanSearch::matches(SpanIndex span) {
    if (condition_)
        return satisfiesMatcher(span);
    const auto& record = data_->spans()[span];
    return search_.findsNames() && (isIn(record.name) || isIn(record.statusMessage) ||
                                    isInServiceOf(record.resource) || isIn(record.attributes));
}

bool SpanSearch::satisfiesMatcher(SpanIndex span) {
    auto subject = subjectOf(*data_, span);
    // With the span, an attribute would be looked for on its ancestors too.
    if (!search_.matcher()->key.starts_with("span."))
        subject.span = kNoSpan;
    const auto verdict = condition_->lookUp(subject);
    return verdict != Condition::Verdict::Missing && condition_->holds(verdict);
}

bool SpanSearch::isIn(data::StringId text) {
    auto& known = byText_[raw(text)];
    if (!known)
        known = text != data::StringId{} && search_.matches(data_->dictionary()[text]);
    return *known;
}

bool SpanSearch::isIn(data::AttributesId attributes) {
    const auto& dictionary = data_->dictionary();
    auto& known = byAttributes_[raw(attributes)];
    if (!known)
        known = std::ranges::any_of(dictionary[attributes], [&](const data::Attribute& each) {
            return each.value.kind == data::ValueKind::String
                       ? isIn(each.value.text)
                       : search_.matches(data::valueText(dictionary, each.value));
        });
    return *known;
}

bool SpanSearch::isInServiceOf(data::ResourceId resource) {
    auto& known = byResource_[raw(resource)];
    if (!known) {
        const auto service = data::serviceName(data_->dictionary(), resource);
        known = !service.empty() && search_.matches(service);
    }
    return *known;
}

} // namespace spanfire::query
