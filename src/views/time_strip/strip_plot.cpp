#include "views/time_strip/strip_plot.h"

#include "views/widgets/theme.h"

#include <qcustomplot.h>

#include <cmath>

namespace spanfire::views {
namespace {

constexpr auto kOverlayLayer = "overlay";

class OverlayLayerable : public QCPLayerable {
public:
    OverlayLayerable(QCustomPlot* plot, std::function<void(QPainter&)> paint)
        : QCPLayerable(plot, kOverlayLayer), paint_(std::move(paint)) {}

protected:
    void applyDefaultAntialiasingHint(QCPPainter* /*painter*/) const override {}
    void draw(QCPPainter* painter) override { paint_(*painter); }

private:
    std::function<void(QPainter&)> paint_;
};

void setTicks(QCPAxis& axis, const std::vector<StripTick>& ticks,
              const std::function<double(double)>& coordinateOf) {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (const auto& tick : ticks)
        ticker->addTick(coordinateOf(tick.value), tick.label);
    axis.setTicker(ticker);
}

} // namespace

StripPlot::StripPlot(QWidget* parent, std::function<void(QPainter&)> overlay)
    : plot_(new QCustomPlot(parent)) {
    plot_->setMinimumSize(1, 1); // With no pixels, as in a folded dock, its painter fails.
    plot_->setAttribute(Qt::WA_TransparentForMouseEvents);
    plot_->setFocusPolicy(Qt::NoFocus);
    plot_->axisRect()->setAutoMargins(QCP::msNone);
    new OverlayLayerable(plot_, std::move(overlay));
    for (auto* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setSubTicks(false);
        axis->setTickLength(0, axis == plot_->xAxis ? 3 : 0);
        axis->setTickLabelPadding(axis == plot_->xAxis ? 1 : 5);
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    plot_->xAxis->grid()->setVisible(false);
    QObject::connect(&Themes::instance(), &Themes::changed, plot_, [this] { present(picture_); });
    present(nullptr);
}

QWidget* StripPlot::widget() const {
    return plot_;
}

void StripPlot::present(std::shared_ptr<const StripPicture> picture) {
    picture_ = std::move(picture);
    applyTheme();
    plot_->clearPlottables();
    const bool hasContent = picture_ && !picture_->whole.empty();
    plot_->xAxis->setVisible(hasContent);
    plot_->yAxis->setVisible(hasContent);
    if (hasContent) {
        originNs_ = picture_->view.firstNs;
        if (heatmap())
            addHeatmap(*heatmap());
        else
            addChart(std::get<query::Chart>(picture_->content));
    }
    setView(hasContent ? picture_->view : TimeRange{});
}

void StripPlot::applyTheme() {
    const auto font = scaledFont(plot_->parentWidget()->font(), 0.85);

    plot_->setBufferDevicePixelRatio(plot_->devicePixelRatioF());
    plot_->setBackground(theme().surface);

    for (auto* axis : {plot_->xAxis, plot_->yAxis}) {
        axis->setTickLabelFont(font);
        axis->setTickLabelColor(theme().muted);
        axis->setBasePen(axis == plot_->xAxis ? QPen(theme().line) : QPen(Qt::NoPen));
        axis->setTickPen(theme().line);
        axis->grid()->setPen(blend(theme().surface, theme().line, 0.5));
    }
}

void StripPlot::addHeatmap(const query::LatencyHeatmap& heatmap) {
    const int columns = static_cast<int>(heatmap.bins.count);
    const int rows = static_cast<int>(heatmap.rows);
    auto* map = new QCPColorMap(plot_->xAxis, plot_->yAxis);
    map->data()->setSize(columns, rows);
    map->data()->setRange(
        {keyOf(heatmap.bins.middleNs(0)), keyOf(heatmap.bins.middleNs(columns - 1))},
        {0.5 / rows, 1 - 0.5 / rows});
    double most = 1;
    for (int column = 0; column < columns; ++column) {
        for (int row = 0; row < rows; ++row) {
            // A logarithm, so that the rare slow request shows beside the many typical ones.
            const auto count = heatmap.at(column, row).spans;
            map->data()->setCell(column, row, count == 0 ? std::nan("") : std::log2(count));
            most = std::max(most, std::log2(std::max(count, 1U)));
        }
    }
    QCPColorGradient ramp;
    ramp.setColorStops({{0, theme().heat(0.4)}, {0.5, theme().heat(0.7)}, {1, theme().heat(1)}});
    ramp.setNanHandling(QCPColorGradient::nhTransparent);
    map->setGradient(ramp);
    map->setDataRange({0, most});
    map->setInterpolate(false);
    plot_->yAxis->setRange(0, 1);
    setValueTicks(heatmap.spans == 0 ? std::vector<StripTick>()
                                     : durationTicks(heatmap.shortestNs, heatmap.longestNs),
                  [&](double durationNs) { return heatmap.heightOf(durationNs); });
}

void StripPlot::addChart(const query::Chart& chart) {
    QCPRange values(0, 0);
    for (std::size_t at = 0; at < chart.lines.size(); ++at) {
        auto* graph = plot_->addGraph();
        const auto& points = chart.lines[at].points;
        for (const auto& point : points) {
            graph->addData(keyOf(point.timeNs), point.value);
            values.expand(point.value);
        }
        graph->setPen(QPen(lineColour(at), chart.isBinned ? 1 : 1.5));
        if (chart.isBinned) {
            graph->setLineStyle(QCPGraph::lsStepCenter);
            graph->setBrush(blend(theme().surface, lineColour(at), 0.25));
        } else if (constexpr std::size_t kFewPoints = 60; points.size() <= kFewPoints) {
            graph->setScatterStyle({QCPScatterStyle::ssDisc, 3});
        }
    }
    if (chart.shows != query::Chart::Shows::Rate)
        for (const auto& exemplar : chart.exemplars)
            values.expand(exemplar.point.value);
    constexpr double kHeadroom = 1.08;
    values = {values.lower * kHeadroom, values.size() == 0 ? 1 : values.upper * kHeadroom};
    plot_->yAxis->setRange(values);
    setValueTicks(chart.lines.empty() ? std::vector<StripTick>()
                                      : valueTicks(chart, values.lower, values.upper),
                  [](double value) { return value; });
}

/// The margin grows with the labels: cut off, "0.977 GiB/s" would read "977 GiB/s".
void StripPlot::setValueTicks(const std::vector<StripTick>& ticks,
                              const std::function<double(double)>& coordinateOf) {
    setTicks(*plot_->yAxis, ticks, coordinateOf);
    const QFontMetrics metrics(plot_->yAxis->tickLabelFont());
    int widest = metrics.horizontalAdvance("000 ms/s");
    for (const auto& tick : ticks)
        widest = std::max(widest, metrics.horizontalAdvance(tick.label));
    plot_->axisRect()->setMargins(
        {widest + 8, metrics.height() + 6, metrics.height(), metrics.height() + 6});
}

void StripPlot::setView(const TimeRange& view) {
    view_ = view;
    if (!view.empty()) {
        plot_->xAxis->setRange(keyOf(view.firstNs), keyOf(view.lastNs));
        const QFontMetrics metrics(plot_->xAxis->tickLabelFont());
        const int room = plot_->width() / metrics.horizontalAdvance("  00:00:00.000  ");
        const double startKey = keyOf(view.firstNs);
        setTicks(*plot_->xAxis, clockTicks(view, room, picture_ ? picture_->originNs : 0),
                 [&](double offsetNs) { return startKey + offsetNs / kSecondNs; });
    }
    plot_->replot(QCustomPlot::rpQueuedRefresh);
}

void StripPlot::repaintOverlay() {
    plot_->layer(kOverlayLayer)->replot();
}

QRectF StripPlot::area() const {
    return plot_->axisRect()->rect();
}

double StripPlot::xOf(std::int64_t timeNs) const {
    return plot_->xAxis->coordToPixel(keyOf(timeNs));
}

std::int64_t StripPlot::timeAt(double x) const {
    return originNs_ + std::llround(plot_->xAxis->pixelToCoord(x) * kSecondNs);
}

double StripPlot::yOf(double value) const {
    return plot_->yAxis->coordToPixel(heatmap() ? heatmap()->heightOf(value) : value);
}

double StripPlot::valueAt(double y) const {
    const double coordinate = plot_->yAxis->pixelToCoord(y);
    return heatmap() ? heatmap()->durationAt(coordinate) : coordinate;
}

QColor StripPlot::lineColour(std::size_t line) {
    // Far apart in hue, and none of them red.
    constexpr int kHues[] = {212, 32, 150, 280, 185, 52, 315, 95, 245};
    return QColor::fromHsl(kHues[line % std::size(kHues)], 170, theme().dark ? 160 : 105);
}

double StripPlot::keyOf(std::int64_t timeNs) const {
    return static_cast<double>(static_cast<long double>(timeNs) - originNs_) / kSecondNs;
}

const query::LatencyHeatmap* StripPlot::heatmap() const {
    return picture_ ? std::get_if<query::LatencyHeatmap>(&picture_->content) : nullptr;
}

} // namespace spanfire::views
