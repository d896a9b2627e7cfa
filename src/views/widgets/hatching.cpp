#include "views/widgets/hatching.h"

#include <QPainter>

namespace spanfire::views {

void paintHatching(QPainter& painter, const QRectF& rect, const QColor& colour) {
    constexpr int kSpacing = 5;
    painter.save();
    painter.setClipRect(rect, Qt::IntersectClip);
    painter.setPen(QPen(colour, 1));
    for (int offset = 0; offset < rect.width() + rect.height(); offset += kSpacing)
        painter.drawLine(QLineF(rect.left() + offset - rect.height(), rect.bottom(),
                                rect.left() + offset, rect.top()));
    painter.restore();
}

} // namespace spanfire::views
