#pragma once

#include "model/answers/answer.h"
#include "model/query/samples/samples.h"

namespace spanfire::answers {

/// What every answer about samples starts with.
struct SampleSummary {
    const query::SampleType* type = nullptr; ///< Null if there are no profiles.
    query::Cost total;
    std::int64_t diffBase = 0; ///< In a saved diff, the total that shares are of.
    query::Kind kind = query::Kind::Delta;
    std::string combination;
    bool isEmpty = true;
    std::string note; ///< Why it is empty or approximate, and what it leaves out.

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
