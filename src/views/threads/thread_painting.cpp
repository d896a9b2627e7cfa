#include "views/threads/thread_canvas.h"

#include "model/base/memo.h"
#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/layout/frame_names.h"
#include "views/flame/frame_label.h"
#include "views/time_strip/strip_ticks.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace spanfire::views {

/// One repaint.
class ThreadCanvas::Painting {
public:
    Painting(const ThreadCanvas& canvas, QPainter& painter)
        : canvas_(canvas), painter_(painter), data_(*canvas.picture_.data), chart_(canvas.chart()),
          metrics_(canvas.fontMetrics()), plot_(canvas.plotRect()), scale_(canvas.scale()),
          rowHeight_(canvas.rowHeight()), hairline_(canvas.snapped(1)),
          ratio_(canvas.devicePixelRatioF()),
          pixelsPerNs_(plot_.width() / std::max<double>(scale_.time.lengthNs(), 1)),
          selected_(data_.frames().find(canvas.state_.frame().name)),
          hasSeveralProcesses_(std::ranges::any_of(chart_.tracks, [this](const auto& track) {
              return track.process != chart_.tracks[0].process;
          })) {}

    void paintAll() {
        paintClock();
        const int firstRow = canvas_.scroll() / rowHeight_;
        const int lastRow = (canvas_.scroll() + static_cast<int>(plot_.height())) / rowHeight_;
        painter_.setClipRect(QRectF(0, plot_.top(), plot_.right(), plot_.height()));
        for (auto track = canvas_.trackAtRow(firstRow);
             track < chart_.tracks.size() && canvas_.firstRows_[track] <= lastRow; ++track) {
            paintName(track);
            paintRows(track, firstRow, lastRow);
            painter_.fillRect(QRectF(0, canvas_.topOfRow(canvas_.firstRows_[track + 1]) - hairline_,
                                     plot_.right(), hairline_),
                              blend(theme().surface, theme().line, 0.6));
        }
        painter_.setClipping(false);
        paintRange();
    }

private:
    double xOf(std::int64_t timeNs) const {
        const auto inView = std::clamp(timeNs, scale_.time.firstNs, scale_.time.lastNs);
        const auto x =
            plot_.left() + static_cast<double>(inView - scale_.time.firstNs) * pixelsPerNs_;
        return std::round(x * ratio_) / ratio_;
    }

    /// At least a pixel wide, and apart from its neighbours where there is room.
    QRectF boxOf(std::int64_t startNs, std::int64_t endNs, double top) const {
        const auto left = xOf(startNs);
        const auto width = xOf(endNs) - left;
        return {left, top, width > 4 ? width - hairline_ : std::max(width, hairline_),
                rowHeight_ - hairline_};
    }

    void paintClock() {
        const auto small = scaledFont(canvas_.font(), 0.85);
        const QFontMetrics metrics(small);
        const int most =
            static_cast<int>(plot_.width()) / metrics.horizontalAdvance("  00:00:00.000  ");
        painter_.setFont(small);
        painter_.setPen(theme().muted);
        for (const auto& tick : clockTicks(scale_.time, most, canvas_.originNs())) {
            const auto x = xOf(scale_.time.firstNs + std::llround(tick.value));
            painter_.fillRect(QRectF(x, 2, hairline_, plot_.bottom() - 2),
                              blend(theme().surface, theme().line, 0.45));
            if (x + 4 + metrics.horizontalAdvance(tick.label) <= plot_.right())
                painter_.drawText(QPointF(x + 4, plot_.top() - metrics.descent() - 3), tick.label);
        }
        painter_.fillRect(QRectF(0, plot_.top() - hairline_, plot_.right(), hairline_),
                          theme().line);
        painter_.setFont(canvas_.font());
    }

