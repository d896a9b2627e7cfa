#pragma once

#include "views/state/app_state.h"

#include <QAbstractScrollArea>

#include <optional>

namespace spanfire::views {

/// Rows that scroll, over an axis from 0 to 1 that zooms and pans: the mouse and the keys that the
/// flame graph and the timeline have in common.
class ZoomArea : public QAbstractScrollArea {
    Q_OBJECT
public:
    double from() const { return from_; }
    double to() const { return to_; }
    bool isZoomed() const { return from_ > 0 || to_ < 1; }
    void showAll() { moveView(0, 1); }
    /// `showAll` as a step of history.
    void zoomOut();

protected:
    ZoomArea(AppState& state, QWidget* parent);

    virtual int rowHeight() const = 0;
    virtual int rowCount() const = 0;
    /// The part of the viewport that holds the rows; the axis runs along its width.
    virtual QRectF plotRect() const;
    virtual void clicked(QPointF at) = 0;
    virtual void doubleClicked(QPointF at) = 0;
    /// From `plainTooltip`; empty for none.
    virtual QString tooltipAt(QPointF at) const = 0;
    virtual void fitSelected() = 0;
    /// The user zoomed, panned or scrolled.
    virtual void viewMoved() = 0;
    /// The least share of the axis that can be zoomed to.
    virtual double narrowest() const;

    /// Moves the view as if the user had. The range is shifted and clamped to lie within the axis.
    /// It is a step of history if a zoom key, the wheel, a drag or a double click led to it.
    void moveView(double from, double to);
    /// Sets the view without calling `viewMoved`.
    void restoreView(double from, double to, int scroll);
    int scroll() const;
    void scrollToRow(int row);
    void updateScrollRange();

    double xOf(double position) const;
    double positionAt(double x) const;
    /// To the nearest device pixel.
    double snapped(double coordinate) const;
    const std::optional<QPointF>& pointer() const { return pointer_; }
    void paintFocus(QPainter& painter) const;
    /// Gives screen readers the selected item.
    void announce(const QString& text);

    bool viewportEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void focusInEvent(QFocusEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;

private:
    void asStep(Move move, const std::function<void()>& action);
    void setRange(double from, double to);
    void zoom(double factor, std::optional<QPointF> around);
    void pan(double widths);

    AppState& history_;
    std::optional<Move> userMove_; ///< Set while the user's input is being acted on.
    double from_ = 0;
    double to_ = 1;
    std::optional<QPointF> pointer_;
    std::optional<QPointF> pressedAt_;
    bool dragging_ = false;
    bool restoring_ = false;
    bool keyboardFocus_ = false;
};

} // namespace spanfire::views
