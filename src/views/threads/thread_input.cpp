#include "views/threads/thread_canvas.h"

#include "model/base/units.h"
#include "model/data/attributes.h"
#include "views/flame/function_actions.h"
#include "views/widgets/elapsed_time.h"
#include "views/widgets/labels.h"

#include <QApplication>
#include <QKeyEvent>
#include <QMenu>

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

QString lengthText(const TimeRange& time) {
    return qs(formatDuration(static_cast<double>(time.lengthNs())));
}

} // namespace

std::optional<ThreadCanvas::Hit> ThreadCanvas::hitAt(QPointF at) const {
    const auto plot = plotRect();
    const int row = static_cast<int>((at.y() - plot.top() + scroll()) / rowHeight());
    if (!picture_.chart || at.y() < plot.top() || row >= rowCount())
        return std::nullopt;
    Hit hit{.track = trackAtRow(row), .onName = at.x() < plot.left()};
    if (hit.onName)
        return hit;
    const auto& track = chart().tracks[hit.track];
    const auto isUnder = [&](std::int64_t startNs, std::int64_t endNs) {
        const auto left = xOfTime(startNs);
        return left <= at.x() && at.x() < std::max(xOfTime(endNs), left + kThinnestPiece);
    };
    const int lane = row - firstRows_[hit.track];
    const int depth = lane - lanesShown(hit.track) - 1;
    if (depth < -1) {
        for (const auto& piece : layout::lanePieces(track.lanes[lane], scale()))
            if (isUnder(piece.span.startNs, piece.span.endNs))
                hit.span = piece;
    } else if (depth >= 0) {
        for (const auto& box : layout::chartBoxes(chart(), track, scale(), depth, depth))
            if (isUnder(box.startNs, box.endNs))
                hit.box = box;
    }
    return hit;
}

QString ThreadCanvas::describeTrack(std::size_t at) const {
    const auto& track = chart().tracks[at];
    QStringList lines{costText(track.costs.back(), picture_.unit)};
    if (const auto range = selectedRange())
        lines.append("In the selected time: " + costText(track.costDuring(*range), picture_.unit));
    if (!track.id.empty())
        lines.append("Thread id " + qs(track.id));
    if (!track.process.empty())
        lines.append(qs(track.process));
    if (track.spansLeftOut > 0)
        lines.append("Too many spans overlap: " +
                     qs(formatCount(static_cast<std::int64_t>(track.spansLeftOut))) + " not drawn");
    return lines.join('\n');
}

QString ThreadCanvas::tooltipAt(QPointF at) const {
    const auto hit = hitAt(at);
    if (!hit || selectsRange_)
        return {};
    const auto& data = *picture_.data;
    const auto& track = chart().tracks[hit->track];
    if (hit->span && hit->span->merged)
        return plainTooltip("Zoom in to tell them apart", "Several spans");
    if (hit->span) {
        const auto& span = data.spans()[hit->span->span.span];
        return plainTooltip(qs(formatDuration(static_cast<double>(span.durationNs()))) + " in " +
                                qs(data::serviceName(data.dictionary(), span.resource)) +
                                "\nClick to show only its samples",
                            qs(data.dictionary()[span.name]));
    }
    if (hit->box) {
        const auto run = layout::runAround(track, hit->box->sample, hit->box->row);
        const bool isWhole =
            run.time.firstNs <= hit->box->startNs && hit->box->endNs <= run.time.lastNs;
        return plainTooltip(
            isWhole ? QString("On the stack for %1, from %2\n%3")
                          .arg(lengthText(run.time), momentText(run.time.firstNs, originNs()),
                               costText(run.cost, picture_.unit))
                    : "Other calls or idle time lie within this box.\nZoom in to see them.",
            qs(data.frames().label(chart().tree->frame[hit->box->node])));
    }
    return plainTooltip(describeTrack(hit->track) + "\n" +
                            (hit->onName
                                 ? QString("Click to open or close its flame chart")
                                 : "At " + momentText(timeAt(positionAt(at.x())), originNs()) +
                                       ". Drag to select a time."),
                        qs(track.name));
}

std::optional<TimeRange> ThreadCanvas::draggedRange() const {
    if (!selectsRange_ || !pressedInPlotAt_ || !pointer() || !picture_.chart)
        return std::nullopt;
    TimeRange range;
    for (const auto x : {pressedInPlotAt_->x(), pointer()->x()})
        range.include(timeAt(std::clamp(positionAt(x), from(), to())));
    return range;
}

