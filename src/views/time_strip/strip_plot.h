#pragma once

#include "views/time_strip/strip_picture.h"
#include "views/time_strip/strip_ticks.h"

#include <QColor>
#include <QWidget>

#include <functional>
#include <memory>

class QCustomPlot;
class QPainter;

namespace spanfire::views {

/// The strip's axes and data, on QCustomPlot, and the conversion between values and pixels.
class StripPlot {
public:
    /// `overlay` paints over the data, in the widget's coordinates.
    StripPlot(QWidget* parent, std::function<void(QPainter&)> overlay);

    QWidget* widget() const;
    void present(std::shared_ptr<const StripPicture> picture);
    /// Moves the time axis at once, before the picture for the new range is ready.
    void setView(const TimeRange& view);
    void repaintOverlay();

    const TimeRange& view() const { return view_; }
    QRectF area() const;
    double xOf(std::int64_t timeNs) const;
    std::int64_t timeAt(double x) const;
    /// A chart's value, or a heatmap's duration in nanoseconds.
    double yOf(double value) const;
    double valueAt(double y) const;

    static QColor lineColour(std::size_t line);

private:
    void applyTheme();
    void addHeatmap(const query::LatencyHeatmap& heatmap);
    void addChart(const query::Chart& chart);
    void setValueTicks(const std::vector<StripTick>& ticks,
                       const std::function<double(double)>& coordinateOf);
    double keyOf(std::int64_t timeNs) const;
    const query::LatencyHeatmap* heatmap() const;

    QCustomPlot* plot_;
    std::shared_ptr<const StripPicture> picture_;
    TimeRange view_;
    std::int64_t originNs_ =
        0; ///< Keys are seconds from here, since a double is too coarse for 1970.
};

} // namespace spanfire::views
