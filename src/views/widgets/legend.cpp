#include "views/widgets/legend.h"

#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace spanfire::views {

Legend::Legend(Shade shade, QWidget* parent) : QWidget(parent), shade_(shade) {
    setAccessibleName("Legend");
    setFont(scaledFont(font(), 0.88));
    setFixedHeight(fontMetrics().height() + 4);
    setMouseTracking(true);
    hide();
}

void Legend::setEntries(const QString& title, std::vector<LegendEntry> entries) {
    title_ = title;
    entries_ = std::move(entries);
    setAccessibleDescription(title_ + " " + textsFrom(0, ", "));
    setVisible(!entries_.empty());
    update();
}

QString Legend::textsFrom(std::size_t first, const QString& separator) const {
    constexpr std::size_t kMostNamed = 30;
    QStringList texts;
    for (auto at = first; at < std::min(entries_.size(), first + kMostNamed); ++at)
        texts.append(entries_[at].text);
    return texts.join(separator);
}

std::vector<QRectF> Legend::places() const {
    const auto metrics = fontMetrics();
    const double unit = metrics.height();
    std::vector<QRectF> fitted;
    double left = unit + metrics.horizontalAdvance(title_);
    for (const auto& entry : entries_) {
        const double right =
            width() - (&entry == &entries_.back() ? 0 : metrics.horizontalAdvance("+000 more"));
        const double wanted = unit + metrics.horizontalAdvance(entry.text) + 1;
        if (left + wanted > right && (!fitted.empty() || right - left < 4 * unit))
            break;
        fitted.emplace_back(left, 0, std::min(wanted, right - left), height());
        left = fitted.back().right() + 0.7 * unit;
    }
    return fitted;
}

const LegendEntry* Legend::entryAt(QPointF at) const {
    const auto fitted = places();
    for (std::size_t entry = 0; entry < fitted.size(); ++entry)
        if (fitted[entry].contains(at))
            return &entries_[entry];
    return nullptr;
}

bool Legend::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto* entry = entryAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       entry ? plainTooltip(entry->tooltip, entry->text)
                             : plainTooltip(textsFrom(places().size(), "\n")),
                       this);
    return true;
}

void Legend::paintEvent(QPaintEvent*) {
    const auto& colours = theme();
    const double unit = fontMetrics().height();
    QPainter painter(this);
    painter.fillRect(rect(), colours.surface);
    painter.fillRect(0, 0, width(), 1, blend(colours.line, colours.surface, 0.4));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colours.muted);
    painter.drawText(QRectF(rect()).adjusted(unit / 2, 0, 0, 0), Qt::AlignVCenter, title_);
    const auto fitted = places();
    if (!fitted.empty() && fitted.size() < entries_.size())
        painter.drawText(QRectF(rect()).adjusted(fitted.back().right() + unit / 2, 0, 0, 0),
                         Qt::AlignVCenter,
                         QString("+%1 more").arg(entries_.size() - fitted.size()));
    for (std::size_t at = 0; at < fitted.size(); ++at) {
        const auto& name = entries_[at].name;
        painter.setPen(Qt::NoPen);
        painter.setBrush(entries_[at].isGrey     ? colours.muted
                         : shade_ == Shade::Fill ? colours.fillFor(name)
                                                 : colours.markFor(name));
        painter.drawRoundedRect(
            QRectF(fitted[at].left(), height() / 2.0 - 0.35 * unit, 0.7 * unit, 0.7 * unit), 2, 2);
        const auto room = fitted[at].adjusted(unit, 0, 0, 0);
        painter.setPen(colours.text);
        painter.drawText(
            room, Qt::AlignVCenter | Qt::TextSingleLine,
            fontMetrics().elidedText(entries_[at].text, Qt::ElideMiddle, qRound(room.width())));
    }
}

void Legend::mouseMoveEvent(QMouseEvent* event) {
    const auto* entry = entryAt(event->position());
    setCursor(entry && entry->open ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void Legend::mouseReleaseEvent(QMouseEvent* event) {
    const auto* entry = entryAt(event->position());
    if (event->button() == Qt::LeftButton && entry && entry->open)
        std::invoke(std::function(entry->open)); // A copy: it may replace the entries.
}

} // namespace spanfire::views
