#include "views/threads/thread_canvas.h"

#include "model/query/search/search.h"
#include "views/flame/function_actions.h"
#include "views/widgets/labels.h"

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

constexpr auto kRememberedPlace = "threads";
constexpr int kLanesWhenClosed = 2;

struct ThreadsPlace {
    std::optional<SpanId> span; ///< The zoom is for this span and trace only.
    std::optional<TraceId> trace;
    std::optional<TimeRange> range; ///< What was selected then.
    std::optional<TimeRange> view;
    int scroll = 0;
    std::optional<std::set<std::uint64_t>> open;
};

int longestNameIn(const layout::ThreadChart& chart) {
    std::size_t longest = 0;
    for (const auto& track : chart.tracks) {
        const bool namesProcess = track.process != chart.tracks[0].process;
        longest =
            std::max(longest, track.name.size() + (track.sharesName ? track.id.size() + 1 : 0) +
                                  (namesProcess ? track.process.size() + 1 : 0));
    }
    return static_cast<int>(longest);
}

} // namespace

ThreadCanvas::ThreadCanvas(AppState& state, QWidget* parent)
    : ZoomArea(state, parent), state_(state), marker_(state, this, QueryRunner::Dim::No) {
    setAccessibleName("Threads");
    addFunctionActions(state, this);
    addCopyAction(state.actions(), this, [this] { return qs(state_.frame().name); });
    state.actions().add({.id = ActionId::TimelineExpand, .scope = this},
                        [this] { setAllOpen(true); });
    state.actions().add({.id = ActionId::TimelineCollapse, .scope = this},
                        [this] { setAllOpen(false); });
    connect(&state, &AppState::selectionChanged, this, &ThreadCanvas::restorePlace);
    connect(&state, &AppState::restored, this, &ThreadCanvas::restorePlace);
    connect(&state, &AppState::searchChanged, this, &ThreadCanvas::startMarking);
    connect(&state, &AppState::frameChanged, this, &ThreadCanvas::startMarking);
}

void ThreadCanvas::setPicture(ThreadPicture picture) {
    picture_ = std::move(picture);
    marks_.reset();
    current_ = picture_.chart ? std::min(current_, chart().tracks.size() - 1) : 0;
    longestName_ = picture_.chart ? longestNameIn(chart()) : 0;
    restorePlace();
    if (std::exchange(wantsFlameChart_, false) && picture_.chart)
        showAFlameChart();
    startMarking();
}

bool ThreadCanvas::isOpen(std::size_t track) const {
    if (!open_)
        return chart().tracks.size() == 1;
    return open_->contains(chart().tracks[track].identity);
}

void ThreadCanvas::setOpen(std::size_t track, bool open) {
    if (!open_)
        open_ = isOpen(0) ? std::set{chart().tracks[0].identity} : std::set<std::uint64_t>();
    if (const auto identity = chart().tracks[track].identity; open)
        open_->insert(identity);
    else
        open_->erase(identity);
    arrangeRows();
    setCurrent(track);
    viewMoved();
}

void ThreadCanvas::setAllOpen(bool open) {
    if (!picture_.chart)
        return;
    open_.emplace();
    for (const auto& track : chart().tracks)
        if (open)
            open_->insert(track.identity);
    arrangeRows();
    viewMoved();
}

void ThreadCanvas::showAFlameChart() {
    wantsFlameChart_ = !picture_.chart;
    if (wantsFlameChart_)
        return;
    for (std::size_t track = 0; track < chart().tracks.size(); ++track)
        if (isOpen(track))
            return;
    setOpen(0, true);
}

int ThreadCanvas::lanesShown(std::size_t track) const {
    const int lanes = static_cast<int>(chart().tracks[track].lanes.size());
    return isOpen(track) ? lanes : std::min(lanes, kLanesWhenClosed);
}

void ThreadCanvas::arrangeRows() {
    firstRows_.assign(1, 0);
    for (std::size_t track = 0; picture_.chart && track < chart().tracks.size(); ++track) {
        const auto depth = isOpen(track) ? chart().tracks[track].depth : 0;
        firstRows_.push_back(firstRows_.back() + lanesShown(track) + 1 + static_cast<int>(depth));
    }
    updateScrollRange();
    viewport()->update();
}

int ThreadCanvas::rowHeight() const {
    return fontMetrics().height() + 4;
}

QRectF ThreadCanvas::plotRect() const {
    const int digit = fontMetrics().horizontalAdvance('0');
    constexpr int kArrowAndFigure = 14;
    const int wanted = std::min(longestName_ + kArrowAndFigure, 44) * digit;
    const int names = std::max(std::min(wanted, viewport()->width() * 3 / 10), 18 * digit);
    return viewport()->rect().adjusted(names, rowHeight(), -digit, -1);
}

double ThreadCanvas::topOfRow(int row) const {
    return plotRect().top() + static_cast<double>(row) * rowHeight() - scroll();
}

std::size_t ThreadCanvas::trackAtRow(int row) const {
    return std::ranges::upper_bound(firstRows_, row) - firstRows_.begin() - 1;
}

double ThreadCanvas::xOfTime(std::int64_t timeNs) const {
    return xOf(static_cast<double>(timeNs - chart().time.firstNs) /
               static_cast<double>(chart().time.lengthNs()));
}

std::int64_t ThreadCanvas::timeAt(double position) const {
    return chart().time.firstNs + std::llround(std::clamp(position, 0.0, 1.0) *
                                               static_cast<double>(chart().time.lengthNs()));
}

