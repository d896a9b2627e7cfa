#include "views/timeline/timeline_view.h"

#include "model/base/units.h"
#include "model/query/entities/entity_peers.h"
#include "views/timeline/aligned_canvas.h"
#include "views/widgets/labels.h"
#include "views/widgets/legend.h"
#include "views/widgets/table_view.h"

#include <QApplication>
#include <QBoxLayout>
#include <QStackedWidget>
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

/// The comparison, if it is of two traces and the user has not gone on to a third.
std::optional<analysis::Sides> sidesToAlign(const AppState& state) {
    const auto& sides = state.comparison();
    if (!sides || !layout::isOneTrace(sides->base) || !layout::isOneTrace(sides->next))
        return std::nullopt;
    const auto& selection = state.selection();
    const auto isSelected = [&](const query::Selection& side) {
        return selection.span ? selection.span == side.span : selection.trace == side.trace;
    };
    const bool stays =
        !layout::isOneTrace(selection) || isSelected(sides->base) || isSelected(sides->next);
    return stays ? sides : std::nullopt;
}

QWidget* stacked(QWidget* upper, QWidget* lower) {
    auto* both = new QWidget;
    auto* column = new QVBoxLayout(both);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(upper, 1);
    column->addWidget(lower);
    both->setFocusProxy(upper);
    return both;
}

} // namespace

