#include "model/analysis/explain/explain_context.h"
#include "model/base/units.h"
#include "model/data/attributes.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace spanfire::analysis {
namespace {

using query::SpanIndex;

constexpr std::size_t kExampleTraces = 3;

/// The spans of one name in one service, in order of start.
struct Series {
    const ServiceScope* scope = nullptr;
    std::string operation;
    std::vector<SpanIndex> spans;
};

struct ErrorChange {
    Finding finding;
    std::vector<SpanIndex> failed; ///< On the worse side.
};

bool hasFailed(const data::Span& span) {
    return span.status == data::StatusCode::Error;
}

/// The operations with at least one failure. No other can have changed, or counts as a test.
std::vector<Series> failingSeries(const ExplainContext& context) {
    const auto& tree = context.data.spans();
    std::vector<Series> all;
    for (const auto& scope : context.services) {
        std::map<data::StringId, std::vector<SpanIndex>> byName;
        for (const auto span : scope.spans)
            if (hasFailed(tree[span]))
                byName.try_emplace(tree[span].name);
        for (const auto span : scope.spans)
            if (const auto found = byName.find(tree[span].name); found != byName.end())
                found->second.push_back(span);
        for (auto& [name, spans] : byName) {
            std::ranges::stable_sort(spans, {}, [&](SpanIndex span) { return tree[span].startNs; });
            all.push_back({&scope, std::string(context.data.dictionary()[name]), std::move(spans)});
        }
    }
    return all;
}

std::string commonestMessage(const query::Dataset& data, const std::vector<SpanIndex>& failed) {
    std::map<std::string_view, std::size_t> counts;
    for (const auto span : failed)
        if (const auto text = data.dictionary()[data.spans()[span].statusMessage];
            !text.empty() && 2 * ++counts[text] > failed.size())
            return text.size() > 120 ? std::string(text.substr(0, 120)) + "…" : std::string(text);
    return {};
}

/// `evidence` selects the side with more errors; `when` finishes "its error rate rose ...".
std::optional<ErrorChange> compareRates(const query::Dataset& data, const Series& series,
                                        const PerSide<std::vector<SpanIndex>>& sides,
                                        double logLevel, const PerSide<query::Selection>& evidence,
                                        const std::string& when) {
    const auto& tree = data.spans();
    PerSide<std::vector<SpanIndex>> failed;
    PerSide<Proportion> rate;
    for (const auto side : kBothSides) {
        std::ranges::copy_if(sides[side], std::back_inserter(failed[side]),
                             [&](SpanIndex span) { return hasFailed(tree[span]); });
        rate[side] = {std::ssize(failed[side]), std::ssize(sides[side])};
    }
    const auto worse = rate[kNext].share() > rate[kBase].share() ? kNext : kBase;
    const double high = rate[worse].share();
    const double low = rate[1 - worse].share();
    if (logFisher(rate[kBase], rate[kNext]) > logLevel || high < 1.25 * low || high - low < 0.002)
        return std::nullopt;

    const auto describe = [&](std::size_t side) {
        return fmt::format("{} ({} of {})", formatShare(rate[side].share(), 1),
                           formatCount(rate[side].hits), formatCount(rate[side].of));
    };
    Finding finding{
        .kind = Finding::Kind::Errors,
        .rank = worse == kNext ? Finding::Rank::Change : Finding::Rank::Improvement,
        .title =
            fmt::format("{} fails {} {}", series.operation, worse == kNext ? "more" : "less", when),
        .text = fmt::format("The error rate of {} in {} {} from {} to {} {}.", series.operation,
                            nameInText(*series.scope), worse == kNext ? "rose" : "fell",
                            describe(kBase), describe(kNext), when),
        .service = series.scope->service.name,
        .operation = series.operation,
        .selection = narrowed(evidence[worse], {.operation = series.operation,
                                                .where = {{"span.status", {}, "error"}}})};
    if (const auto message = commonestMessage(data, failed[worse]); !message.empty())
        finding.text += fmt::format(" Most say \"{}\".", message);
    for (const auto span : failed[worse]) {
        // A failure wastes the whole request.
        const auto request = tree.requestOf(span) == query::kNoSpan ? span : tree.requestOf(span);
        finding.costNs += static_cast<double>(tree[request].durationNs()) * (1 - low / high);
        if (finding.traces.size() < kExampleTraces &&
            std::ranges::count(finding.traces, tree[span].trace) == 0)
            finding.traces.push_back(tree[span].trace);
    }
    return ErrorChange{std::move(finding), std::move(failed[worse])};
}

std::optional<ErrorChange> changeAtDeploy(const query::Dataset& data, const Series& series,
                                          const query::Deploy& deploy, double alpha) {
    const auto& dictionary = data.dictionary();
    PerSide<std::vector<SpanIndex>> sides;
    for (const auto span : series.spans) {
        const auto version = data::attributeText(
            dictionary, dictionary[data.spans()[span].resource].attributes, query::kVersionKey);
        if (version == deploy.from || version == deploy.to)
            sides[version == deploy.to ? kNext : kBase].push_back(span);
    }
    const auto versions = narrowed(series.scope->selection, versionSides(deploy));
    return compareRates(data, series, sides, std::log(alpha), {versions.base, versions.next},
                        "since " + deploy.to);
}

std::optional<ErrorChange> changeInTime(const query::Dataset& data, const Series& series,
                                        double alpha) {
    const auto& tree = data.spans();
    std::vector<double> failures;
    failures.reserve(series.spans.size());
    for (const auto span : series.spans)
        failures.push_back(hasFailed(tree[span]) ? 1 : 0);
    const auto episode = highestStretch(failures);
    if (!episode)
        return std::nullopt;
    // The episode ends at its last failure. It counts as ongoing if the run of successes after that
    // is short enough to be chance.
    const auto first = series.spans.begin() + static_cast<std::ptrdiff_t>(episode->first);
    const bool ended = static_cast<double>(failures.size() - episode->end) * episode->threshold > 5;
    const auto last = ended ? first + static_cast<std::ptrdiff_t>(episode->end - episode->first)
                            : series.spans.end();
    PerSide<std::vector<SpanIndex>> sides{{{series.spans.begin(), first}, {first, last}}};
    sides[kBase].insert(sides[kBase].end(), last, series.spans.end());
    auto during = series.scope->selection;
    during.fromNs = tree[*first].startNs;
    if (ended)
        during.toNs = tree[last[-1]].startNs;
    return compareRates(
        data, series, sides, logLevelForStretch(alpha, failures.size()),
        {series.scope->selection, during},
        ended ? fmt::format("between {} and {}", clockTime(*during.fromNs), clockTime(*during.toNs))
              : "since " + clockTime(*during.fromNs));
}

/// A failure propagates to its callers; it is reported once, in the operation where it begins.
std::vector<Finding> innermost(const query::SpanTree& tree, std::vector<ErrorChange> changes) {
    std::vector<bool> aboveAFailure(tree.size());
    for (const auto& change : changes)
        for (const auto span : change.failed)
            for (auto up = tree.parent(span); up != query::kNoSpan && !aboveAFailure[raw(up)];
                 up = tree.parent(up))
                aboveAFailure[raw(up)] = true;
    std::vector<Finding> findings;
    for (auto& [finding, failed] : changes) {
        const auto passedOn =
            std::ranges::count_if(failed, [&](SpanIndex span) { return aboveAFailure[raw(span)]; });
        if (4 * passedOn < 3 * std::ssize(failed))
            findings.push_back(std::move(finding));
    }
    // In an operation that calls itself, even the innermost failures may look propagated.
    if (findings.empty() && !changes.empty())
        findings.push_back(std::move(changes[0].finding));
    return findings;
}

} // namespace

Result<std::vector<Finding>> findErrors(const ExplainContext& context) {
    const auto all = failingSeries(context);
    const double alpha = kFamilyAlpha / static_cast<double>(2 * all.size() + 1);
    std::vector<ErrorChange> changes;
    for (const auto& series : all) {
        if (context.stop.stop_requested())
            return cancelled();
        const auto& deploys = series.scope->service.deploys;
        auto change = deploys.empty() ? std::nullopt
                                      : changeAtDeploy(context.data, series, deploys.back(), alpha);
        if (!change)
            change = changeInTime(context.data, series, alpha);
        if (change)
            changes.push_back(std::move(*change));
    }
    return innermost(context.data.spans(), std::move(changes));
}

} // namespace spanfire::analysis
