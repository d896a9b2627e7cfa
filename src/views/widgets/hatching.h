#pragma once

class QColor;
class QPainter;
class QRectF;

namespace spanfire::views {

/// The mark of a silent service, and of a call to one.
void paintHatching(QPainter& painter, const QRectF& rect, const QColor& colour);

} // namespace spanfire::views
