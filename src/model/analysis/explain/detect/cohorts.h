#pragma once

#include "model/analysis/explain/detect/shifts.h"
#include "model/base/memo.h"

#include <optional>

namespace spanfire::analysis::diagnosis {

/// A value that more of the requests have than this sets none apart.
inline constexpr double kMostCohortShare = 0.7;

/// One value of one attribute.
struct RequestTrait {
    data::StringId key{};
    data::ValueKind kind{};
    data::StringId text{};
    std::int64_t number = 0;
    bool isOfProcess = false;

    bool operator==(const RequestTrait&) const = default;
    template <class Hash>
    friend Hash AbslHashValue(Hash hash, const RequestTrait& trait) { // NOLINT: Abseil's name.
        return Hash::combine(std::move(hash), trait.key, trait.text, trait.number);
    }
};

/// Reads whose a request was, and where it ran: the attributes of its process, of its spans, and of
/// the spans above it.
class RequestTraits {
public:
    explicit RequestTraits(const Measurements& measured) : measured_(&measured) {}

    /// Some may repeat. They last until the next call.
    const std::vector<RequestTrait>& of(query::SpanIndex request);
    query::Matcher matcherOf(const RequestTrait& trait) const;

private:
    void add(data::AttributesId attributes, bool isOfProcess = false);

    const Measurements* measured_;
    Memo<std::optional<bool>> skipped_; ///< By key.
    std::vector<RequestTrait> traits_;
};

/// Of matchers that select the same requests, the one that sorts first is the most telling.
std::pair<std::ptrdiff_t, std::string> orderOf(const query::Matcher& matcher);

/// Adds the slowdowns that only a cohort's own requests show, and gives known ones their cohort.
Result<void> addCohortShifts(const Measurements& measured, std::vector<Shift>& shifts);

/// `shifts` are those of one site, the root first.
std::optional<Cohort> cohortOf(const Measurements& measured, std::span<const Shift* const> shifts);

/// Keys such as `db.namespace` and `error.type` say what a request did, and not whose it was.
bool describesTheWork(std::string_view key);

/// The value above which a point after the step counts as affected by it.
double affectedFrom(const Step& step);

} // namespace spanfire::analysis::diagnosis
