#pragma once

#include "model/answers/answer.h"
#include "model/query/samples/caveats.h"
#include "model/query/samples/samples.h"
#include "model/query/selection/empty_reason.h"

namespace spanfire::answers {

/// What every answer about samples starts with.
struct SampleSummary {
    const query::SampleType* type = nullptr; ///< Null if there are no profiles.
    query::Cost total;
    std::int64_t diffBase = 0; ///< In a saved diff, the base's total, which percentages refer to.
    query::Kind kind = query::Kind::Delta;
    std::string combination;
    bool isEmpty = true;
    bool approximate = false;
    std::vector<query::Caveat> caveats;
    std::optional<query::EmptyReason> emptyReason; ///< Set if `isEmpty`.
    std::string note; ///< Why it is empty or approximate, and what it leaves out.

    /// The denominator of percentages.
    std::int64_t whole() const { return diffBase != 0 ? diffBase : total.value; }
    std::string_view unit() const { return type ? std::string_view(type->unit) : ""; }
    /// "12.3 ms"
    std::string format(std::int64_t value) const;
    /// "4.5%"
    std::string share(std::int64_t value) const;
    void addNote(std::string_view sentence);
};

Result<SampleSummary> summarize(const query::Dataset& data, const query::Selection& selection,
                                const query::SampleSet& samples, std::stop_token stop);
void writeJson(JsonWriter& json, const SampleSummary& summary);
Paragraph paragraphOf(const SampleSummary& summary);

} // namespace spanfire::answers
