#include "views/flame/frame_label.h"

#include "model/layout/frame_names.h"
#include "views/widgets/labels.h"

#include <QPainter>

#include <cmath>

namespace spanfire::views {

PaintedName paintFrameName(QPainter& painter, const QFontMetrics& metrics, const QRectF& box,
                           std::string_view name, bool isFunction) {
    const int room = static_cast<int>(box.width() - 2 * kFrameLabelInset);
    if (room < 3 * metrics.averageCharWidth())
        return {};
    // Measuring is most of a label's cost, so what plainly does not fit is not measured.
    const auto mostCharacters = 2 * room / std::max(metrics.averageCharWidth(), 1);
    auto text = oneLine(qs(name));
    int width = text.size() > mostCharacters ? room + 1 : metrics.horizontalAdvance(text);
    if (width > room) {
        if (isFunction)
            text = oneLine(qs(layout::withoutPackage(name)));
        if (text.size() > mostCharacters)
            text = text.left(mostCharacters) + "…";
        text = metrics.elidedText(text, Qt::ElideRight, room);
        width = room;
        if (text.size() < 3 && text.endsWith("…"))
            return {};
    }
    const auto ratio = painter.device()->devicePixelRatioF();
    const auto baseline =
        std::round((box.top() + (box.height() - metrics.height()) / 2 + metrics.ascent()) * ratio) /
        ratio;
    painter.drawText(QPointF(box.left() + kFrameLabelInset, baseline), text);
    return {baseline, room - width};
}

} // namespace spanfire::views
