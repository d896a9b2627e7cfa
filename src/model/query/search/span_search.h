#pragma once

#include "model/query/search/search.h"
#include "model/query/selection/filter.h"

#include <optional>

namespace spanfire::query {

/// Tests spans against a search. A text is looked for in a span's name, its service, its status
/// message and the values of its attributes. A `key=value` is tested on the span itself and its
/// resource, not on its ancestors. No span matches an empty search.
///
/// It remembers its answers, so it belongs to one thread. The dataset must outlive it.
class SpanSearch {
public:
    SpanSearch(const Dataset& data, Search search);

    bool matches(SpanIndex span);

private:
    bool satisfiesMatcher(SpanIndex span);
    bool isIn(data::StringId text);
    bool isIn(data::AttributesId attributes);
    bool isInServiceOf(data::ResourceId resource);

    const Dataset* data_;
    Search search_;
    std::optional<Condition> condition_;
    Memo<std::optional<bool>> byText_;
    Memo<std::optional<bool>> byAttributes_;
    Memo<std::optional<bool>> byResource_;
};

} // namespace spanfire::query