    void paintName(std::size_t at) {
        const auto& track = chart_.tracks[at];
        const auto& colours = theme();
        auto room = canvas_.nameRectOf(at);
        if (at == canvas_.current_ && canvas_.hasFocus())
            painter_.fillRect(room.adjusted(0, 0, -4, 0), colours.selected);
        else if (canvas_.pointer() && room.contains(*canvas_.pointer()))
            painter_.fillRect(room.adjusted(0, 0, -4, 0), colours.hover);
        const double side = metrics_.ascent();
        paintIcon(painter_, canvas_.isOpen(at) ? Icon::Down : Icon::Right,
                  {4, room.center().y() - side / 2, side, side});
        room.adjust(side + 7, 0, -8, 0);

        const auto range = canvas_.selectedRange();
        const auto cost = range ? track.costDuring(*range) : track.costs.back();
        const auto figure = qs(formatValue(static_cast<double>(cost.value), canvas_.picture_.unit));
        painter_.setPen(colours.muted);
        painter_.drawText(room, Qt::AlignRight | Qt::AlignVCenter, figure);
        room.setRight(room.right() - metrics_.horizontalAdvance(figure) - side / 2);
        const auto write = [&](const QString& text, const QColor& colour, Qt::TextElideMode mode) {
            const auto shown =
                metrics_.elidedText(oneLine(text), mode, static_cast<int>(room.width()));
            painter_.setPen(colour);
            painter_.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine, shown);
            room.setLeft(room.left() + metrics_.horizontalAdvance(shown) + side / 2);
        };
        // The threads of a pool differ in the ends of their names, and processes in the starts.
        write(qs(track.name), cost.samples == 0 && range ? colours.muted : colours.text,
              track.process.empty() ? Qt::ElideRight : Qt::ElideMiddle);
        // What tells threads of one name apart. Part of a number would be another number.
        const auto id = qs(track.id);
        if (track.sharesName && metrics_.horizontalAdvance(id) <= room.width())
            write(id, colours.muted, Qt::ElideRight);
        if (hasSeveralProcesses_ && room.width() > 5 * side)
            write(qs(track.process), colours.muted, Qt::ElideRight);
    }

    void paintRows(std::size_t at, int firstRow, int lastRow) {
        const auto& track = chart_.tracks[at];
        const int first = canvas_.firstRows_[at];
        const int barRow = first + canvas_.lanesShown(at);
        for (int row = std::max(first, firstRow); row < barRow && row <= lastRow; ++row)
            paintLane(track.lanes[row - first], canvas_.topOfRow(row));
        const auto& colours = theme();
        const auto& marks = canvas_.marks_;
        paintBars(track, track.costs, canvas_.topOfRow(barRow),
                  blend(colours.surface, colours.accent, marks ? 0.25 : 0.6));
        if (marks)
            paintBars(track, marks->tracks[at], canvas_.topOfRow(barRow), colours.accent);
        const int last = std::min(lastRow, canvas_.firstRows_[at + 1] - 1) - barRow - 1;
        if (const int top = std::max(firstRow - barRow - 1, 0); top <= last)
            paintBoxes(layout::chartBoxes(chart_, track, scale_, top, last),
                       canvas_.topOfRow(barRow + 1));
    }

    void paintLane(const std::vector<layout::TrackSpan>& lane, double top) {
        const auto& colours = theme();
        painter_.setPen(colours.onFill);
        for (const auto& piece : layout::lanePieces(lane, scale_)) {
            const auto& span = data_.spans()[piece.span.span];
            const auto box = boxOf(piece.span.startNs, piece.span.endNs, top).adjusted(0, 1, 0, -1);
            auto& fill = serviceFills_[raw(span.resource)];
            if (!fill.isValid())
                fill = colours.fillFor(data::serviceName(data_.dictionary(), span.resource));
            painter_.fillRect(box, fill);
            if (piece.merged)
                continue;
            if (span.status == data::StatusCode::Error)
                painter_.fillRect(box.adjusted(0, box.height() - 2, 0, 0), colours.error);
            paintFrameName(painter_, metrics_, box, data_.dictionary()[span.name], false);
        }
    }

    /// Neighbouring bars of one height are drawn as one. Any sample at all leaves a mark.
    void paintBars(const layout::ThreadTrack& track, const layout::RunningCosts& costs, double top,
                   const QColor& colour) {
        constexpr double kLowest = 3;
        const auto count = static_cast<std::size_t>(std::max(plot_.width() / kThinnestPiece, 1.0));
        const auto rates = layout::ratesOverTime(track, costs, scale_.time, count);
        const double full = rowHeight_ - 4;
        const auto heightOf = [&](double rate) {
            return rate > 0 ? std::clamp(std::round(full * rate / chart_.busyRate), kLowest, full)
                            : 0;
        };
        const auto edge = [&](std::size_t at) {
            const auto share = static_cast<double>(at) / static_cast<double>(count);
            return std::round((plot_.left() + plot_.width() * share) * ratio_) / ratio_;
        };
        for (std::size_t first = 0, end = 1; first < count; first = end++) {
            const auto height = heightOf(rates[first]);
            while (end < count && heightOf(rates[end]) == height)
                ++end;
            if (height > 0)
                painter_.fillRect(
                    QRectF(edge(first), top + 2 + full - height, edge(end) - edge(first), height),
                    colour);
        }
    }

    void paintBoxes(const std::vector<layout::ChartBox>& boxes, double top) {
        const auto& colours = theme();
        const auto* matches = canvas_.marksAreOfSearch_ ? canvas_.marks_.get() : nullptr;
        for (const auto& each : boxes) {
            const auto frame = chart_.tree->frame[each.node];
            const auto box = boxOf(each.startNs, each.endNs, top + each.row * rowHeight_);
            const bool dimmed = matches && !matches->frames[raw(frame)];
            auto& fill = frameFills_[raw(frame)];
            if (!fill.isValid())
                fill = blend(colours.fillFor(layout::packageOf(data_, frame)), colours.surface,
                             dimmed ? 0.8 : 0);
            painter_.fillRect(box, fill);
            if (frame == selected_)
                painter_.fillRect(box.adjusted(0, box.height() - 2, 0, 0), colours.text);
            if (box.width() > 3 * kFrameLabelInset) {
                painter_.setPen(dimmed ? colours.muted : colours.onFill);
                paintFrameName(painter_, metrics_, box, data_.frames().label(frame));
            }
        }
    }

    /// Fades what lies outside the range.
    void paintRange() {
        const auto dragged = canvas_.draggedRange();
        const auto range = dragged ? dragged : canvas_.selectedRange();
        if (!range)
            return;
        auto veil = theme().surface;
        veil.setAlphaF(0.7F);
        if (range->empty())
            return painter_.fillRect(plot_, veil);
        const auto left = xOf(range->firstNs);
        const auto right = xOf(range->lastNs);
        painter_.fillRect(QRectF(plot_.topLeft(), QPointF(left, plot_.bottom())), veil);
        painter_.fillRect(QRectF(QPointF(right, plot_.top()), plot_.bottomRight()), veil);
        for (const auto timeNs : {range->firstNs, range->lastNs})
            if (scale_.time.contains(timeNs))
                painter_.fillRect(QRectF(xOf(timeNs), 0, hairline_, plot_.bottom()),
                                  theme().accent);
        painter_.setPen(theme().accent);
        painter_.drawText(QRectF(0, 0, plot_.left() - 8, plot_.top()),
                          Qt::AlignRight | Qt::AlignVCenter,
                          qs(formatDuration(static_cast<double>(range->lengthNs()))) + " selected");
    }

    const ThreadCanvas& canvas_;
    QPainter& painter_;
    const query::Dataset& data_;
    const layout::ThreadChart& chart_;
    QFontMetrics metrics_;
    QRectF plot_;
    layout::TimeScale scale_;
    int rowHeight_;
    double hairline_;
    double ratio_;
    double pixelsPerNs_;
    std::optional<query::FrameId> selected_;
    bool hasSeveralProcesses_;
    Memo<QColor> frameFills_;
    Memo<QColor> serviceFills_; ///< By resource.
};

void ThreadCanvas::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().surface);
    if (picture_.chart)
        Painting(*this, painter).paintAll();
    paintFocus(painter);
}

} // namespace spanfire::views
