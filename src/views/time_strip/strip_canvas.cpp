#include "views/time_strip/strip_canvas.h"

#include "views/compare/start_comparison.h"
#include "views/widgets/theme.h"

#include <QApplication>
#include <QHelpEvent>
#include <QPainter>
#include <QTextDocumentFragment>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

/// Rounds a dragged value, so that its chip shows no more precision than a pixel has.
std::int64_t roundedTo(std::int64_t value, double precision) {
    const auto step = std::llround(std::pow(10, std::floor(std::log10(std::max(precision, 1.0)))));
    return (value + step / 2) / step * step;
}

} // namespace

StripCanvas::StripCanvas(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state),
      plot_(this, [this](QPainter& painter) { paintOverlay(painter); }) {
    setAccessibleName("Time strip");
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(4 * fontMetrics().height());
    connect(&state_, &AppState::selectionChanged, this, [this] { plot_.repaintOverlay(); });
    addZoomActions(state_.actions(), this,
                   {[this](double factor) { zoom(factor); }, [this](double widths) { pan(widths); },
                    [this] { fitSelected(); }, [this] { showAll(Move::Jump); }});
}

void StripCanvas::present(std::shared_ptr<const StripPicture> picture, const QString& message) {
    picture_ = std::move(picture);
    message_ = message;
    plot_.present(picture_);
}

void StripCanvas::paintOverlay(QPainter& painter) const {
    if (hasContent()) {
        const auto drawn = marks();
        drawn.paint(painter, dragging_ ? draggedRegion() : drawn.regionOf(state_.selection()),
                    pointer_);
        paintCursor(painter);
    }
    painter.setFont(font());
    painter.setPen(theme().muted);
    painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, message_);
    if (keyboardFocus_) {
        painter.setPen(theme().accent);
        painter.setBrush(Qt::NoBrush);
        painter.drawRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5));
    }
}

/// A drag that stays level picks a time range alone, as does any drag over a chart.
std::optional<QRectF> StripCanvas::draggedRegion() const {
    if (!pressedAt_ || !pointer_)
        return std::nullopt;
    const auto area = plot_.area();
    auto region = QRectF(*pressedAt_, *pointer_).normalized();
    if (region.height() < QApplication::startDragDistance() / 2.0 ||
        picture_->subject.kind != StripSubject::Kind::Latency) {
        region.setTop(area.top());
        region.setBottom(area.bottom());
    }
    return region.intersected(area);
}

/// A side that reaches the plot's edge is left open, so that it takes in what comes later.
void StripCanvas::selectRegion(const QRectF& region) {
    const auto area = plot_.area();
    const auto timeAt = [&](double x) {
        return roundedTo(plot_.timeAt(x),
                         static_cast<double>(plot_.view().lengthNs()) / area.width());
    };
    const auto durationAt = [&](double y) {
        return roundedTo(std::llround(plot_.valueAt(y)), plot_.valueAt(y) / 10);
    };
    auto selection = stripContext(state_.selection(), state_.comparison());
    if (region.left() > area.left() || plot_.view().firstNs > picture_->whole.firstNs)
        selection.fromNs = timeAt(region.left());
    if (region.right() < area.right() || plot_.view().lastNs < picture_->whole.lastNs)
        selection.toNs = timeAt(region.right());
    if (region.top() > area.top() + 1)
        selection.maxDurationNs = durationAt(region.top());
    if (region.bottom() < area.bottom() - 1)
        selection.minDurationNs = durationAt(region.bottom());
    emit regionChosen();
    state_.select(std::move(selection));
}

void StripCanvas::click(QPointF at) {
    const auto picture = picture_; // What follows may replace it.
    if (const auto* exemplar = marks().exemplarAt(at)) {
        if (exemplar->span != SpanId{})
            state_.openSpan({exemplar->trace, exemplar->span});
        else
            state_.select({.type = state_.selection().type, .trace = exemplar->trace});
    } else if (const auto* deploy = marks().deployAt(at)) {
        compareVersions(state_, *deploy);
    } else if (const auto middle = marks().cellNear(at)) {
        state_.openSpan(marks().cellAt(*middle)->longest);
    }
}

