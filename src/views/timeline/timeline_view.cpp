#include "views/timeline/timeline_view.h"

#include "model/base/units.h"
#include "model/query/entities/entity_peers.h"
#include "views/widgets/labels.h"
#include "views/widgets/table_view.h"

#include <QApplication>
#include <QBoxLayout>
#include <QToolButton>

namespace spanfire::views {
namespace {

Result<std::shared_ptr<const SilentCalls>> findSilentCalls(const query::Dataset& data,
                                                           std::stop_token) {
    auto calls = makeSharedFreedOffUiThread<SilentCalls>();
    for (const auto& peer : query::silentPeers(data, query::activities(data))) {
        const auto name = std::make_shared<const std::string>(peer.name);
        for (const auto call : peer.calls)
            calls->emplace(data.spans()[call].id, name);
    }
    return calls;
}

} // namespace

TimelineView::TimelineView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), chooser_(state, this), loader_(state, this),
      silence_(state, this, QueryRunner::Dim::No), canvas_(new TimelineCanvas(state)),
      panel_(new ContentOrReason(canvas_)), title_(new ElidedLabel(Tone::Strong)),
      note_(new ElidedLabel(Tone::Muted)) {
    setFocusProxy(panel_);
    auto* header = layOutView(this, panel_);
    header->addWidget(title_);
    header->addWidget(note_, 1);
    addActions(*header);
    connect(&state, &AppState::selectionChanged, this, &TimelineView::followSelection);
    connect(&state, &AppState::followsChanged, this, &TimelineView::followSelection);
    connect(&state, &AppState::dataChanged, this, [this] {
        if (state_.data()->spans().trace(trace_).empty())
            followSelection();
    });
    connect(&state, &AppState::spanStepped, this, [this](int direction) {
        if (isOnScreen(this) && !qobject_cast<TableView*>(QApplication::focusWidget()))
            canvas_->step(direction);
    });
    silence_.start(findSilentCalls, [this](const auto& calls, const DatasetPtr&) {
        canvas_->setSilentCalls(calls.value_or(nullptr));
    });
    followSelection();
}

void TimelineView::addActions(QBoxLayout& header) {
    const auto add = [&](ActionSpec spec, std::function<void()> handler) {
        spec.menu = "Timeline";
        auto* button = toolButton(state_.actions().add(spec, std::move(handler)));
        button->setIconSize(QSize(1, 1) * fontMetrics().height());
        header.addWidget(button);
    };
    add({.id = ActionId::TimelineExpand, .text = "Expand all", .keys = {"["}, .icon = Icon::Expand},
        [this] { canvas_->setAllCollapsed(false); });
    add({.id = ActionId::TimelineCollapse,
         .text = "Collapse all",
         .keys = {"]"},
         .icon = Icon::Collapse},
        [this] { canvas_->setAllCollapsed(true); });
    add({.id = ActionId::TimelineCopyTrace,
         .group = 1,
         .text = "Copy trace id",
         .icon = Icon::Copy},
        [this] {
            if (trace_)
                state_.copy(qs(toHex(trace_)));
        });
}

void TimelineView::followSelection() {
    const auto& selection = state_.selection();
    const auto& spans = state_.data()->spans();
    auto trace = selection.trace.value_or(state_.currentSpan().trace);
    if (const auto span = spans.find(state_.currentSpan().id); !trace && span != query::kNoSpan)
        trace = spans[span].trace;
    if (!trace)
        return chooseExample();
    chooser_.cancel();
    role_.clear();
    load(trace);
}

void TimelineView::chooseExample() {
    const bool follows = state_.follows();
    chooser_.start(
        [follows, selection = state_.selection(),
         shown = follows ? TraceId{} : trace_](const query::Dataset& data, std::stop_token stop) {
            return query::chooseTrace(data, selection, shown,
                                      follows ? query::Example::Newest : query::Example::Slowest,
                                      stop);
        },
        [this, follows](const Result<query::TraceChoice>& choice, const DatasetPtr& data) {
            if (!choice || !choice->trace) {
                loader_.cancel();
                trace_ = {};
                return showNothing(!choice ? qs(choice.error().message)
                                   : data->spans().size() == 0
                                       ? "No spans yet. Open traces, or press Listen."
                                       : "No span matches the selection.");
            }
            role_ = follows        ? "The newest trace"
                    : choice->kept ? "One of the traces"
                                   : "The slowest trace";
            if (!follows) // New data must not swap the trace that is being read.
                chooser_.cancel();
            load(choice->trace);
        });
}

void TimelineView::load(TraceId trace) {
    auto measure = query::measureOf(state_.selection());
    if (trace == trace_ && measure == measure_)
        return showHeader();
    trace_ = trace;
    measure_ = measure;
    loader_.start(
        [trace, measure](const query::Dataset& data, std::stop_token stop) {
            return query::waterfallOf(data, trace, measure, stop);
        },
        [this](Result<query::Waterfall> waterfall, const DatasetPtr& data) {
            showWaterfall(std::move(waterfall), data);
        });
}

void TimelineView::showWaterfall(Result<query::Waterfall> waterfall, const DatasetPtr& data) {
    if (!waterfall)
        return showNothing(qs(waterfall.error().message));
    if (waterfall->rows.empty())
        return showNothing("No span of trace " + traceIdText(trace_) + " is here.");
    canvas_->setWaterfall(
        data, makeSharedFreedOffUiThread<const query::Waterfall>(std::move(*waterfall)));
    panel_->showContent();
    showHeader();
}

void TimelineView::showNothing(const QString& reason) {
    canvas_->setWaterfall(nullptr, nullptr);
    std::vector<Choice> choices;
    if (state_.selection() != query::Selection{})
        choices.push_back(
            {"Clear the selection", [this] { state_.actions().trigger(ActionId::GoClear); }});
    panel_->showReason(reason, choices);
    showHeader();
}

void TimelineView::showHeader() {
    const auto* shown = canvas_->waterfall();
    if (!shown) {
        title_->setText("No trace");
        return note_->clear();
    }
    title_->setText(role_.isEmpty() ? "Trace " + shortTraceId(shown->trace) : role_);
    QStringList facts{qs(formatDuration(static_cast<double>(shown->time.lengthNs()))),
                      qs(countOf(shown->spans, "span"))};
    if (shown->errors > 0)
        facts.append(qs(countOf(shown->errors, "error")));
    if (isDate(shown->time.firstNs))
        facts.append(clockText(shown->time.firstNs, true));
    if (!role_.isEmpty())
        facts.append("click a span for its flame graph");
    note_->setText(facts.join(" · "));
}

} // namespace spanfire::views
