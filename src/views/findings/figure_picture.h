#pragma once

#include "model/analysis/explain/findings.h"

class QColor;
class QPainter;
class QRectF;

namespace spanfire::views {

/// Bars that stand on zero: grey for the values before, and coloured for those after. A figure
/// without a series has one bar for each side, and one without a `before` either has no picture.
void paintFigurePicture(QPainter& painter, const QRectF& room, const analysis::Figure& figure,
                        const QColor& afterColour);

} // namespace spanfire::views