void StripCanvas::paintCursor(QPainter& painter) const {
    if (!cursor_)
        return;
    constexpr double kRadius = 5;
    painter.setPen(QPen(theme().text, 1, Qt::DotLine));
    painter.drawLine(QLineF(cursor_->x(), plot_.area().top(), cursor_->x(), plot_.area().bottom()));
    painter.setPen(QPen(theme().text, 1.5));
    painter.setBrush(Qt::NoBrush);
    if (marks().cellNear(*cursor_))
        painter.drawEllipse(*cursor_, kRadius, kRadius);
}

/// Left and right go to a column's slowest cell; up and down go through the column's other cells.
QPointF StripCanvas::cursorAfter(int key) const {
    const auto area = plot_.area();
    const auto drawn = marks();
    const auto from = cursor_.value_or(QPointF(area.center().x(), area.top()));
    const double width = drawn.columnWidth();
    const double wanted = key == Qt::Key_Home    ? area.left()
                          : key == Qt::Key_End   ? area.right()
                          : key == Qt::Key_Left  ? from.x() - width
                          : key == Qt::Key_Right ? from.x() + width
                                                 : from.x();
    const double x = std::clamp(wanted, area.left(), area.right());
    const auto cells = drawn.cellsInColumn(std::clamp(x, area.left() + 1, area.right() - 1));
    if (cells.empty())
        return {x, area.center().y()};
    auto at = std::ranges::lower_bound(cells, from.y() - 0.5, {}, &QPointF::y) - cells.begin();
    at = key == Qt::Key_Up ? at - 1 : key == Qt::Key_Down ? at + 1 : 0;
    const auto cell = cells[std::clamp<std::ptrdiff_t>(at, 0, std::ssize(cells) - 1)];
    return {x == area.left() || x == area.right() ? x : cell.x(), cell.y()};
}

void StripCanvas::moveCursor(int key, bool selects) {
    const auto area = plot_.area();
    if (!selects)
        anchorX_.reset();
    else if (!anchorX_)
        anchorX_ = cursor_.value_or(area.center()).x();
    cursor_ = cursorAfter(key);
    const auto tooltip = marks().tooltipAt(*cursor_);
    setAccessibleDescription(QTextDocumentFragment::fromHtml(tooltip).toPlainText());
    QToolTip::showText(mapToGlobal(QPoint(qRound(cursor_->x()), height())), tooltip, this);
    if (anchorX_ && *anchorX_ != cursor_->x())
        selectRegion(QRectF(QPointF(*anchorX_, area.top()), QPointF(cursor_->x(), area.bottom()))
                         .normalized());
    plot_.repaintOverlay();
}

void StripCanvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (hasContent() && key >= Qt::Key_Home && key <= Qt::Key_Down)
        moveCursor(key, event->modifiers().testFlag(Qt::ShiftModifier));
    else if (hasContent() && cursor_ && (key == Qt::Key_Return || key == Qt::Key_Enter))
        click(*cursor_);
    else
        QWidget::keyPressEvent(event);
}

void StripCanvas::moveView(double firstNs, double lengthNs, Move move) {
    constexpr double kShortestNs = 1e7;
    const auto& whole = picture_->whole;
    const auto wholeNs = static_cast<double>(whole.lengthNs());
    lengthNs = std::max(lengthNs, kShortestNs);
    if (lengthNs >= wholeNs)
        return showAll(move);
    const auto startNs = whole.firstNs + std::llround(std::clamp(firstNs, 0.0, wholeNs - lengthNs));
    const TimeRange view{startNs, startNs + std::llround(lengthNs)};
    if (view != plot_.view())
        state_.beginZoom(this, move);
    plot_.setView(view);
    emit viewChosen(plot_.view());
}

void StripCanvas::showAll(Move move) {
    if (hasContent() && plot_.view() != picture_->whole)
        state_.beginZoom(this, move);
    emit viewChosen(std::nullopt);
}

