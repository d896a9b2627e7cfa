#pragma once

#include <QFontMetrics>
#include <QRectF>

#include <string_view>

class QPainter;

namespace spanfire::views {

inline constexpr double kFrameLabelInset = 4;

struct PaintedName {
    double baseline = 0;
    int spareWidth = 0; ///< What is left of the box to the right of the name.
};

/// Writes as much of the name as fits in a box, with the painter's pen. A function's name loses its
/// package before it is cut short.
PaintedName paintFrameName(QPainter& painter, const QFontMetrics& metrics, const QRectF& box,
                           std::string_view name, bool isFunction = true);

} // namespace spanfire::views
