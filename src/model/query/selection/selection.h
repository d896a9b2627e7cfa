#pragma once

#include "model/base/ids.h"
#include "model/base/result.h"
#include "model/base/time.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::query {

/// How the profiles of one type combine over time.
enum class Kind {
    Delta,      ///< Each covers its own window: add them.
    Cumulative, ///< Each counts from the process's start: last minus first.
    Snapshot,   ///< Each is a state: take the latest.
};

/// "delta", "cumulative", "snapshot".
std::string_view nameOf(Kind kind);
Result<Kind> parseKind(std::string_view text);

/// A condition on an attribute, or on one of: `source`, `scope.name`, `scope.version`,
/// `span.name`, `span.duration`, `span.kind`, `span.status`.
struct Matcher {
    enum class Op {
        Equal,
        NotEqual,
        Matches,
        NotMatches,
        Greater,
        Less,
        GreaterOrEqual,
        LessOrEqual
    };

    std::string key;
    Op op = Op::Equal;
    std::string value;

    bool operator==(const Matcher&) const = default;
};

/// `KEY=VALUE`, `!=`, `=~`, `!~`, `>`, `>=`, `<` or `<=`. Its expression or number is checked too.
Result<Matcher> parseMatcher(std::string_view text);
std::string toText(const Matcher& matcher);
/// What holds where the matcher does not. A missing key satisfies neither `>` nor `<=`.
Matcher opposite(Matcher matcher);

/// What the user is looking at: queries take it, views share it, and flags spell it.
/// Each member has a row in the table of `selection_flags.cpp`.
struct Selection {
    std::string type;         ///< "NAME" or "NAME:UNIT"; empty for the default.
    std::optional<Kind> kind; ///< Corrects the inferred kind.

    /// These pick spans; those that are set must all hold. The samples kept are those of the
    /// picked spans and their descendants.
    std::optional<SpanId> span;
    std::optional<TraceId> trace;
    std::string operation;
    /// A band of durations, both ends included. Unless `span` or `operation` is set, it picks
    /// among the outermost requests that satisfy `where`. With a band, the time range applies to
    /// the start of those spans instead of to samples.
    std::optional<std::int64_t> minDurationNs;
    std::optional<std::int64_t> maxDurationNs;
    bool own = false;    ///< Leave out the descendants.
    bool byTime = false; ///< The process's samples during the spans, whatever id they carry.

    std::optional<std::int64_t> fromNs; ///< Included.
    std::optional<std::int64_t> toNs;   ///< Included.
    std::vector<Matcher> where;

    /// Regular expressions, searched for in function and file names as pprof does. A stack must
    /// match every `focus` and no `ignore`; frames that match a `hide` are taken out of it.
    std::vector<std::string> focus;
    std::vector<std::string> ignore;
    std::vector<std::string> hide;
    /// Takes out every frame that is not `OwnCode`, so that its cost goes to its caller. A stack
    /// with no such code keeps its outermost frame.
    bool hideLibraries = false;

    bool hasBand() const { return minDurationNs || maxDurationNs; }
    bool picksSpans() const { return span || trace || !operation.empty() || hasBand(); }
    bool hasTimeRange() const { return fromNs || toNs; }
    /// Unbounded at an end that is not set.
    TimeRange timeRange() const;

    bool operator==(const Selection&) const = default;
};

/// An expression for `focus`, `ignore` or `hide` that matches exactly this function.
std::string exactPattern(std::string_view name);

/// Checks an RE2 expression.
Result<void> checkPattern(std::string_view pattern);

/// Flags that give this selection, a word each, and back.
std::vector<std::string> toArguments(const Selection& selection);
Result<Selection> fromArguments(const std::vector<std::string>& arguments);

/// The shared selection with one side's own parts, which win where both set the same thing.
Selection narrowed(Selection shared, const Selection& side);

} // namespace spanfire::query
