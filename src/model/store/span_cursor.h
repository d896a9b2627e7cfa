#pragma once

#include "model/store/snapshot.h"

namespace spanfire::store {

/// Reads all spans in the order they were stored, which is the cheapest. A span that is wanted by
/// its id, trace or position comes from `query::SpanTree`. It lasts as long as the snapshot.
class SpanCursor {
public:
    explicit SpanCursor(const Snapshot& snapshot) : spans_(&snapshot.spans) {}

    /// Moves to the first span, and then to the next. False after the last.
    bool next() { return ++position_ < spans_->size(); }
    SpanCursor& seek(std::uint32_t position) {
        position_ = position;
        return *this;
    }

    const data::Span& span() const { return (*spans_)[position_]; }
    /// The first source that brought the span.
    const SourceId& source() const { return spans_->sources[position_]; }

private:
    const StoredRecords<data::Span>* spans_;
    std::uint32_t position_ = ~0U;
};

} // namespace spanfire::store
