#include "views/time_strip/strip_marks.h"

#include "model/base/units.h"
#include "views/widgets/elapsed_time.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QFontMetricsF>
#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

constexpr double kReach = 4; ///< How near a pointer must be, and an exemplar's radius.

QString durationText(double nanoseconds) {
    return qs(formatDuration(nanoseconds));
}

} // namespace

StripMarks::StripMarks(const StripPlot& plot, const StripPicture& picture, const QFont& font)
    : plot_(plot), picture_(picture),
      heatmap_(std::get_if<query::LatencyHeatmap>(&picture.content)),
      chart_(std::get_if<query::Chart>(&picture.content)), font_(scaledFont(font, 0.85)) {
    placeFlags();
}

void StripMarks::placeFlags() {
    const QFontMetricsF metrics(font_);
    const auto area = plot_.area();
    for (const auto& deploy : picture_.deploys)
        if (!deploy.sideBySide && plot_.view().contains(deploy.timeNs))
            flags_.push_back({&deploy, std::round(plot_.xOf(deploy.timeNs))});
    double limit = area.right() + metrics.height();
    for (auto flag = flags_.rbegin(); flag != flags_.rend(); ++flag) {
        const double padding = metrics.height();
        flag->text = oneLine(qs(flag->deploy->service + " " + flag->deploy->to));
        const double wanted =
            std::min(metrics.horizontalAdvance(flag->text), 20 * padding) + padding;
        // The last label hangs to the left of its line if it must; the others stop at the next.
        const double left = flag == flags_.rbegin() ? std::min(flag->x, limit - wanted) : flag->x;
        flag->label = {left, 2, std::clamp(limit - left - 2, kReach, wanted), area.top() - 4};
        flag->text =
            metrics.elidedText(flag->text, Qt::ElideLeft, flag->label.width() - padding / 2);
        limit = left;
    }
}

std::vector<QRectF> StripMarks::deployLabels() const {
    std::vector<QRectF> labels;
    labels.reserve(flags_.size());
    for (const auto& flag : flags_)
        labels.push_back(flag.label);
    return labels;
}

const query::Deploy* StripMarks::deployAt(QPointF at) const {
    for (const auto& flag : flags_)
        if (flag.label.contains(at) || std::abs(at.x() - flag.x) <= kReach)
            return flag.deploy;
    return nullptr;
}

QPointF StripMarks::placeOf(const query::ChartExemplar& exemplar) const {
    const bool isOnScale = chart_->shows != query::Chart::Shows::Rate;
    return {plot_.xOf(exemplar.point.timeNs),
            isOnScale ? plot_.yOf(exemplar.point.value) : plot_.area().bottom() - kReach};
}

const query::ChartExemplar* StripMarks::exemplarAt(QPointF at) const {
    if (!chart_ || chart_->exemplars.empty())
        return nullptr;
    const auto distance = [&](const auto& each) { return (placeOf(each) - at).manhattanLength(); };
    const auto& nearest = *std::ranges::min_element(chart_->exemplars, {}, distance);
    return distance(nearest) <= 2 * kReach ? &nearest : nullptr;
}

double StripMarks::columnWidth() const {
    return heatmap_ ? plot_.area().width() / static_cast<double>(heatmap_->bins.count) : 2 * kReach;
}

std::size_t StripMarks::rowAt(double y) const {
    const auto rows = static_cast<double>(heatmap_->rows);
    return static_cast<std::size_t>(
        std::clamp(heatmap_->heightOf(plot_.valueAt(y)) * rows, 0.0, rows - 1));
}

const query::LatencyHeatmap::Cell* StripMarks::cellAt(QPointF at) const {
    const auto timeNs = plot_.timeAt(at.x());
    return heatmap_ && heatmap_->bins.range.contains(timeNs)
               ? &heatmap_->at(heatmap_->bins.binOf(timeNs), rowAt(at.y()))
               : nullptr;
}

std::vector<QPointF> StripMarks::cellsInColumn(double x) const {
    std::vector<QPointF> middles;
    if (!heatmap_ || !heatmap_->bins.range.contains(plot_.timeAt(x)))
        return middles;
    const auto bin = heatmap_->bins.binOf(plot_.timeAt(x));
    const auto rows = static_cast<double>(heatmap_->rows);
    for (auto row = heatmap_->rows; row-- > 0;)
        if (heatmap_->at(bin, row).spans > 0)
            middles.emplace_back(
                plot_.xOf(heatmap_->bins.middleNs(bin)),
                plot_.yOf(heatmap_->durationAt((static_cast<double>(row) + 0.5) / rows)));
    return middles;
}

