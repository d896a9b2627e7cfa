#pragma once

#include "views/time_strip/strip_plot.h"

#include <QFont>
#include <QRectF>

#include <optional>
#include <vector>

class QPainter;

namespace spanfire::views {

/// What lies over the strip's data and can be pointed at: deploy markers, exemplars, the legend and
/// the selected region. It is made afresh for each use, and must not outlive its arguments.
class StripMarks {
public:
    StripMarks(const StripPlot& plot, const StripPicture& picture, const QFont& font);

    void paint(QPainter& painter, const std::optional<QRectF>& region,
               const std::optional<QPointF>& pointer) const;

    /// The part of the plot that a selection's time range and band keep.
    std::optional<QRectF> regionOf(const query::Selection& selection) const;

    const query::Deploy* deployAt(QPointF at) const;
    const query::ChartExemplar* exemplarAt(QPointF at) const;
    /// The middle of the heatmap's nearest cell that has spans, if one is within reach.
    std::optional<QPointF> cellNear(QPointF at) const;
    /// Null outside the heatmap.
    const query::LatencyHeatmap::Cell* cellAt(QPointF at) const;
    /// The middles of the cells that have spans in the column at `x`, the slowest first.
    std::vector<QPointF> cellsInColumn(double x) const;
    double columnWidth() const;
    /// The labels of the deploys in view, from left to right.
    std::vector<QRectF> deployLabels() const;
    QPointF placeOf(const query::ChartExemplar& exemplar) const;

    /// From `plainTooltip`; empty if nothing is there.
    QString tooltipAt(QPointF at) const;

private:
    struct Flag {
        const query::Deploy* deploy = nullptr;
        double x = 0;
        QString text;
        QRectF label;
    };

    void placeFlags();
    void paintRegion(QPainter& painter, const QRectF& region) const;
    void paintErrors(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;
    std::size_t rowAt(double y) const;
    QString cellTooltip(QPointF at) const;
    QString linesTooltip(QPointF at) const;

    const StripPlot& plot_;
    const StripPicture& picture_;
    const query::LatencyHeatmap* heatmap_;
    const query::Chart* chart_;
    QFont font_;
    std::vector<Flag> flags_;
};

} // namespace spanfire::views
