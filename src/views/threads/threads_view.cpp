#include "views/threads/threads_view.h"

#include "model/base/units.h"
#include "views/flame/flame_query.h"
#include "views/flame/function_actions.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>

namespace spanfire::views {

struct ThreadsView::Tracks {
    SampleSummary summary;
    layout::ThreadChart chart;
};

ThreadsView::ThreadsView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this), canvas_(new ThreadCanvas(state)),
      panel_(new ContentOrReason(canvas_)), title_(new ElidedLabel(Tone::Strong)),
      note_(new ElidedLabel(Tone::Muted)) {
    setFocusProxy(panel_);
    auto* header = layOutView(this, panel_);
    header->addWidget(title_);
    header->addWidget(note_, 1);
    header->addWidget(hideLibrariesButton(state));
    state.actions().add({.menu = "Flame graph", .text = "Time order, by thread", .keys = {"1"}},
                        [this] {
                            state_.raise(ViewId::Threads);
                            canvas_->showAFlameChart();
                            canvas_->setFocus();
                        });
    connect(&state, &AppState::selectionChanged, this, &ThreadsView::refresh);
    connect(&state, &AppState::flameShapeChanged, this, &ThreadsView::refresh);
    connect(canvas_, &ThreadCanvas::searched, this, &ThreadsView::showNote);
    refresh();
}

void ThreadsView::refresh() {
    auto selection = state_.selection();
    if (!selection.hasBand()) // With one, the range picks requests.
        selection.fromNs = selection.toNs = std::nullopt;
    const bool folds = state_.flameShape().foldRecursion;
    if (const std::pair question(selection, folds); std::exchange(asked_, question) == question)
        return;
    runner_.start(
        [selection, folds](const query::Dataset& data, std::stop_token stop) -> Result<Tracks> {
            // Not the shared samples, since the other views ask with the time range.
            auto selected = query::selectSamples(
                data, selection, {.keepSamples = true, .foldRecursion = folds}, stop);
            SPANFIRE_TRY(selected);
            const auto samples = std::make_shared<query::SampleSet>(std::move(*selected));
            auto summary = summarizeForView(data, selection, *samples, stop);
            SPANFIRE_TRY(summary);
            auto chart =
                layout::threadChart(data, samples, selection.span || selection.trace, stop);
            SPANFIRE_TRY(chart);
            samples->samples = std::vector<query::Sample>(); // The chart needs only the tree.
            return Tracks{std::move(*summary), std::move(*chart)};
        },
        [this](Result<Tracks> tracks, const DatasetPtr& data) {
            present(std::move(tracks), data);
        });
}

void ThreadsView::present(Result<Tracks> tracks, const DatasetPtr& data) {
    const bool hasSamples = tracks && !tracks->summary.emptyReason;
    title_->setText(hasSamples ? totalText(tracks->summary) : "No samples");
    caveats_.clear();
    note_->setToolTip(hasSamples ? caveatTooltip(tracks->summary) : QString());
    if (hasSamples && !tracks->chart.tracks.empty()) {
        caveats_ = briefCaveats(tracks->summary);
        const auto unit = tracks->summary.unit();
        if (const auto& untimed = tracks->chart.untimed; untimed != query::Cost{})
            caveats_.append(qs(tracks->summary.format(untimed.value)) +
                            " left out: no timestamp on this clock");
        canvas_->setPicture(
            {data, makeSharedFreedOffUiThread<const layout::ThreadChart>(std::move(tracks->chart)),
             std::string(unit)});
        return panel_->showContent();
    }
    canvas_->setPicture({});
    if (!tracks)
        showQueryError(*panel_, state_, tracks.error());
    else if (!hasSamples)
        showEmptyReason(*panel_, state_, *tracks->summary.emptyReason);
    else if (tracks->chart.untimed == query::Cost{})
        panel_->showReason("The program was idle in all of these samples.");
    else
        panel_->showReason(
            "These samples have no timestamps, so they cannot be put in order of time. "
            "JFR, perf and .cpuprofile files have them.",
            {{"Show the cost by thread or label", [this] { state_.raise(ViewId::Breakdown); }},
             {"Show the flame graph", [this] { state_.raise(ViewId::Flame); }}});
}

void ThreadsView::showNote() {
    auto notes = caveats_;
    if (const auto& chart = canvas_->picture().chart) {
        if (chart->tracks.size() > 1)
            notes.append(qs(countOf(std::ssize(chart->tracks), "track")) + ", busiest first");
        const auto found = canvas_->searchSummary();
        notes.append(found.isEmpty() ? "drag to select a time" : found);
    }
    note_->setText(notes.join(" · "));
    setTone(note_, caveats_.isEmpty() ? Tone::Muted : Tone::Warning);
}

} // namespace spanfire::views
