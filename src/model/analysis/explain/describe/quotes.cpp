#include "model/analysis/explain/describe/quotes.h"

#include "model/analysis/explain/describe/wording.h"
#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/query/logs/logs.h"
#include "model/query/records.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace spanfire::analysis::diagnosis {
namespace {

constexpr std::size_t kLongestLogQuote = 140;
/// A pattern goes with an incident if it is this many times as frequent in it, which more traffic
/// alone rarely gives, and this often.
constexpr double kLogGrowth = 5;
constexpr std::int64_t kLeastLogs = 3;
/// A pattern that was there before needs more lines to tell a rate.
constexpr std::int64_t kLeastKnownLogs = 8;
/// A single new line counts if it came this near the start, as when a flag is switched.
constexpr std::int64_t kOnsetSlackNs = 2 * kSecondNs;

/// A metric has stepped if its median moved by this factor, and by this many times its spread
/// before; a value that merely climbs all the time does not.
constexpr double kMetricGrowth = 1.5;
constexpr double kMetricSpreads = 3;
constexpr std::size_t kLeastMetricPoints = 2;
constexpr std::size_t kMostMetricQuotes = 2;
/// A longer value is an address or an id, and would crowd out those that say what is measured.
constexpr std::size_t kLongestLabel = 24;

/// Without quoted texts, and words that hold a digit.
std::string logPattern(std::string line) {
    static const RE2 kVariable(R"('[^']*'|[\w.-]*\d[\w.-]*)", RE2::Latin1);
    RE2::GlobalReplace(&line, kVariable, "*");
    return line;
}

struct LogGroup {
    std::string example;
    std::uint8_t severity = 0;
    PerSide<std::int64_t> count{};
    std::int64_t firstNs = 0;
};

/// These only repeat what the spans have shown.
bool measuresRequests(std::string_view metric) {
    static const RE2 kOfRequests(
        R"(^(http|rpc)[._]|^db\.client\.operation|^otel\.|^traces?[._]span)");
    return RE2::PartialMatch({metric.data(), metric.size()}, kOfRequests);
}

struct MetricStep {
    double strength = 0;
    std::string words;
};

std::optional<MetricStep> metricStep(const Scope& scope, std::span<const query::MetricSeries> all,
                                     const Split& split) {
    PerSide<std::vector<double>> values;
    for (const auto& series : all)
        for (const auto& point : series.chart.lines[0].points)
            if (const auto side = scope.sideOf(split, point.timeNs, series.resource))
                values[*side].push_back(point.value);
    for (auto& side : values) {
        if (side.size() < kLeastMetricPoints)
            return std::nullopt;
        std::ranges::sort(side);
    }
    const auto at = [&](std::size_t side, std::size_t quarters) {
        return values[side][((values[side].size() - 1) * quarters + 2) / 4];
    };
    const double before = at(kBase, 2);
    const double after = at(kNext, 2);
    const auto [low, high] = std::minmax(before, after);
    const bool apart = at(kNext, 1) > at(kBase, 3) || at(kNext, 3) < at(kBase, 1);
    if (!apart || low < 0 || high < kMetricGrowth * low ||
        high - low < kMetricSpreads * (at(kBase, 3) - at(kBase, 1)))
        return std::nullopt;
    const auto& dictionary = scope.data.dictionary();
    std::string labels;
    for (const auto& attribute : dictionary[all[0].attributes])
        if (const auto value = data::valueText(dictionary, attribute.value);
            value.size() <= kLongestLabel)
            labels += fmt::format("{}{}={}", labels.empty() ? " (" : ", ",
                                  dictionary[attribute.key], value);
    return MetricStep{
        (high - low) / high,
        fmt::format("{}{} {} from {} to {}", dictionary[all[0].name],
                    labels.empty() ? "" : shortened(labels, kLongestLogQuote / 2) + ")",
                    after > before ? "rose" : "fell", formatChartValue(all[0].chart, before),
                    formatChartValue(all[0].chart, after))};
}

} // namespace