TimelineView::TimelineView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), chooser_(state, this), loader_(state, this),
      silence_(state, this, QueryRunner::Dim::No), searcher_(state, this, QueryRunner::Dim::No),
      aligner_(state, this), typical_(state, nullptr), canvas_(new TimelineCanvas(state)),
      aligned_(new AlignedCanvas(state)), legend_(new Legend(Legend::Shade::Mark)),
      pages_(new QStackedWidget), panel_(new ContentOrReason(pages_)),
      title_(new ElidedLabel(Tone::Strong)), note_(new ElidedLabel(Tone::Muted)) {
    pages_->addWidget(stacked(canvas_, legend_));
    pages_->addWidget(aligned_);
    setFocusProxy(panel_);
    auto* header = layOutView(this, panel_);
    header->addWidget(title_);
    header->addWidget(note_, 1);
    addActions(*header);
    connect(&state, &AppState::selectionChanged, this, &TimelineView::followSelection);
    connect(&state, &AppState::comparisonChanged, this, &TimelineView::followSelection);
    connect(&state, &AppState::searchChanged, this, &TimelineView::search);
    connect(&state, &AppState::searchStepped, this, [this](int direction) {
        if (isOnScreen(this) && !alignedSides_)
            canvas_->stepToMatch(direction);
    });
    connect(&state, &AppState::followsChanged, this, &TimelineView::followSelection);
    connect(&state, &AppState::dataChanged, this, [this] {
        if (state_.data()->spans().trace(trace_).empty())
            followSelection();
    });
    connect(&state, &AppState::spanStepped, this, [this](int direction) {
        if (isOnScreen(this) && !alignedSides_ &&
            !qobject_cast<TableView*>(QApplication::focusWidget()))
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
        header.addWidget(traceButtons_.emplace_back(button));
    };
    auto* compare = state_.actions().add({.menu = "Timeline",
                                          .group = 2,
                                          .text = "Compare the span with a typical one",
                                          .keys = {"Shift+C"}},
                                         [this] { compareWithTypical(); });
    canvas_->addToContextMenu(compare);
    header.addWidget(traceButtons_.emplace_back(toolButton(compare, "Compare with typical")));
    traceButtons_.back()->setMinimumWidth(1);
    auto* end = new QAction("End the comparison, and show one trace", this);
    connect(end, &QAction::triggered, this, [this] { aligned_->openSelected(); });
    header.addWidget(endButton_ = toolButton(end, "Show one trace"));
    endButton_->hide();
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
    const auto sides = sidesToAlign(state_);
    if (std::exchange(alignedSides_, sides) != sides) {
        trace_ = {};
        for (auto* runner : {&chooser_, &loader_, &aligner_})
            runner->cancel();
        if (sides)
            align(*sides);
    }
    if (sides)
        return;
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

void TimelineView::compareWithTypical() {
    const auto span = alignedSides_ ? std::nullopt : canvas_->leadingSpan();
    if (!span)
        return state_.tell("Select a span in the timeline first.");
    typical_.start([span = *span](const query::Dataset& data,
                                  std::stop_token) { return layout::typicalSpanLike(data, span); },
                   [this, span = *span](const Result<query::SpanRef>& typical, const DatasetPtr&) {
                       typical_.cancel();
                       if (!typical)
                           return state_.tell(qs(typical.error().message));
                       analysis::Sides sides{
                           .base = {.span = typical->id, .trace = typical->trace},
                           .next = {.span = span.id, .trace = span.trace},
                           .baseLabel =
                               "typical trace " + shortTraceId(typical->trace).toStdString(),
                           .nextLabel = "trace " + shortTraceId(span.trace).toStdString()};
                       state_.compare(std::move(sides), query::measureOf(state_.selection()));
                       state_.raise(ViewId::Timeline);
                   });
}

void TimelineView::align(const analysis::Sides& sides) {
    aligner_.start(
        [sides](const query::Dataset& data, std::stop_token stop) {
            return layout::alignTraces(data, sides.base, sides.next, stop);
        },
        [this](Result<layout::TraceAlignment> alignment, const DatasetPtr& data) {
            if (!alignment)
                return showNothing(qs(alignment.error().message));
            aligned_->setAlignment(
                data,
                makeSharedFreedOffUiThread<const layout::TraceAlignment>(std::move(*alignment)),
                aligner_.isRepeat());
            showPage();
        });
}

void TimelineView::search() {
    if (!waterfall_ || state_.search().isEmpty()) {
        searcher_.cancel();
        canvas_->setMatches({});
        return showHeader();
    }
    using Rows = Result<std::vector<TimelineCanvas::Row>>;
    searcher_.start([data = data_, shown = waterfall_, typed = state_.search().toStdString()](
                        const query::Dataset&,
                        std::stop_token) { return Rows(layout::rowsFound(*data, *shown, typed)); },
                    [this](Rows rows, const DatasetPtr&) {
                        canvas_->setMatches(std::move(rows).value_or(Rows::value_type()));
                        showHeader();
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
            return query::waterfallOf(data, trace, measure, stop).map([&](query::Waterfall spans) {
                return layout::foldRuns(data, std::move(spans));
            });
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
    data_ = data;
    waterfall_ = makeSharedFreedOffUiThread<const query::Waterfall>(std::move(*waterfall));
    showCriticalPath();
    showPage();
    canvas_->setWaterfall(data_, waterfall_);
    search();
    showHeader();
}

void TimelineView::showPage() {
    pages_->setCurrentIndex(alignedSides_ ? 1 : 0);
    pages_->setFocusProxy(pages_->currentWidget());
    panel_->showContent();
    showHeader();
}

void TimelineView::showCriticalPath() {
    double wholeNs = 0;
    for (const auto& service : waterfall_->services)
        wholeNs += static_cast<double>(service.criticalNs);
    std::vector<LegendEntry> entries;
    // Every call has a little time between its ends, which must not crowd out the colours' names.
    auto services = waterfall_->services;
    std::ranges::stable_partition(services, [&](const query::ServiceShare& service) {
        return !service.isBetweenServices ||
               static_cast<double>(service.criticalNs) >= 0.02 * wholeNs;
    });
    for (const auto& service : services) {
        const auto timeNs = static_cast<double>(service.criticalNs);
        auto& entry = entries.emplace_back(LegendEntry{
            service.name,
            oneLine(qs(fmt::format("{} {}", service.name.empty() ? "no service name" : service.name,
                                   formatShare(timeNs, wholeNs)))),
            "The trace never waited for it."});
        if (service.longestStep == query::kNoSpan)
            continue;
        entry.isGrey = service.isBetweenServices;
        entry.tooltip = qs(fmt::format(
            "The trace waited {} {}. Click to select the longest wait.", formatDuration(timeNs),
            service.isBetweenServices
                ? "between the two: on the network, in a queue or in the caller's client"
                : "for it"));
        entry.open = [this, span = query::refOf(data_->spans()[service.longestStep])] {
            state_.selectSpan(span);
        };
    }
    // Work that nothing waits for, such as a message's consumer, may be most of the trace.
    const bool isPart = wholeNs < 0.95 * static_cast<double>(waterfall_->time.lengthNs());
    legend_->setEntries(qs(fmt::format("Critical path{} by service:",
                                       isPart ? " (" + formatDuration(wholeNs) + ")" : "")),
                        std::move(entries));
}

void TimelineView::showNothing(const QString& reason) {
    data_ = nullptr;
    waterfall_ = nullptr;
    canvas_->setWaterfall(nullptr, nullptr);
    aligned_->setAlignment(nullptr, nullptr, false);
    search();
    std::vector<Choice> choices;
    if (state_.selection() != query::Selection{})
        choices.push_back(
            {"Clear the selection", [this] { state_.actions().trigger(ActionId::GoClear); }});
    panel_->showReason(reason, choices);
    showHeader();
}

void TimelineView::showHeader() {
    endButton_->setVisible(alignedSides_.has_value());
    for (auto* button : traceButtons_)
        button->setVisible(!alignedSides_);
    if (alignedSides_) {
        title_->setText("Two traces");
        return note_->setText(aligned_->summary());
    }
    const auto* shown = canvas_->waterfall();
    if (!shown) {
        title_->setText("No trace");
        return note_->clear();
    }
    const bool isNamed = role_.isEmpty() || data_->spans().traceCount() == 1;
    title_->setText(isNamed ? "Trace " + shortTraceId(shown->trace) : role_);
    QStringList facts{qs(formatDuration(static_cast<double>(shown->time.lengthNs()))),
                      qs(countOf(shown->spans, "span"))};
    if (shown->errors > 0)
        facts.append(qs(countOf(shown->errors, "error")));
    if (const auto matches = canvas_->matchSummary(); !matches.isEmpty())
        facts.prepend(matches);
    if (isDate(shown->time.firstNs))
        facts.append(clockText(shown->time.firstNs, true));
    if (!role_.isEmpty())
        facts.append("click a span for its flame graph");
    note_->setText(facts.join(" · "));
}

} // namespace spanfire::views