layout::TimeScale ThreadCanvas::scale() const {
    const TimeRange time{timeAt(from()), timeAt(to())};
    return {time, static_cast<double>(time.lengthNs()) * kThinnestPiece /
                      std::max(plotRect().width(), 1.0)};
}

std::int64_t ThreadCanvas::originNs() const {
    return picture_.data->types().undatedTimeRange().firstNs;
}

QRectF ThreadCanvas::nameRectOf(std::size_t track) const {
    // The name stays in sight while the rest of its track scrolls by.
    const auto top = std::min(std::max(topOfRow(firstRows_[track]), plotRect().top()),
                              topOfRow(firstRows_[track + 1] - 1));
    return {0, top, plotRect().left(), static_cast<double>(rowHeight())};
}

QPointF ThreadCanvas::pointInLane(std::size_t track, std::int64_t timeNs, int lane) const {
    return {xOfTime(timeNs), topOfRow(firstRows_[track] + lane) + rowHeight() / 2.0};
}

QPointF ThreadCanvas::pointInChart(std::size_t track, std::int64_t timeNs, int row) const {
    return pointInLane(track, timeNs, lanesShown(track) + 1 + row);
}

std::optional<TimeRange> ThreadCanvas::selectedRange() const {
    const auto& selection = state_.selection();
    if (!picture_.chart || !selection.hasTimeRange() || selection.hasBand())
        return std::nullopt;
    const auto range = selection.timeRange();
    return TimeRange{std::max(range.firstNs, chart().time.firstNs),
                     std::min(range.lastNs, chart().time.lastNs)};
}

void ThreadCanvas::zoomTo(const TimeRange& time) {
    constexpr double kMargin = 0.04;
    const auto first = positionAt(xOfTime(time.firstNs));
    const auto last = positionAt(xOfTime(time.lastNs));
    moveView(first - kMargin * (last - first), last + kMargin * (last - first));
}

void ThreadCanvas::fitSelected() {
    if (const auto range = selectedRange(); range && range->lengthNs() > 0)
        zoomTo(*range);
}

void ThreadCanvas::setCurrent(std::size_t track) {
    current_ = track;
    scrollToRow(firstRows_[track]);
    announce(qs(chart().tracks[track].name) + ". " + describeTrack(track));
    viewport()->update();
}

void ThreadCanvas::viewMoved() {
    if (!picture_.chart)
        return;
    const auto& selection = state_.selection();
    state_.remember(kRememberedPlace,
                    ThreadsPlace{selection.span, selection.trace, selection.timeRange(),
                                 isZoomed() ? std::optional(scale().time) : std::nullopt, scroll(),
                                 open_});
}

void ThreadCanvas::restorePlace() {
    const auto& selection = state_.selection();
    auto place = state_.remembered<ThreadsPlace>(kRememberedPlace);
    open_ = place.open;
    arrangeRows();
    if (!picture_.chart)
        return;
    if (place.span != selection.span || place.trace != selection.trace)
        place = {};
    // A range that was chosen elsewhere, such as in the strip, may be too short to see from afar.
    if (const auto range = selectedRange();
        range && !selectsRange_ && range->lengthNs() > 0 && place.range != selection.timeRange())
        place.view = {range->firstNs - range->lengthNs() / 10,
                      range->lastNs + range->lengthNs() / 10};
    else if (!range && place.range != selection.timeRange())
        place.view.reset();
    const auto& whole = chart().time;
    const auto view = place.view && place.view->overlaps(whole) ? *place.view : whole;
    const auto positionOf = [&](std::int64_t timeNs) {
        return static_cast<double>(timeNs - whole.firstNs) / static_cast<double>(whole.lengthNs());
    };
    restoreView(positionOf(view.firstNs), positionOf(view.lastNs), place.scroll);
}

void ThreadCanvas::startMarking() {
    const query::Search search(state_.search().toStdString());
    const auto selected =
        picture_.chart ? picture_.data->frames().find(state_.frame().name) : std::nullopt;
    if (!picture_.chart || (!search.findsNames() && !selected)) {
        marker_.cancel();
        marks_.reset();
        viewport()->update();
        emit searched();
        return;
    }
    marker_.start(
        [search, selected, shown = picture_](const query::Dataset&, std::stop_token stop) {
            const auto& frames = shown.data->frames();
            const auto isWanted = [&](query::FrameId frame) {
                return search.findsNames() ? search.matches(frames.label(frame))
                                           : frame == selected;
            };
            return layout::markFunctions(*shown.chart, frames, isWanted, stop);
        },
        [this, ofSearch = search.findsNames()](Result<layout::ChartMarks> found,
                                               const DatasetPtr&) {
            marks_ = found ? makeSharedFreedOffUiThread<const layout::ChartMarks>(std::move(*found))
                           : nullptr;
            marksAreOfSearch_ = ofSearch;
            marker_.cancel(); // New data brings a new picture, which is marked anew.
            viewport()->update();
            emit searched();
        });
}

QString ThreadCanvas::searchSummary() const {
    if (!marks_)
        return {};
    if (!marksAreOfSearch_)
        return "the selected function stands out in the bars";
    return marks_->cost == query::Cost{} ? "no function matches"
                                         : "matches: " + costText(marks_->cost, picture_.unit);
}

} // namespace spanfire::views
