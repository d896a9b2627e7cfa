#pragma once

#include "model/base/memo.h"
#include "model/query/dataset.h"
#include "model/query/selection/value_check.h"

#include <algorithm>
#include <span>
#include <vector>

namespace spanfire::query {

/// Where a matcher's key is looked up, in this order; then on the span's ancestors.
struct Subject {
    std::span<const store::SourceId> sources;
    data::AttributesId attributes{};
    data::ScopeId scope{};
    data::ResourceId resource{};
    SpanIndex span = kNoSpan;
    bool isTheSpan = false; ///< If set, `span.*` tests only this span, not its ancestors.
};

Subject subjectOf(const Dataset& data, SpanIndex span);

/// The key whose value is `callerOf`.
inline constexpr std::string_view kCallerKey = "request.caller";
/// The service that made the request which this span serves; empty if none did.
std::string_view callerOf(const Dataset& data, SpanIndex span);

/// One matcher against one dataset. It remembers its answers, so it belongs to one thread.
class Condition {
public:
    enum class Verdict : std::uint8_t { NotAsked, Missing, Passes, Fails };

    static Result<Condition> compile(const Dataset& data, const Matcher& matcher);

    Verdict lookUp(const Subject& subject);
    /// `Missing` for a key that is not an attribute.
    Verdict lookUp(data::AttributesId attributes);
    bool holds(Verdict verdict) const { return (verdict == Verdict::Passes) != test_.isNegated(); }
    bool isOnSource() const { return key_ == Key::Source; }
    bool isOnAttribute() const { return key_ == Key::Attribute; }

private:
    enum class Key {
        Attribute,
        Source,
        ScopeName,
        ScopeVersion,
        Caller,
        SpanName,
        SpanDuration,
        SpanKind,
        SpanStatus
    };

    Condition(const Dataset& data, const Matcher& matcher, ValueCheck test);
    void judgeSources(const Matcher& matcher);
    Verdict onScopeAndResource(data::ScopeId scope, data::ResourceId resource);
    Verdict onCaller(SpanIndex span);
    Verdict onSpan(SpanIndex span);
    Verdict onSpanOrAncestor(SpanIndex span);

    const Dataset* data_;
    Key key_ = Key::Attribute;
    std::string name_;
    ValueCheck test_;
    std::vector<bool> passingSources_;
    Memo<Verdict> byAttributes_;
    Memo<Verdict> bySpan_;
    std::vector<SpanIndex> path_;
};

/// All of a selection's matchers.
class Filter {
public:
    static Result<Filter> compile(const Dataset& data, const std::vector<Matcher>& matchers);

    bool isEmpty() const { return conditions_.empty(); }
    bool readsResource() const {
        return std::ranges::any_of(conditions_, &Condition::isOnAttribute);
    }
    /// For a subject without a span: whether the verdict would be the same with any.
    bool isDecidedWithoutSpan(const Subject& subject);

    bool accepts(const Subject& subject);
    /// By the matchers on `source` alone.
    bool acceptsSources(std::span<const store::SourceId> sources);

    /// Call it before testing a run's rows. A row's own labels take precedence over `shared`.
    void enterRun(const Subject& shared);
    bool acceptsRow(data::AttributesId labels) {
        if (conditions_.empty() || labels == data::AttributesId{})
            return runHolds_;
        return acceptsLabels(labels);
    }

private:
    bool acceptsLabels(data::AttributesId labels);
    Condition::Verdict onRun(std::size_t condition);

    std::vector<Condition> conditions_;
    Subject run_;
    std::vector<Condition::Verdict> runVerdicts_;
    bool runHolds_ = true;
};

} // namespace spanfire::query
