#include "model/layout/timeline_rows.h"

#include "model/data/attributes.h"
#include "model/query/search/span_search.h"

#include <algorithm>

namespace spanfire::layout {
namespace {

using query::TraceRow;

bool areAlike(const query::Dataset& data, const TraceRow& one, const TraceRow& other) {
    if (one.span == query::kNoSpan || other.span == query::kNoSpan)
        return false;
    const auto& a = data.spans()[one.span];
    const auto& b = data.spans()[other.span];
    return a.name == b.name &&
           (a.resource == b.resource || data::serviceName(data.dictionary(), a.resource) ==
                                            data::serviceName(data.dictionary(), b.resource));
}

/// For each row that starts a run, how many siblings the run has.
std::vector<std::uint32_t> runLengths(const query::Dataset& data,
                                      const std::vector<TraceRow>& rows) {
    std::vector<std::uint32_t> lengths(rows.size());
    for (std::uint32_t parent = 0; parent < rows.size(); ++parent) {
        const auto end = parent + rows[parent].size;
        for (auto child = parent + 1; child < end;) {
            const auto first = child;
            std::uint32_t length = 0;
            for (; child < end && (child == first || areAlike(data, rows[first], rows[child]));
                 child += rows[child].size)
                ++length;
            lengths[first] = length >= kShortestRun ? length : 0;
        }
    }
    return lengths;
}

void sumUpRun(std::vector<TraceRow>& rows, TraceRow& run) {
    for (const auto at : run.members) {
        const auto& member = rows[at];
        run.time.include(member.time);
        run.withDescendants += member.withDescendants;
        run.failedBelow = run.failedBelow || member.failed || member.failedBelow;
        if (member.failed)
            run.failedMembers.push_back(at);
        if (member.criticalWithDescendants.lengthNs() > 0)
            run.critical.push_back(member.criticalWithDescendants);
    }
    std::ranges::sort(run.critical, {}, &TimeRange::firstNs);
}

} // namespace

query::Waterfall foldRuns(const query::Dataset& data, query::Waterfall waterfall) {
    const auto lengths = runLengths(data, waterfall.rows);
    auto spans = std::exchange(waterfall.rows, {});
    auto& rows = waterfall.rows;
    rows.reserve(spans.size() + (lengths.size() - std::ranges::count(lengths, 0U)));
    struct Moved {
        std::uint32_t row = 0;
        std::uint32_t run = 0;     ///< The run that its children are joining,
        std::uint32_t joining = 0; ///< and how many more will.
    };
    std::vector<Moved> moved(spans.size());
    const auto nextRow = [&] { return static_cast<std::uint32_t>(rows.size()); };
    for (std::uint32_t at = 0; at < spans.size(); ++at) {
        auto& row = spans[at];
        auto& above = moved[row.parent];
        if (lengths[at] > 0) {
            above.run = nextRow();
            above.joining = lengths[at];
            rows.push_back({.id = SpanId{~raw(row.id)},
                            .parent = above.row,
                            .depth = rows[above.row].depth + 1});
        }
        moved[at].row = nextRow();
        row.parent = above.joining > 0 ? above.run : above.row;
        row.depth = row.parent == nextRow() ? 0 : rows[row.parent].depth + 1;
        row.size = 1;
        if (above.joining > 0) {
            --above.joining;
            rows[above.run].members.push_back(nextRow());
        }
        rows.push_back(std::move(row));
    }
    for (auto at = rows.size(); at-- > 0;) {
        if (rows[at].isRun())
            sumUpRun(rows, rows[at]);
        if (rows[at].parent != at)
            rows[rows[at].parent].size += rows[at].size;
    }
    return waterfall;
}

bool isCollapsed(const TraceRow& row, const ToggledRows& toggled) {
    return row.size > 1 && toggled.contains(row.id) != row.isRun();
}

void setCollapsed(const TraceRow& row, bool collapsed, ToggledRows& toggled) {
    if (row.size > 1 && collapsed != row.isRun())
        toggled.insert(row.id);
    else
        toggled.erase(row.id);
}

std::vector<std::uint32_t> unfoldedRows(const query::Waterfall& waterfall,
                                        const ToggledRows& toggled) {
    std::vector<std::uint32_t> shown;
    for (std::uint32_t at = 0; at < waterfall.rows.size();) {
        const auto& row = waterfall.rows[at];
        shown.push_back(at);
        at += isCollapsed(row, toggled) ? row.size : 1;
    }
    return shown;
}

std::vector<bool> rowsInScope(const query::Dataset& data, const query::Waterfall& waterfall,
                              const query::Selection& selection) {
    const bool picks = selection.span || !selection.operation.empty();
    std::vector<bool> inScope(waterfall.rows.size(), !picks);
    for (std::size_t at = 0; picks && at < inScope.size(); ++at) {
        const auto& row = waterfall.rows[at];
        const auto span = waterfall.spanOf(row);
        const bool picked =
            selection.span ? row.id == selection.span
                           : span != query::kNoSpan &&
                                 data.dictionary()[data.spans()[span].name] == selection.operation;
        inScope[at] = picked || (!selection.own && inScope[row.parent]);
    }
    return inScope;
}

std::vector<std::uint32_t> rowsFound(const query::Dataset& data, const query::Waterfall& waterfall,
                                     std::string_view typed) {
    query::SpanSearch search(data, query::Search(typed));
    std::vector<std::uint32_t> found;
    for (std::uint32_t at = 0; at < waterfall.rows.size(); ++at)
        if (const auto span = waterfall.rows[at].span;
            span != query::kNoSpan && search.matches(span))
            found.push_back(at);
    return found;
}

} // namespace spanfire::layout