std::optional<QPointF> StripMarks::cellNear(QPointF at) const {
    std::optional<QPointF> nearest;
    double reach = kReach + columnWidth() / 2;
    for (const double shift : {0.0, -columnWidth(), columnWidth()})
        for (const auto middle : cellsInColumn(at.x() + shift))
            if (const double distance = QLineF(at, middle).length(); distance < reach) {
                nearest = middle;
                reach = distance;
            }
    return nearest;
}

std::optional<QRectF> StripMarks::regionOf(const query::Selection& selection) const {
    if (!selection.hasTimeRange() && !(heatmap_ && selection.hasBand()))
        return std::nullopt;
    const auto area = plot_.area();
    const auto x = [&](std::int64_t timeNs) {
        return std::clamp(plot_.xOf(timeNs), area.left(), area.right());
    };
    const auto y = [&](std::int64_t durationNs) {
        return std::clamp(plot_.yOf(static_cast<double>(durationNs)), area.top(), area.bottom());
    };
    auto region = area;
    if (selection.fromNs)
        region.setLeft(x(*selection.fromNs));
    if (selection.toNs)
        region.setRight(x(*selection.toNs));
    if (heatmap_ && selection.maxDurationNs)
        region.setTop(y(*selection.maxDurationNs));
    if (heatmap_ && selection.minDurationNs)
        region.setBottom(y(*selection.minDurationNs));
    return region;
}

void StripMarks::paint(QPainter& painter, const std::optional<QRectF>& region,
                       const std::optional<QPointF>& pointer) const {
    painter.setFont(font_);
    if (heatmap_)
        paintErrors(painter);
    if (region)
        paintRegion(painter, *region);
    paintLegend(painter);
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& exemplar :
         chart_ ? std::span(chart_->exemplars) : std::span<query::ChartExemplar>()) {
        if (!plot_.view().contains(exemplar.point.timeNs))
            continue;
        const auto at = placeOf(exemplar);
        painter.setPen(theme().text);
        painter.setBrush(theme().surface);
        painter.drawPolygon(QPolygonF({at + QPointF(0, -kReach), at + QPointF(kReach, 0),
                                       at + QPointF(0, kReach), at + QPointF(-kReach, 0)}));
    }
    const auto* hovered = pointer ? deployAt(*pointer) : nullptr;
    for (const auto& flag : flags_) {
        painter.fillRect(QRectF(QPointF(flag.x, flag.label.center().y()),
                                QPointF(flag.x + 1, plot_.area().bottom())),
                         theme().accent);
        painter.setPen(theme().accent);
        painter.setBrush(flag.deploy == hovered ? theme().selected : theme().surface);
        painter.drawRoundedRect(flag.label.translated(0.5, 0.5), 3, 3);
        painter.setPen(theme().text);
        painter.drawText(flag.label, Qt::AlignCenter, flag.text);
    }
}

void StripMarks::paintRegion(QPainter& painter, const QRectF& region) const {
    const auto kept = region.toRect();
    QPainterPath outside;
    outside.addRect(plot_.area());
    outside.addRect(kept);
    auto veil = theme().surface;
    veil.setAlphaF(0.62F);
    painter.fillPath(outside, veil);
    painter.setPen(theme().accent);
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(kept.adjusted(0, 0, -1, -1));
}

void StripMarks::paintErrors(QPainter& painter) const {
    for (std::size_t bin = 0; bin < heatmap_->bins.count; ++bin) {
        const auto column =
            std::span(heatmap_->cells).subspan(bin * heatmap_->rows, heatmap_->rows);
        const auto timeNs = heatmap_->bins.middleNs(bin);
        if (plot_.view().contains(timeNs) &&
            std::ranges::any_of(column, [](auto& cell) { return cell.errors > 0; }))
            painter.fillRect(QRectF(plot_.xOf(timeNs) - 2, plot_.area().bottom() - 2, 4, 3),
                             theme().error);
    }
}

