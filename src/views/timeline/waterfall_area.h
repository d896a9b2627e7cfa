#pragma once

#include "views/widgets/zoom_area.h"

#include <QStringList>

namespace spanfire::views {

/// What one trace and two aligned traces are both drawn on: a ruler above lines that each have a
/// name, a bar on the time axis and some figures.
class WaterfallArea : public ZoomArea {
protected:
    using ZoomArea::ZoomArea;

    /// All the time that can be shown.
    virtual TimeRange axis() const = 0;
    virtual int figureCount() const = 0;
    /// Of what stays above the lines: the ruler, and whatever a subclass puts below that.
    virtual double headHeight() const { return rulerHeight(); }
    int rowHeight() const override;
    QRectF plotRect() const override;

    double rulerHeight() const { return fontMetrics().height() + 3; }
    double xOfTime(std::int64_t timeNs) const;
    std::int64_t timeAt(double x) const;
    TimeRange visibleTime() const;
    /// The time that this many pixels stand for.
    std::int64_t timePer(int pixels) const;
    void zoomToTime(const TimeRange& time);

    /// The first line on screen and the one after the last.
    std::pair<int, int> visibleLines() const;
    std::optional<int> lineAt(QPointF at) const;
    QRectF lineRect(int line) const;
    QRectF bodyRect() const;
    /// Where a line's name goes. Deep traces are indented less, so that names keep their room.
    QRectF nameRect(const QRectF& line, std::uint32_t depth, std::uint32_t deepest) const;
    /// Shortened in the middle, since a method, a route's last part or a count is at the end.
    QString fittedName(const QString& name, const QRectF& room) const;
    /// The part of a lane that this time takes; never so narrow that it cannot be seen.
    QRectF barRect(const TimeRange& time, const QRectF& lane) const;

    /// `titles` head the figures, from left to right.
    void paintRuler(QPainter& painter, const QStringList& titles) const;
    void paintFigure(QPainter& painter, const QRectF& line, int column, const QString& text,
                     const QColor& colour) const;
    /// Draws as much as fits, and returns the room that is left.
    static QRectF paintLeading(QPainter& painter, QRectF room, const QString& text,
                               const QColor& colour);

private:
    double figureWidth() const;
};

} // namespace spanfire::views