Result<Quotes> Quotes::read(const Scope& scope) {
    Quotes quotes;
    quotes.scope_ = &scope;
    quotes.logs_.resize(scope.services.size());
    quotes.metrics_.resize(scope.services.size());
    const query::Selection time{.fromNs = scope.selection.fromNs, .toNs = scope.selection.toNs};
    const auto logs = query::selectLogs(scope.data, time, {}, scope.stop);
    SPANFIRE_TRY(logs);
    for (const auto position : *logs)
        if (const auto service = scope.processOf(logAt(scope.data, position).resource).service;
            service != kNone)
            quotes.logs_[service].push_back(position);
    auto metrics = query::metricSeries(scope.data, time);
    SPANFIRE_TRY(metrics);
    for (auto& series : *metrics)
        if (const auto service = scope.processOf(series.resource).service;
            service != kNone && !measuresRequests(scope.data.dictionary()[series.name]))
            quotes.metrics_[service][{series.name, series.attributes}].push_back(std::move(series));
    return quotes;
}

std::string Quotes::logsOf(Index service, const Split& split) const {
    const auto& dictionary = scope_->data.dictionary();
    std::map<std::string, LogGroup> groups;
    for (const auto position : logs_[service]) {
        const auto& log = logAt(scope_->data, position);
        const auto timeNs = log.bestTimeNs();
        const bool atOnset = !split.deploy && timeNs >= split.sinceNs - kOnsetSlackNs;
        const auto side =
            scope_->sideOf(split, atOnset ? std::max(timeNs, split.sinceNs) : timeNs, log.resource);
        if (!side)
            continue;
        const auto body = query::logBody(dictionary, log);
        auto line = shortened(std::string_view(body).substr(0, body.find('\n')), kLongestLogQuote);
        auto& group = groups[logPattern(line)];
        if (++group.count[*side] == 1 && side == kNext)
            group = {std::move(line), query::severityOf(dictionary, log), group.count, timeNs};
    }
    const auto during = scope_->during(split);
    const auto baseNs = during.firstNs - std::max(split.baseFromNs, scope_->time.firstNs);
    const double longer =
        baseNs > 0 ? static_cast<double>(during.lengthNs()) / static_cast<double>(baseNs) : 1;
    const LogGroup* best = nullptr;
    for (const auto& [pattern, group] : groups) {
        const auto [before, after] = group.count;
        const bool recurs =
            after >= (before == 0 ? kLeastLogs : kLeastKnownLogs) &&
            static_cast<double>(after) >= kLogGrowth * longer * (static_cast<double>(before) + 0.5);
        const bool marksOnset = !split.deploy && before == 0 && after < kLeastLogs &&
                                baseNs > 2 * kOnsetSlackNs &&
                                group.firstNs <= split.sinceNs + kOnsetSlackNs;
        if ((recurs || marksOnset) && (!best || std::pair(group.severity, after) >
                                                    std::pair(best->severity, best->count[kNext])))
            best = &group;
    }
    if (!best)
        return {};
    const auto [before, after] = best->count;
    if (after < kLeastLogs)
        return fmt::format("As it began, {} logged \"{}\".", serviceInText(*scope_, service),
                           best->example);
    return fmt::format("With it, {} logged {} like \"{}\", against {} before.",
                       serviceInText(*scope_, service), countOf(after, "line"), best->example,
                       before == 0 ? "none" : formatCount(before));
}

std::string Quotes::metricsOf(Index service, const Split& split) const {
    std::multimap<double, std::pair<data::StringId, std::string>, std::greater<>> steps;
    for (const auto& [key, series] : metrics_[service])
        if (auto step = metricStep(*scope_, series, split))
            steps.emplace(step->strength, std::pair(key.first, std::move(step->words)));
    std::set<data::StringId> quoted;
    std::vector<std::string> words;
    for (const auto& [strength, step] : steps)
        if (words.size() < kMostMetricQuotes && quoted.insert(step.first).second)
            words.push_back(step.second);
    return words.empty() ? "" : fmt::format("In its metrics, {}.", listInText(words, words.size()));
}

} // namespace spanfire::analysis::diagnosis