/// Along the top, in the widest stretch that deploy labels leave free.
void StripMarks::paintLegend(QPainter& painter) const {
    const QFontMetricsF metrics(font_);
    const auto area = plot_.area();
    QRectF room(area.left(), 0, 0, area.top());
    auto left = area.left();
    auto obstacles = deployLabels();
    obstacles.emplace_back(area.right(), 0, 0, 0);
    for (const auto& obstacle : obstacles) {
        if (obstacle.left() - left > room.width())
            room = {left, 0, obstacle.left() - left, area.top()};
        left = obstacle.right() + metrics.height();
    }

    std::vector<std::pair<QColor, QString>> entries;
    if (heatmap_ && heatmap_->spans > 0) {
        entries = {{theme().heat(0.4), "few requests"}, {theme().heat(1), "many"}};
        if (std::ranges::any_of(heatmap_->cells, [](auto& cell) { return cell.errors > 0; }))
            entries.emplace_back(theme().error, "some failed");
    }
    for (std::size_t at = 0; chart_ && !chart_->isBinned && at < chart_->lines.size(); ++at)
        entries.emplace_back(StripPlot::lineColour(at), oneLine(qs(chart_->lines[at].label)));
    const double swatch = metrics.height() / 2;
    painter.setPen(theme().muted);
    for (auto entry = entries.begin(); entry != entries.end() && room.width() > 6 * swatch;
         ++entry) {
        const double share =
            std::max(room.width() / static_cast<double>(entries.end() - entry), 24 * swatch);
        const auto text = metrics.elidedText(entry->second, Qt::ElideMiddle,
                                             std::min(share, room.width()) - 3 * swatch);
        painter.fillRect(QRectF(room.left(), room.center().y() - swatch / 2, swatch, swatch),
                         entry->first);
        painter.drawText(room.adjusted(1.5 * swatch, 0, 0, 0), Qt::AlignVCenter, text);
        room.setLeft(room.left() + 3 * swatch + metrics.horizontalAdvance(text));
    }
}

QString StripMarks::tooltipAt(QPointF at) const {
    if (const auto* exemplar = exemplarAt(at))
        return plainTooltip("Click to open its span and samples",
                            "One measurement: " +
                                qs(formatValue(exemplar->point.value, chart_->unit)));
    if (const auto* deploy = deployAt(at))
        return plainTooltip(
            clockText(deploy->timeNs, true) + "\nClick to compare the two versions",
            qs(fmt::format("{}: {} to {}", deploy->service, deploy->from, deploy->to)));
    if (!plot_.area().contains(at))
        return {};
    return heatmap_ ? cellTooltip(at) : linesTooltip(at);
}

QString StripMarks::cellTooltip(QPointF at) const {
    at = cellNear(at).value_or(at);
    const auto* cell = cellAt(at);
    if (!cell)
        return {};
    const auto rows = static_cast<double>(heatmap_->rows);
    const auto row = static_cast<double>(rowAt(at.y()));
    auto heading = qs(countOf(cell->spans, "span"));
    if (cell->errors > 0)
        heading += ", " + qs(formatCount(cell->errors)) + " failed";
    QStringList lines{QString("%1 to %2, at %3")
                          .arg(durationText(heatmap_->durationAt(row / rows)),
                               durationText(heatmap_->durationAt((row + 1) / rows)),
                               clockText(plot_.timeAt(at.x())))};
    if (cell->spans > 0)
        lines << (cell->spans == 1 ? "Click to open its trace" : "Click to open the slowest trace");
    lines << "Drag to select times and durations";
    return plainTooltip(lines.join('\n'), heading);
}

QString StripMarks::linesTooltip(QPointF at) const {
    const auto timeNs = plot_.timeAt(at.x());
    QStringList lines;
    for (const auto& line : chart_->lines) {
        const auto nearest = std::ranges::min_element(
            line.points, {}, [&](auto& point) { return std::abs(point.timeNs - timeNs); });
        if (nearest != line.points.end())
            lines << QString("%1   %2").arg(qs(query::formatChartValue(*chart_, nearest->value)),
                                            oneLine(qs(line.label)));
    }
    lines << "Drag to select a time range";
    return plainTooltip(lines.join('\n'), "Near " + momentText(timeNs, picture_.originNs));
}

} // namespace spanfire::views
