#include "views/time_strip/strip_picture.h"

#include <algorithm>

namespace spanfire::views {
namespace {

using Subject = StripSubject::Kind;

StripSubject availableSubject(const StripSubject& wanted, const StripPicture& picture) {
    const bool hasMetric =
        std::ranges::count(picture.metrics, wanted.metric, &query::MetricInfo::name) > 0;
    if ((wanted.kind == Subject::Metric && hasMetric) ||
        (wanted.kind == Subject::Samples && !picture.sampleType.empty()))
        return wanted;
    if (!picture.sampleType.empty() && !isDate(picture.whole.firstNs))
        return {Subject::Samples};
    if (picture.hasSpans || (picture.sampleType.empty() && picture.metrics.empty()))
        return {Subject::Latency};
    if (!picture.sampleType.empty())
        return {Subject::Samples};
    return {Subject::Metric, picture.metrics.front().name};
}

TimeRange viewOf(const StripQuestion& question, const TimeRange& whole) {
    if (!question.view)
        return whole;
    return question.endsAtNewest ? TimeRange{whole.lastNs - question.view->lengthNs(), whole.lastNs}
                                 : *question.view;
}

/// More lines than a legend can name cannot be told apart.
void keepLargestLines(query::Chart& chart, StripPicture& picture) {
    constexpr std::size_t kMostLines = 9;
    picture.linesLeftOut = chart.lines.size() - std::min(chart.lines.size(), kMostLines);
    chart.lines.resize(chart.lines.size() - picture.linesLeftOut);
}

} // namespace

query::Selection stripContext(query::Selection selection,
                              const std::optional<analysis::Sides>& comparison) {
    if (comparison)
        std::erase_if(selection.where, [&](const query::Matcher& each) {
            return std::ranges::count(comparison->base.where, each) !=
                   std::ranges::count(comparison->next.where, each);
        });
    selection.span.reset();
    selection.trace.reset();
    selection.fromNs = selection.toNs = std::nullopt;
    selection.minDurationNs = selection.maxDurationNs = std::nullopt;
    if (selection.operation.empty())
        selection.own = selection.byTime = false;
    return selection;
}

Result<StripPicture> stripPicture(const query::Dataset& data, const StripQuestion& question,
                                  std::stop_token stop) {
    const auto* type = data.types().find(question.selection.type).value_or(nullptr);
    StripPicture picture{.whole = query::fullTimeRange(data),
                         .deploys = query::deploys(data),
                         .metrics = query::metricCatalog(data),
                         .hasSpans = data.spans().size() > 0,
                         .sampleType = type ? type->type.name : ""};
    picture.subject = availableSubject(question.subject, picture);
    if (picture.whole.empty())
        return picture;
    picture.originNs = picture.whole.firstNs;
    if (picture.whole.lengthNs() == 0) // A lone reading.
        picture.whole = {picture.whole.firstNs - kSecondNs, picture.whole.lastNs + kSecondNs};
    picture.view = viewOf(question, picture.whole);

    const query::TimeBins bins{picture.view, question.columns};
    if (picture.subject.kind == Subject::Latency)
        return query::latencyHeatmap(data, question.selection, bins, question.rows, stop)
            .map([&](auto heatmap) {
                picture.content = std::move(heatmap);
                return std::move(picture);
            });
    return (picture.subject.kind == Subject::Samples
                ? query::samplesOverTime(data, question.selection, bins, stop)
                : query::metricChart(data, question.selection, picture.subject.metric, stop))
        .map([&](auto chart) {
            keepLargestLines(chart, picture);
            picture.content = std::move(chart);
            return std::move(picture);
        });
}

} // namespace spanfire::views
