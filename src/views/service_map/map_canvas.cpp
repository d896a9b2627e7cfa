#include "views/service_map/map_canvas.h"

#include "views/widgets/labels.h"

#include <QKeyEvent>
#include <QScrollBar>

#include <algorithm>
#include <cmath>

namespace spanfire::views {
namespace {

constexpr double kMapMargin = 0.7; ///< In lines, on each side.
constexpr double kLargestText = 1.5;
constexpr double kEdgeReach = 5; ///< Pixels.

struct MapViewState {
    double from = 0;
    double to = 1;
    int scroll = 0;
};

double distanceToLine(const QPolygonF& line, QPointF point) {
    double least = std::numeric_limits<double>::infinity();
    for (qsizetype at = 1; at < line.size(); ++at) {
        const auto along = line[at] - line[at - 1];
        const double share = QPointF::dotProduct(point - line[at - 1], along) /
                             std::max(QPointF::dotProduct(along, along), 1e-12);
        least = std::min(
            least, QLineF(point, line[at - 1] + std::clamp(share, 0.0, 1.0) * along).length());
    }
    return least;
}

} // namespace

MapCanvas::MapCanvas(AppState& state, QWidget* parent) : ZoomArea(state, parent), state_(state) {
    setAccessibleName("Service map");
    // A bar that came and went would change the width, and with it the scale.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    addCopyAction(state.actions(), this,
                  [this] { return selected_ ? qs(picture_->nameOf(*selected_)) : QString(); });
    connect(&state, &AppState::selectionChanged, this, &MapCanvas::followSelection);
    connect(&state, &AppState::restored, this, &MapCanvas::restore);
}

void MapCanvas::setPicture(std::shared_ptr<const MapPicture> picture) {
    picture_ = picture && picture->layout ? std::move(picture) : nullptr;
    followSelection();
    restore();
}

void MapCanvas::setBlame(analysis::Blame blame) {
    blame_ = std::move(blame);
    viewport()->update();
}

std::optional<MapItem> MapCanvas::blamedNode() const {
    for (std::size_t at = 0; picture_ && at < picture_->map.nodes.size(); ++at)
        if (picture_->map.nodes[at].name == blame_.service)
            return MapItem{MapItem::Kind::Node, at};
    return std::nullopt;
}

void MapCanvas::followSelection() {
    selected_ = picture_ ? picture_->itemSelectedBy(state_.selection().where) : std::nullopt;
    announce(selected_ ? qs(picture_->nameOf(*selected_)) + ". " + describe(*selected_) : "");
    viewport()->update();
}

double MapCanvas::fittingScale() const {
    const auto size = picture_->layout->size + QSizeF(2 * kMapMargin, 2 * kMapMargin);
    return std::max(std::min({viewport()->width() / size.width(),
                              viewport()->height() / size.height(), double(rowHeight())}),
                    1e-3);
}

double MapCanvas::scale() const {
    return fittingScale() / (to() - from());
}

double MapCanvas::narrowest() const {
    return picture_ ? fittingScale() / (kLargestText * rowHeight()) : 1;
}

int MapCanvas::rowCount() const {
    if (!picture_ || !isZoomed())
        return 0;
    return static_cast<int>(
        std::ceil((picture_->layout->size.height() + 2 * kMapMargin) * scale() / rowHeight()));
}

/// The axis is the viewport's width at the fitting scale, and the map is in its middle. A map that
/// is narrower than the viewport stays in the middle.
QTransform MapCanvas::toViewport() const {
    const auto size = picture_->layout->size * scale();
    const double margin = kMapMargin * scale();
    const double spare = viewport()->width() - size.width();
    const double left = spare >= 2 * margin
                            ? spare / 2
                            : std::clamp(xOf(0.5) - size.width() / 2, spare - margin, margin);
    const double top = std::max((viewport()->height() - size.height()) / 2, margin) - scroll();
    return {scale(), 0, 0, scale(), left, top};
}

/// The axis zooms around the pointer by itself; this keeps the pointer's height in place too.
void MapCanvas::viewMoved() {
    if (!picture_)
        return;
    if (const double before = std::exchange(shownScale_, scale());
        std::abs(shownScale_ / before - 1) > 1e-9) {
        const double y = pointer() ? pointer()->y() : viewport()->height() / 2.0;
        const double height = (picture_->layout->size.height() + 2 * kMapMargin) * before;
        const double above = std::max((viewport()->height() - height) / 2, 0.0);
        restoreView(from(), to(), qRound((scroll() + y - above) / before * shownScale_ - y));
    }
    state_.remember("map", MapViewState{from(), to(), scroll()});
}