void StripCanvas::zoom(double factor) {
    if (!hasContent())
        return;
    const auto area = plot_.area();
    const auto around = cursor_.value_or(pointer_.value_or(area.center()));
    const double share = std::clamp((around.x() - area.left()) / area.width(), 0.0, 1.0);
    const auto lengthNs = static_cast<double>(plot_.view().lengthNs());
    const auto firstNs = static_cast<double>(plot_.view().firstNs - picture_->whole.firstNs);
    moveView(firstNs + share * lengthNs * (1 - 1 / factor), lengthNs / factor, Move::Gradual);
}

void StripCanvas::pan(double widths) {
    if (!hasContent())
        return;
    const auto lengthNs = static_cast<double>(plot_.view().lengthNs());
    moveView(static_cast<double>(plot_.view().firstNs - picture_->whole.firstNs) +
                 widths * lengthNs,
             lengthNs, Move::Gradual);
}

void StripCanvas::fitSelected() {
    if (!hasContent() || !state_.selection().timeRange().overlaps(picture_->whole))
        return;
    const auto& whole = picture_->whole;
    const auto range = state_.selection().timeRange();
    const auto firstNs = std::max(range.firstNs, whole.firstNs);
    moveView(static_cast<double>(firstNs - whole.firstNs),
             static_cast<double>(std::min(range.lastNs, whole.lastNs) - firstNs), Move::Jump);
}

bool StripCanvas::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip && hasContent() && !dragging_) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), marks().tooltipAt(help->pos()), this);
        return true;
    }
    if (event->type() == QEvent::Leave && !pressedAt_) {
        pointer_.reset();
        plot_.repaintOverlay();
    } else if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut) {
        const auto reason = static_cast<QFocusEvent*>(event)->reason();
        keyboardFocus_ = event->type() == QEvent::FocusIn && reason != Qt::MouseFocusReason &&
                         reason != Qt::ActiveWindowFocusReason;
        cursor_.reset();
        anchorX_.reset();
        plot_.repaintOverlay();
    }
    return QWidget::event(event);
}

void StripCanvas::resizeEvent(QResizeEvent* /*event*/) {
    plot_.widget()->setGeometry(rect());
    emit resized();
}

void StripCanvas::mousePressEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !hasContent())
        return QWidget::mousePressEvent(event);
    cursor_.reset();
    anchorX_.reset();
    pointer_ = pressedAt_ = event->position();
    panning_ = event->modifiers().testFlag(Qt::ShiftModifier);
}

void StripCanvas::mouseMoveEvent(QMouseEvent* event) {
    const auto before = std::exchange(pointer_, event->position());
    if (!hasContent())
        return;
    if (pressedAt_ && panning_) {
        pan((before.value_or(*pointer_).x() - pointer_->x()) / plot_.area().width());
    } else if (pressedAt_) {
        dragging_ |=
            (*pointer_ - *pressedAt_).manhattanLength() >= QApplication::startDragDistance();
    } else {
        const auto drawn = marks();
        setCursor(drawn.deployAt(*pointer_) || drawn.exemplarAt(*pointer_) ||
                          drawn.cellNear(*pointer_)
                      ? Qt::PointingHandCursor
                      : Qt::CrossCursor);
    }
    plot_.repaintOverlay();
}

void StripCanvas::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton || !pressedAt_)
        return QWidget::mouseReleaseEvent(event);
    pointer_ = event->position();
    const auto region = hasContent() && dragging_ ? draggedRegion() : std::nullopt;
    pressedAt_.reset();
    dragging_ = false;
    if (region && !region->isEmpty())
        selectRegion(*region);
    else if (!region && !panning_ && hasContent())
        click(event->position());
    plot_.repaintOverlay();
}

void StripCanvas::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    fitSelected();
}

void StripCanvas::wheelEvent(QWheelEvent* event) {
    constexpr double kNotch = 120;
    pointer_ = event->position();
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoom(std::pow(1.25, event->angleDelta().y() / kNotch));
    else
        pan(-0.1 * (event->angleDelta().x() + event->angleDelta().y()) / kNotch);
}

} // namespace spanfire::views
