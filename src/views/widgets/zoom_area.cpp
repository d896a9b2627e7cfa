#include "views/widgets/zoom_area.h"

#include "views/widgets/theme.h"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

constexpr double kNarrowest = 1e-11; ///< Well above a double's resolution near 1.
constexpr double kZoomPerNotch = 1.3;
constexpr double kNotch = 120;

} // namespace

ZoomArea::ZoomArea(AppState& state, QWidget* parent)
    : QAbstractScrollArea(parent), history_(state) {
    setFrameShape(NoFrame);
    setFocusPolicy(Qt::StrongFocus);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    addZoomActions(state.actions(), this,
                   {.zoom = [this](double factor) { zoom(factor, pointer_); },
                    .pan = [this](double widths) { pan(widths); },
                    .fitSelected = [this] { asStep(Move::Jump, [this] { fitSelected(); }); },
                    .showAll = [this] { zoomOut(); }});
}

QRectF ZoomArea::plotRect() const {
    return viewport()->rect();
}

double ZoomArea::narrowest() const {
    return kNarrowest;
}

void ZoomArea::setRange(double from, double to) {
    const auto width = std::clamp(to - from, narrowest(), 1.0);
    from_ = std::clamp(from, 0.0, 1 - width);
    to_ = from_ + width;
    viewport()->update();
}

void ZoomArea::asStep(Move move, const std::function<void()>& action) {
    const QScopedValueRollback<std::optional<Move>> byUser(userMove_, move);
    action();
}

void ZoomArea::zoomOut() {
    asStep(Move::Jump, [this] { showAll(); });
}

void ZoomArea::moveView(double from, double to) {
    const std::pair before(from_, to_);
    setRange(from, to);
    if (userMove_ && before != std::pair(from_, to_))
        history_.beginZoom(this, *userMove_);
    viewMoved();
}

void ZoomArea::restoreView(double from, double to, int scroll) {
    setRange(from, to);
    updateScrollRange();
    restoring_ = true;
    verticalScrollBar()->setValue(scroll);
    restoring_ = false;
}

int ZoomArea::scroll() const {
    return verticalScrollBar()->value();
}

void ZoomArea::scrollToRow(int row) {
    const int top = row * rowHeight();
    const int lowest = top + rowHeight() - static_cast<int>(plotRect().height());
    verticalScrollBar()->setValue(std::min(std::max(scroll(), lowest), top));
}

void ZoomArea::updateScrollRange() {
    const int page = static_cast<int>(plotRect().height());
    const bool was = std::exchange(restoring_, true);
    verticalScrollBar()->setRange(0, std::max(0, rowCount() * rowHeight() - page));
    verticalScrollBar()->setPageStep(page);
    verticalScrollBar()->setSingleStep(rowHeight());
    restoring_ = was;
}

double ZoomArea::xOf(double position) const {
    const auto plot = plotRect();
    return plot.left() + (position - from_) / (to_ - from_) * plot.width();
}

double ZoomArea::positionAt(double x) const {
    const auto plot = plotRect();
    return from_ + (x - plot.left()) / std::max(plot.width(), 1.0) * (to_ - from_);
}

double ZoomArea::snapped(double coordinate) const {
    const auto ratio = devicePixelRatioF();
    return std::round(coordinate * ratio) / ratio;
}

void ZoomArea::paintFocus(QPainter& painter) const {
    if (!hasFocus())
        return;
    painter.setPen(keyboardFocus_ ? theme().accent : blend(theme().surface, theme().accent, 0.35));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(QRectF(viewport()->rect()).adjusted(0.5, 0.5, -0.5, -0.5));
}

void ZoomArea::announce(const QString& text) {
    if (text != accessibleDescription())
        setAccessibleDescription(text);
}

void ZoomArea::zoom(double factor, std::optional<QPointF> around) {
    const auto pivot = around ? std::clamp(positionAt(around->x()), from_, to_) : (from_ + to_) / 2;
    factor = std::min(factor, (to_ - from_) / narrowest());
    asStep(Move::Gradual,
           [&] { moveView(pivot - (pivot - from_) / factor, pivot + (to_ - pivot) / factor); });
}

void ZoomArea::pan(double widths) {
    const auto shift = widths * (to_ - from_);
    asStep(Move::Gradual, [&] { moveView(from_ + shift, to_ + shift); });
}

bool ZoomArea::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), tooltipAt(help->pos()), viewport());
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* gesture = static_cast<QNativeGestureEvent*>(event);
        if (gesture->gestureType() == Qt::ZoomNativeGesture) {
            zoom(std::max(0.1, 1 + gesture->value()), gesture->position());
            return true;
        }
    }
    if (event->type() == QEvent::Leave) {
        pointer_.reset();
        viewport()->update();
    }
    return QAbstractScrollArea::viewportEvent(event);
}

void ZoomArea::resizeEvent(QResizeEvent*) {
    updateScrollRange();
}

void ZoomArea::wheelEvent(QWheelEvent* event) {
    const auto turn = event->angleDelta();
    if (event->modifiers() & Qt::ControlModifier)
        zoom(std::pow(kZoomPerNotch, turn.y() / kNotch), event->position());
    else if (event->modifiers() & Qt::ShiftModifier || std::abs(turn.x()) > std::abs(turn.y()))
        pan(-(turn.x() + turn.y()) / kNotch / 10);
    else
        QAbstractScrollArea::wheelEvent(event);
}

void ZoomArea::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton)
        pressedAt_ = pointer_ = event->position();
}

void ZoomArea::mouseMoveEvent(QMouseEvent* event) {
    const auto at = event->position();
    if (pressedAt_ && (at - *pressedAt_).manhattanLength() > QApplication::startDragDistance()) {
        dragging_ = true;
        viewport()->setCursor(Qt::ClosedHandCursor);
    }
    if (dragging_ && pointer_) {
        verticalScrollBar()->setValue(scroll() + qRound(pointer_->y()) - qRound(at.y()));
        pan((pointer_->x() - at.x()) / plotRect().width());
    } else if (QToolTip::isVisible()) {
        QToolTip::showText(event->globalPosition().toPoint(), tooltipAt(at), viewport());
    }
    pointer_ = at;
    viewport()->update();
}

void ZoomArea::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() != Qt::LeftButton)
        return;
    const auto pressedAt = std::exchange(pressedAt_, std::nullopt);
    viewport()->unsetCursor();
    if (!std::exchange(dragging_, false) && pressedAt)
        clicked(*pressedAt);
}

void ZoomArea::mouseDoubleClickEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton)
        asStep(Move::Jump, [&] { doubleClicked(event->position()); });
}

void ZoomArea::focusInEvent(QFocusEvent* event) {
    keyboardFocus_ = event->reason() != Qt::MouseFocusReason;
    viewport()->update();
}

void ZoomArea::focusOutEvent(QFocusEvent*) {
    viewport()->update();
}

void ZoomArea::scrollContentsBy(int, int) {
    viewport()->update();
    if (!restoring_)
        viewMoved();
}

} // namespace spanfire::views