void MapCanvas::restore() {
    if (!picture_)
        return viewport()->update();
    const auto view = state_.remembered<MapViewState>("map");
    restoreView(view.from, view.to, view.scroll);
    shownScale_ = scale();
}

void MapCanvas::resizeEvent(QResizeEvent*) {
    restore();
}

QPointF MapCanvas::middleOf(MapItem item) const {
    if (item.kind == MapItem::Kind::Node)
        return picture_->layout->nodes[item.at].center();
    const auto& line = picture_->layout->edges[item.at].line;
    return line[line.size() / 2];
}

QPointF MapCanvas::placeOf(MapItem item) const {
    return toViewport().map(middleOf(item));
}

void MapCanvas::zoomTo(MapItem item) {
    const double width = fittingScale() / rowHeight();
    const auto middle = middleOf(item);
    const double position = 0.5 + (middle.x() - picture_->layout->size.width() / 2) *
                                      fittingScale() / viewport()->width();
    moveView(position - width / 2, position + width / 2);
    verticalScrollBar()->setValue(
        qRound((middle.y() + kMapMargin) * scale() - viewport()->height() / 2.0));
}

void MapCanvas::fitSelected() {
    if (selected_)
        zoomTo(*selected_);
}

std::optional<MapItem> MapCanvas::itemAt(QPointF at) const {
    if (!picture_)
        return std::nullopt;
    const auto& layout = *picture_->layout;
    const auto point = toViewport().inverted().map(at);
    for (std::size_t node = 0; node < layout.nodes.size(); ++node)
        if (layout.nodes[node].contains(point))
            return MapItem{MapItem::Kind::Node, node};
    std::optional<MapItem> nearest;
    double reach = kEdgeReach / scale();
    for (std::size_t call = 0; call < layout.edges.size(); ++call) {
        const auto& edge = layout.edges[call];
        if (!edge.bounds.adjusted(-reach, -reach, reach, reach).contains(point))
            continue;
        const double distance = distanceToLine(edge.line, point);
        if (distance < reach || (!nearest && edge.label.contains(point))) {
            nearest = {MapItem::Kind::Call, call};
            reach = std::min(reach, distance);
        }
    }
    return nearest;
}

QString MapCanvas::describe(MapItem item) const {
    const auto* node = item.kind == MapItem::Kind::Node ? &picture_->map.nodes[item.at] : nullptr;
    auto text = qs(
        describeTraffic(picture_->trafficOf(item), node && node->sendsSpans ? "request" : "call"));
    if (node && !node->sendsSpans)
        text += "\nIt sends no spans, so this is what its callers saw.";
    if (item == blamedNode())
        text += "\nTo blame: " + qs(blame_.reason);
    return text;
}

QString MapCanvas::tooltipAt(QPointF at) const {
    const auto item = itemAt(at);
    return item ? plainTooltip(describe(*item), qs(picture_->nameOf(*item))) : QString();
}

void MapCanvas::clicked(QPointF at) {
    if (picture_)
        emit picked(itemAt(at));
}

void MapCanvas::doubleClicked(QPointF at) {
    if (const auto item = itemAt(at))
        zoomTo(*item);
    else
        showAll();
}

/// The nearest node in an arrow key's direction. With nothing selected, the leftmost.
std::optional<MapItem> MapCanvas::nodeToward(int key) const {
    const auto& nodes = picture_->layout->nodes;
    const QPointF direction = !selected_ || key == Qt::Key_Right ? QPointF(1, 0)
                              : key == Qt::Key_Left              ? QPointF(-1, 0)
                              : key == Qt::Key_Up                ? QPointF(0, -1)
                                                                 : QPointF(0, 1);
    const auto start = selected_ ? middleOf(*selected_) : QPointF(-1, 0);
    std::optional<MapItem> nearest;
    double least = std::numeric_limits<double>::infinity();
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        const auto way = nodes[at].center() - start;
        const double ahead = QPointF::dotProduct(way, direction);
        const double aside = selected_ ? way.manhattanLength() - ahead : 0;
        if (ahead > 1 && ahead + 3 * aside < least) {
            least = ahead + 3 * aside;
            nearest = {MapItem::Kind::Node, at};
        }
    }
    return nearest;
}

void MapCanvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (key == Qt::Key_Return || key == Qt::Key_Enter)
        return fitSelected();
    if (!picture_ || key < Qt::Key_Left || key > Qt::Key_Down)
        return ZoomArea::keyPressEvent(event);
    if (const auto next = nodeToward(key)) {
        if (!viewport()->rect().contains(placeOf(*next).toPoint()))
            zoomTo(*next);
        emit picked(next);
    }
}

} // namespace spanfire::views
