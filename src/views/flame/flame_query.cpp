#include "views/flame/flame_query.h"

#include "model/analysis/span_profile.h"
#include "model/base/units.h"
#include "model/layout/shaped_flame.h"
#include "views/findings/finding_page.h"
#include "views/widgets/labels.h"

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr std::int64_t kFewSamples = 100;

using SharedLayout = std::shared_ptr<const layout::FlameLayout>;

SharedLayout shareLayout(layout::FlameLayout laidOut) {
    return makeSharedFreedOffUiThread<const layout::FlameLayout>(std::move(laidOut));
}

Result<void> makeSandwich(const query::Dataset& data, const query::CallTree& tree,
                          FlameAnswer& answer, std::stop_token stop) {
    if (answer.function.empty())
        if (const auto rows = query::functionRows(tree, data.frames()); !rows.empty())
            answer.function = data.frames().label(rows[0].frame);
    const auto frame = data.frames().find(answer.function);
    if (!frame || std::ranges::find(tree.frame, *frame) == tree.frame.end())
        return fail(Errc::NotFound, "None of these samples is in {}.", answer.function);
    const auto layOut = [&](query::CallTree half) {
        return layout::flameLayout(std::move(half), data.frames(), stop).map(shareLayout);
    };
    const auto callers = layOut(query::callersOf(tree, *frame));
    const auto callees = layOut(query::calleesOf(tree, *frame));
    SPANFIRE_TRY(callers);
    SPANFIRE_TRY(callees);
    answer.callers = *callers;
    answer.graph = *callees;
    return {};
}

Result<void> makeGraphs(const query::Dataset& data, const FlameRequest& request,
                        const std::shared_ptr<const query::SampleSet>& samples, FlameAnswer& answer,
                        std::stop_token stop) {
    if (request.mode == FlameMode::Sandwich)
        return makeSandwich(data, samples->tree, answer, stop);
    return layout::shapedFlame(data, samples, request.shape, stop)
        .map([&](layout::FlameLayout graph) { answer.graph = shareLayout(std::move(graph)); });
}

Result<FlameAnswer> answerFromSamples(const query::Dataset& data, const FlameRequest& request,
                                      const std::stop_token& stop) {
    const auto samples = data.sharedSamples().select(
        request.selection, request.shape.needsSamples(), request.shape.foldRecursion, stop);
    SPANFIRE_TRY(samples);
    auto summary = summarizeForView(data, request.selection, **samples, stop);
    SPANFIRE_TRY(summary);
    FlameAnswer answer{.summary = std::move(*summary), .function = request.function};
    if (answer.summary.emptyReason)
        return answer;
    if (const auto made = makeGraphs(data, request, *samples, answer, stop); !made) {
        if (made.error().code == Errc::Cancelled)
            return cancelled();
        answer.obstacle = made.error().message;
    }
    if (answer.graph && !answer.graph->hasNegatives) // Else its colours are signs.
        answer.packages = layout::flamePackages(*answer.graph, data);
    answer.offersPool = request.selection.span && answer.summary.total.samples < kFewSamples;
    return answer;
}

Result<FlameAnswer> answerFromSpans(const query::Dataset& data, FlameRequest request,
                                    const std::stop_token& stop) {
    const auto spans = analysis::spanProfile(data, request.selection, stop);
    SPANFIRE_TRY(spans);
    request.selection = spans->selection;
    request.shape.firstRowKey.clear(); // Merged spans have no attributes.
    auto answer = answerFromSamples(*spans->data, request, stop);
    SPANFIRE_TRY(answer);
    answer->spanProfile = spans->data;
    if (answer->summary.emptyReason) // Its words and its offers are about samples.
        answer->summary.emptyReason = {.cause = query::EmptyReason::Cause::Filtered,
                                       .text = "No span that takes time matches the selection.",
                                       .offers = {{.label = "Clear the selection"}}};
    return answer;
}

} // namespace

void showSetupHelp(AppState& state) {
    state.inspect(DetailsPage{.title = "Getting samples for spans",
                              .sections = {{"Record the program", adviceRows(analysis::howToRecord(
                                                                      adviceEndpoint(state)))}}});
    state.raise(ViewId::Details);
}

QString totalText(const SampleSummary& summary) {
    const auto& total = summary.total;
    const auto& type = *summary.type;
    if (analysis::isSpanProfile(type))
        return qs("Spans by path: " + summary.format(total.value) + " of self time");
    const auto samples = countOf(total.samples, "sample");
    if (type.name.starts_with("sample") && total.value == total.samples)
        return qs(samples);
    return qs(fmt::format("{} {}, {}", formatValue(static_cast<double>(total.value), type.unit),
                          type.name, samples));
}

QStringList briefCaveats(const SampleSummary& summary) {
    QStringList texts;
    for (const auto& caveat : summary.caveats)
        texts.append(qs(caveat.brief));
    return texts;
}

QString caveatTooltip(const SampleSummary& summary) {
    QStringList texts;
    for (const auto& caveat : summary.caveats)
        texts.append(qs(caveat.text) + ".");
    return texts.isEmpty() ? QString() : plainTooltip(texts.join('\n'));
}

Result<SampleSummary> summarizeForView(const query::Dataset& data,
                                       const query::Selection& selection,
                                       const query::SampleSet& samples, std::stop_token stop) {
    auto answered = answers::summarize(data, selection, samples, stop);
    SPANFIRE_TRY(answered);
    auto summary = *std::move(answered);
    if (samples.diffBase != 0) {
        const auto base = formatValue(static_cast<double>(samples.diffBase), samples.unit());
        summary.caveats.push_back(
            {"shares are of the base, " + base,
             "This is a saved diff. As in pprof, shares are of its base's total, " + base});
    }
    if (std::ranges::all_of(samples.tree.self, [](const auto& cost) { return cost.value == 0; })) {
        auto reason =
            summary.emptyReason ? *summary.emptyReason : query::whyEmpty(data, selection, stop);
        SPANFIRE_TRY(reason);
        for (const auto& caveat : summary.caveats)
            if (caveat.text != query::kApproximateNote)
                reason->text += " " + caveat.text + ".";
        summary.emptyReason = std::move(*reason);
    }
    return summary;
}

void showEmptyReason(ContentOrReason& panel, AppState& state, const query::EmptyReason& reason) {
    std::vector<Choice> choices;
    choices.reserve(reason.offers.size());
    for (const auto& offer : reason.offers)
        choices.push_back({qs(offer.label), [&state, offer] {
                               if (offer.action == query::Offer::Action::SetupHelp)
                                   showSetupHelp(state);
                               else
                                   state.select(offer.selection);
                           }});
    panel.showReason(qs(reason.text), choices);
}

void showQueryError(ContentOrReason& panel, AppState& state, const Error& error) {
    panel.showReason(qs(error.message), {{"Clear the selection", [&state] { state.select({}); }}});
}

FlamePicture FlameAnswer::picture(const DatasetPtr& data) const {
    return {.data = spanProfile ? spanProfile : data,
            .layout = graph,
            .unit = std::string(summary.unit()),
            .whole = summary.whole(),
            .ofDiffBase = summary.diffBase != 0,
            .ofSpans = spanProfile != nullptr};
}

Result<FlameAnswer> answerFlame(const query::Dataset& data, const FlameRequest& request,
                                std::stop_token stop) {
    return analysis::needsSpanProfile(data) ? answerFromSpans(data, request, stop)
                                            : answerFromSamples(data, request, stop);
}

} // namespace spanfire::views
