#include "model/analysis/explain/measure/conventions.h"

#include "model/base/text.h"

#include <algorithm>

namespace spanfire::analysis::diagnosis {
namespace {

struct KnownKey {
    std::string_view key;
    SpanFacts::Field field;
};

/// Of two keys for one field, the earlier wins.
constexpr KnownKey kKnownKeys[] = {{"service.peer.name", SpanFacts::PeerName},
                                   {"peer.service", SpanFacts::PeerName},
                                   {"server.address", SpanFacts::Address},
                                   {"net.peer.name", SpanFacts::Address},
                                   {"server.port", SpanFacts::Port},
                                   {"net.peer.port", SpanFacts::Port},
                                   {"db.system.name", SpanFacts::Store},
                                   {"db.system", SpanFacts::Store},
                                   {"db.type", SpanFacts::Store},
                                   {"messaging.system", SpanFacts::Store},
                                   {"db.query.text", SpanFacts::Statement},
                                   {"db.statement", SpanFacts::Statement},
                                   {"sql.query", SpanFacts::Statement},
                                   {"http.route", SpanFacts::Route},
                                   {"url.path", SpanFacts::Url},
                                   {"url.full", SpanFacts::Url},
                                   {"http.url", SpanFacts::Url},
                                   {"http.target", SpanFacts::Url},
                                   {"http.response.status_code", SpanFacts::Status},
                                   {"http.status_code", SpanFacts::Status}};
constexpr std::int64_t kFirstServerError = 500;

} // namespace

SpanFacts Conventions::factsOf(const data::Span& span) {
    SpanFacts facts;
    for (const auto& attribute : (*dictionary_)[span.attributes]) {
        auto& row = rowOfKey_[raw(attribute.key)];
        if (!row)
            row = std::ranges::find(kKnownKeys, (*dictionary_)[attribute.key], &KnownKey::key) -
                  std::begin(kKnownKeys);
        if (*row == std::size(kKnownKeys))
            continue;
        auto& field = facts.fields[kKnownKeys[*row].field];
        if (!field || *row < *rowOfKey_[raw(field->key)])
            field = &attribute;
    }
    return facts;
}

std::int64_t Conventions::numberOf(const SpanFacts& facts, SpanFacts::Field field) const {
    const auto* attribute = facts.fields[field];
    if (!attribute)
        return 0;
    if (attribute->value.kind == data::ValueKind::Int)
        return attribute->value.number;
    return parseInt<std::int64_t>((*dictionary_)[attribute->value.text]).value_or(0);
}

bool Conventions::hasFailed(const data::Span& span, const SpanFacts& facts) const {
    return span.status == data::StatusCode::Error ||
           numberOf(facts, SpanFacts::Status) >= kFirstServerError;
}

} // namespace spanfire::analysis::diagnosis
