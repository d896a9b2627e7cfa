#pragma once

#include "model/base/memo.h"
#include "model/data/dictionary.h"
#include "model/data/span.h"

#include <array>
#include <optional>
#include <string_view>

namespace spanfire::analysis::diagnosis {

/// What a span's attributes say, in the old or the new semantic conventions.
struct SpanFacts {
    enum Field : std::uint8_t { PeerName, Address, Port, Store, Statement, Route, Url, Status };

    /// Null where the span does not say.
    std::array<const data::Attribute*, Status + 1> fields{};

    data::StringId text(Field field) const {
        return fields[field] ? fields[field]->value.text : data::StringId{};
    }
};

/// Reads spans, and compares each key with the conventions only once.
class Conventions {
public:
    explicit Conventions(const data::Dictionary& dictionary) : dictionary_(&dictionary) {}

    SpanFacts factsOf(const data::Span& span);
    /// Zero if it is missing.
    std::int64_t numberOf(const SpanFacts& facts, SpanFacts::Field field) const;
    /// By its status or, since some instrumentations set none, by an HTTP status of 500 or more.
    bool hasFailed(const data::Span& span, const SpanFacts& facts) const;

private:
    const data::Dictionary* dictionary_;
    Memo<std::optional<std::uint8_t>> rowOfKey_;
};

} // namespace spanfire::analysis::diagnosis
