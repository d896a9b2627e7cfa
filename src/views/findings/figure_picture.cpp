#include "views/findings/figure_picture.h"

#include "views/widgets/theme.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace spanfire::views {

void paintFigurePicture(QPainter& painter, const QRectF& room, const analysis::Figure& figure,
                        const QColor& afterColour) {
    auto values = figure.series;
    auto firstAfter = figure.firstAfter;
    if (values.empty() && figure.before) {
        values = {*figure.before, figure.after};
        firstAfter = 1;
    }
    std::ranges::replace_if(
        values, [](double value) { return !std::isfinite(value) || value < 0; }, 0.0);
    const double largest = values.empty() ? 0 : std::ranges::max(values);
    if (largest == 0 || room.width() < room.height())
        return;
    const double ratio = painter.device()->devicePixelRatioF();
    const auto snapped = [&](double position) { return std::round(position * ratio) / ratio; };
    const auto count = static_cast<double>(values.size());
    const double step = std::min(room.width() / count, room.height());
    const double gap = step >= 3 ? 1 : 0;
    const double bottom = snapped(room.bottom());
    const auto beforeColour = blend(theme().surface, theme().muted, 0.6);
    double left = room.right() - count * step;
    for (std::size_t at = 0; at < values.size(); ++at, left += step) {
        const double height = std::max(snapped(room.height() * values[at] / largest), 1.0);
        painter.fillRect(QRectF(QPointF(snapped(left + gap), bottom - height),
                                QPointF(snapped(left + step), bottom)),
                         at < firstAfter ? beforeColour : afterColour);
    }
}

} // namespace spanfire::views
