#pragma once

#include "views/state/app_state.h"
#include "views/time_strip/strip_marks.h"

#include <QWidget>

#include <memory>
#include <optional>

namespace spanfire::views {

/// The strip's plot under the mouse and the keys: a drag selects, a click compares or opens. The
/// arrow keys move a cursor, for which Shift is the drag and Enter the click.
class StripCanvas : public QWidget {
    Q_OBJECT
public:
    explicit StripCanvas(AppState& state, QWidget* parent = nullptr);

    /// `message` stands in place of data.
    void present(std::shared_ptr<const StripPicture> picture, const QString& message = {});
    const std::shared_ptr<const StripPicture>& picture() const { return picture_; }
    const StripPlot& plot() const { return plot_; }
    /// There must be a picture.
    StripMarks marks() const { return {plot_, *picture_, font()}; }

signals:
    /// The user zoomed or panned; none means all of the data.
    void viewChosen(std::optional<spanfire::TimeRange> view);
    void regionChosen();
    void resized();

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    bool hasContent() const { return picture_ && !picture_->whole.empty(); }
    void paintOverlay(QPainter& painter) const;
    std::optional<QRectF> draggedRegion() const;
    void selectRegion(const QRectF& region);
    void click(QPointF at);
    void paintCursor(QPainter& painter) const;
    QPointF cursorAfter(int key) const;
    void moveCursor(int key, bool selects);
    void moveView(double firstNs, double lengthNs, Move move);
    void showAll(Move move);
    void zoom(double factor);
    void pan(double widths);
    void fitSelected();

    AppState& state_;
    std::shared_ptr<const StripPicture> picture_;
    QString message_;
    std::optional<QPointF> pointer_;
    std::optional<QPointF> pressedAt_;
    std::optional<QPointF> cursor_; ///< What the arrow keys move.
    std::optional<double> anchorX_; ///< Where the cursor was when Shift was pressed.
    bool dragging_ = false;
    bool panning_ = false;
    bool keyboardFocus_ = false;
    StripPlot plot_; ///< Last, since making it paints the overlay.
};

} // namespace spanfire::views