void ThreadCanvas::selectRange(const TimeRange& time) {
    auto selection = state_.selection();
    selection.fromNs = time.firstNs;
    selection.toNs = time.lastNs;
    // With a band of durations, the range would pick requests and not samples.
    selection.minDurationNs = selection.maxDurationNs = std::nullopt;
    state_.setFollows(false);
    state_.select(std::move(selection));
    viewMoved();
}

void ThreadCanvas::showOnly(const layout::ThreadTrack& track) {
    auto selection = state_.selection();
    for (const auto& matcher : track.filter)
        if (std::ranges::count(selection.where, matcher) == 0)
            selection.where.push_back(matcher);
    state_.select(std::move(selection));
}

void ThreadCanvas::clicked(QPointF at) {
    const auto hit = hitAt(at);
    if (!hit)
        return;
    current_ = hit->track;
    if (hit->onName)
        return setOpen(hit->track, !isOpen(hit->track));
    if (hit->span && !hit->span->merged)
        return state_.selectSpan(query::refOf(picture_.data->spans()[hit->span->span.span]));
    FrameRef frame;
    for (const auto id : query::pathTo(*chart().tree, hit->box ? hit->box->node : 0))
        frame.path.push_back(frame.name = picture_.data->frames().label(id));
    state_.selectFrame(std::move(frame));
}

void ThreadCanvas::doubleClicked(QPointF at) {
    const auto hit = hitAt(at);
    if (hit && hit->box)
        zoomTo({hit->box->startNs, hit->box->endNs});
    else if (hit && hit->span && hit->span->span.endNs > hit->span->span.startNs)
        zoomTo({hit->span->span.startNs, hit->span->span.endNs});
    else if (!hit || !hit->onName)
        fitSelected();
}

void ThreadCanvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && !event->modifiers().testFlag(Qt::ShiftModifier) &&
        event->position().x() >= plotRect().left())
        pressedInPlotAt_ = event->position();
    else
        ZoomArea::mousePressEvent(event);
}

void ThreadCanvas::mouseMoveEvent(QMouseEvent* event) {
    selectsRange_ |= pressedInPlotAt_ && std::abs(event->position().x() - pressedInPlotAt_->x()) >
                                             QApplication::startDragDistance() / 2.0;
    ZoomArea::mouseMoveEvent(event);
}

void ThreadCanvas::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !pressedInPlotAt_)
        return ZoomArea::mouseReleaseEvent(event);
    if (const auto range = draggedRange())
        selectRange(*range);
    else
        clicked(*pressedInPlotAt_);
    pressedInPlotAt_.reset();
    selectsRange_ = false;
    viewport()->update();
}

void ThreadCanvas::keyPressEvent(QKeyEvent* event) {
    if (!picture_.chart)
        return ZoomArea::keyPressEvent(event);
    switch (event->key()) {
    case Qt::Key_Up:
        return setCurrent(std::max<std::size_t>(current_, 1) - 1);
    case Qt::Key_Down:
        return setCurrent(std::min(current_ + 1, chart().tracks.size() - 1));
    case Qt::Key_Left:
    case Qt::Key_Right:
        return setOpen(current_, event->key() == Qt::Key_Right);
    case Qt::Key_Return:
    case Qt::Key_Enter:
        return showOnly(chart().tracks[current_]);
    default:
        return ZoomArea::keyPressEvent(event);
    }
}

void ThreadCanvas::contextMenuEvent(QContextMenuEvent* event) {
    if (!picture_.chart)
        return;
    if (const auto hit = hitAt(event->pos()); hit && event->reason() == QContextMenuEvent::Mouse) {
        current_ = hit->track;
        if (hit->box)
            clicked(event->pos());
    }
    auto* menu = showFunctionMenu(state_, this, event->globalPos());
    const auto& track = chart().tracks[current_];
    if (!track.filter.empty())
        menu->addAction(
            "Show only " + plainButtonText(qs(track.name)), this,
            [this, shown = picture_.chart, at = current_] { showOnly(shown->tracks[at]); });
    for (const auto id : {ActionId::TimelineExpand, ActionId::TimelineCollapse})
        menu->addAction(state_.actions().find(id));
}

} // namespace spanfire::views
