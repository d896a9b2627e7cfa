#include "views/flame/flame_canvas.h"

#include "model/base/units.h"
#include "model/layout/frame_names.h"
#include "views/flame/frame_label.h"
#include "views/flame/function_actions.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QKeyEvent>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr double kThinnest = 1.5; ///< Pixels; thinner boxes merge.

constexpr int kFlameMargin = 4;

struct FlameZoom {
    std::optional<query::Selection> selection; ///< The zoom is for this selection only.
    double from = 0;
    double to = 1;
    int scroll = 0;
    std::vector<std::string> path; ///< The path of the box zoomed to, which new data may move.
};

/// How many rows to scroll past so that the heaviest path's end shows. Only rows of the trunk,
/// which nearly every sample shares, may go.
int trunkRowsToSkip(const layout::FlameLayout& graph, int visibleRows) {
    constexpr double kTrunkShare = 0.9;
    constexpr double kHeavyShare = 0.2;
    int trunk = 0;
    int heavy = 0;
    for (layout::BoxIndex box = 0;; ++heavy) {
        const auto [first, end] = graph.childrenOf(box);
        if (first == end || graph.boxes[first].width() < kHeavyShare)
            break;
        box = first;
        trunk += graph.boxes[box].width() >= kTrunkShare ? 1 : 0;
    }
    return std::clamp(heavy + 2 - visibleRows, 0, trunk);
}

/// A wide run of thin boxes is stippled, or it would pass for one box without a name.
void paintMerged(QPainter& painter, const QRectF& rect, const QColor& fill) {
    painter.fillRect(
        rect, QBrush(fill, rect.width() > 4 * kThinnest ? Qt::Dense4Pattern : Qt::SolidPattern));
}

} // namespace

FlameCanvas::FlameCanvas(AppState& state, std::string name, Grows grows, QWidget* parent)
    : ZoomArea(state, parent), state_(state), name_(std::move(name)), grows_(grows),
      searcher_(state, this, QueryRunner::Dim::No) {
    setObjectName(qs(name_));
    setAccessibleName("Flame graph");
    verticalScrollBar()->setInvertedAppearance(grows == Grows::Up);
    verticalScrollBar()->setInvertedControls(grows == Grows::Down);
    addFunctionActions(state, this, [this] { return selectedStack(); });
    addCopyAction(state.actions(), this, [this] { return qs(state_.frame().name); });
    connect(&state, &AppState::frameChanged, this, [this] {
        followFrame();
        if (selected_ && !hasFocus())
            reveal(*selected_);
    });
    connect(&state, &AppState::restored, this, [this] { restoreZoom(false); });
    connect(&state, &AppState::searchChanged, this, &FlameCanvas::startSearch);
    connect(&state, &AppState::searchStepped, this, &FlameCanvas::stepSearch);
}

void FlameCanvas::setPicture(FlamePicture picture) {
    if (picture.layout && picture.layout->boxes.empty())
        picture.layout.reset();
    picture_ = std::move(picture);
    selected_.reset();
    followFrame();
    restoreZoom(true);
    startSearch();
}

void FlameCanvas::setName(std::string name) {
    name_ = std::move(name);
}

int FlameCanvas::rowHeight() const {
    return fontMetrics().height() + 3;
}

int FlameCanvas::rowCount() const {
    return picture_.layout ? static_cast<int>(picture_.layout->rowCount()) - firstRow() : 0;
}

QRectF FlameCanvas::plotRect() const {
    return viewport()->rect().adjusted(kFlameMargin, 1, -kFlameMargin, -1);
}

int FlameCanvas::rowOf(layout::BoxIndex box) const {
    return static_cast<int>(picture_.layout->rowOf(box)) - firstRow();
}

QRectF FlameCanvas::rectOf(double start, double end, int row) const {
    const auto plot = plotRect();
    const auto offset = static_cast<double>(row) * rowHeight() - scroll();
    const auto top =
        grows_ == Grows::Down ? plot.top() + offset : plot.bottom() - offset - rowHeight();
    return {QPointF(snapped(xOf(std::max(start, from()))), snapped(top)),
            QPointF(snapped(xOf(std::min(end, to()))), snapped(top + rowHeight()))};
}

QRectF FlameCanvas::rectOf(layout::BoxIndex box) const {
    const auto& found = picture_.layout->boxes[box];
    if (found.end <= from() || found.start >= to())
        return {};
    return rectOf(found.start, found.end, rowOf(box)) & viewport()->rect();
}

std::optional<layout::BoxIndex> FlameCanvas::boxAt(QPointF at) const {
    const auto plot = plotRect();
    if (!picture_.layout || !plot.contains(at))
        return std::nullopt;
    const auto offset = grows_ == Grows::Down ? at.y() - plot.top() : plot.bottom() - at.y();
    return picture_.layout->boxAt(static_cast<int>((offset + scroll()) / rowHeight()) + firstRow(),
                                  positionAt(at.x()));
}

void FlameCanvas::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().surface);
    const auto pixel = (to() - from()) / std::max(plotRect().width(), 1.0);
    const int last = std::min(rowCount() - 1, (scroll() + viewport()->height()) / rowHeight());
    for (int row = scroll() / rowHeight(); row <= last; ++row)
        for (const auto& piece : layout::visiblePieces(*picture_.layout, row + firstRow(), from(),
                                                       to(), pixel * kThinnest))
            paintPiece(painter, piece, rectOf(piece.start, piece.end, row));
    const auto outline = [&](std::optional<layout::BoxIndex> box, const QPen& pen) {
        if (const auto rect = box ? rectOf(*box) : QRectF(); rect.height() > 0) {
            const auto inset = pen.widthF() / 2;
            painter.setPen(pen);
            painter.drawRect(rect.adjusted(inset, inset, -inset - 1, -inset - 1));
        }
    };
    painter.setRenderHint(QPainter::Antialiasing);
    outline(pointer() ? boxAt(*pointer()) : std::nullopt, QPen(theme().muted, 1));
    outline(selected_, QPen(theme().text, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    paintFocus(painter);
}

void FlameCanvas::paintPiece(QPainter& painter, const layout::FlamePiece& piece,
                             const QRectF& rect) const {
    const auto& layout = *picture_.layout;
    const auto& colours = theme();
    const auto frame = layout.frameOf(piece.box);
    const auto node = layout.boxes[piece.box].node;
    QColor fill;
    if (picture_.fill)
        fill = picture_.fill(node);
    else if (layout.groupOf(piece.box) && !piece.merged)
        fill = colours.selected;
    else if (piece.box == 0 || piece.merged)
        fill = piece.merged ? blend(colours.line, colours.muted, 0.15) : colours.hover;
    else if (layout.hasNegatives)
        fill = layout.tree->total[node].value < 0 ? colours.less : colours.more;
    else
        fill = colours.fillFor(layout::packageOf(*picture_.data, frame));
    const bool dimmed = matches_ && !matches_->touches(layout, piece);
    if (dimmed)
        fill = blend(fill, colours.surface, 0.8);
    else if (matches_ && piece.merged)
        fill = colours.accent;

    const auto hairline = snapped(1);
    auto inner = rect.adjusted(0, 0, rect.width() > 3 ? -hairline : 0, -hairline);
    inner.setWidth(std::max(inner.width(), hairline));
    if (piece.merged)
        return paintMerged(painter, inner, fill);
    painter.fillRect(inner, fill);
    if (frame == selectedFrame_ && piece.box != selected_) // The function's other calls.
        painter.fillRect(inner.adjusted(0, inner.height() - 2, 0, 0), colours.text);
    paintLabel(painter, piece.box, inner, dimmed ? colours.muted : colours.onFill);
}

void FlameCanvas::paintLabel(QPainter& painter, layout::BoxIndex box, const QRectF& rect,
                             const QColor& colour) const {
    const auto& layout = *picture_.layout;
    const auto metrics = fontMetrics();
    painter.setPen(colour);
    const auto [baseline, spare] = paintFrameName(
        painter, metrics, rect, layout.labelOf(box, picture_.data->frames()), !layout.groupOf(box));
    if (spare < 6 * metrics.averageCharWidth())
        return;
    const auto figure =
        picture_.figure
            ? picture_.figure(layout.boxes[box].node)
            : qs(formatValue(static_cast<double>(layout.totalOf(box).value), picture_.unit));
    const int figureWidth = metrics.horizontalAdvance(figure);
    if (figureWidth + metrics.height() <= spare)
        painter.drawText(QPointF(rect.right() - kFrameLabelInset - figureWidth, baseline), figure);
}

QString FlameCanvas::describe(layout::BoxIndex box) const {
    const auto& layout = *picture_.layout;
    const auto node = layout.boxes[box].node;
    if (picture_.tooltip)
        return picture_.tooltip(node);
    const auto line = [&](const char* label, const query::Cost& cost) {
        const auto share =
            formatShare(static_cast<double>(cost.value), static_cast<double>(picture_.whole));
        return label + picture_.textOf(cost) +
               (picture_.hasShares() ? " (" + qs(share) + ")" : QString());
    };
    auto text = line("Total ", layout.tree->total[node]);
    if (picture_.pathsAreCalls)
        text += line("\nSelf ", layout.selfOf(box));
    if (picture_.ofSpans)
        return text;
    const auto& dictionary = picture_.data->dictionary();
    const auto& frame = picture_.data->frames()[layout.frameOf(box)];
    const auto& function = dictionary[frame.function];
    if (frame.kind != query::FrameKind::Unknown)
        text += "\n" + qs(layout::kindText(frame.kind));
    if (const auto file = dictionary[function.file]; !file.empty())
        text += "\n" + qs(file) +
                (function.startLine > 0 ? ":" + QString::number(function.startLine) : "");
    return text;
}

QString FlameCanvas::tooltipAt(QPointF at) const {
    const auto box = boxAt(at);
    if (!box)
        return {};
    return plainTooltip(describe(*box),
                        qs(picture_.layout->labelOf(*box, picture_.data->frames())));
}

void FlameCanvas::select(layout::BoxIndex box, Move move) {
    auto path = layout::callPath(*picture_.layout, picture_.data->frames(), box);
    FrameRef frame{.name = path.empty() ? "" : path.back()};
    if (picture_.pathsAreCalls)
        frame.path = std::move(path);
    selected_ = box;
    state_.selectFrame(std::move(frame), move);
    selected_ = box; // The root is no frame, but the arrow keys go on from it.
    viewport()->update();
}

std::vector<std::string> FlameCanvas::selectedStack() const {
    return selected_ && picture_.isInverted ? picture_.stackOf(*selected_) : state_.frame().path;
}

void FlameCanvas::followFrame() {
    const auto& wanted = state_.frame();
    const auto picked = std::exchange(selected_, std::nullopt);
    selectedFrame_.reset();
    viewport()->update();
    if (!picture_.layout || wanted.name.empty())
        return announce({});
    const auto& frames = picture_.data->frames();
    selectedFrame_ = frames.find(wanted.name);
    if (picked && picture_.layout->frameOf(*picked) == selectedFrame_ && hasFocus() &&
        !state_.isRestoring())
        selected_ = picked;
    else if (picture_.pathsAreCalls && !wanted.path.empty())
        selected_ = layout::findPath(*picture_.layout, frames, wanted.path);
    announce(qs(wanted.name) + (selected_ ? ". " + describe(*selected_) : QString()));
}

void FlameCanvas::reveal(layout::BoxIndex box) {
    const auto& found = picture_.layout->boxes[box];
    const auto width = to() - from();
    if (found.width() < width * 4 / plotRect().width())
        moveView(found.start - 10 * found.width(), found.end + 10 * found.width());
    else if (found.end <= from() || found.start >= to())
        moveView(found.start, found.start + std::max(width, found.width()));
    scrollToRow(rowOf(box));
}

void FlameCanvas::zoomTo(layout::BoxIndex box) {
    const auto& found = picture_.layout->boxes[box];
    zoomed_ = box;
    moveView(found.start, found.end);
    // The box goes near the top if what it calls would not fit otherwise.
    const int top = (rowOf(box) - 2) * rowHeight();
    if (top > scroll() + viewport()->height() / 3 || top < scroll())
        verticalScrollBar()->setValue(top);
}

void FlameCanvas::fitSelected() {
    if (selected_)
        zoomTo(*selected_);
}

void FlameCanvas::clicked(QPointF at) {
    if (picture_.layout)
        select(boxAt(at).value_or(0));
}

void FlameCanvas::doubleClicked(QPointF at) {
    if (picture_.layout)
        zoomTo(boxAt(at).value_or(0));
}

void FlameCanvas::viewMoved() {
    FlameZoom zoom{state_.selection(), from(), to(), scroll()};
    if (zoomed_ && picture_.layout) {
        const auto& box = picture_.layout->boxes[*zoomed_];
        if (std::abs(box.start - from()) + std::abs(box.end - to()) < box.width() * 1e-6)
            zoom.path = layout::pathNames(*picture_.layout, picture_.data->frames(), *zoomed_);
    }
    state_.remember(name_, std::move(zoom));
}

void FlameCanvas::restoreZoom(bool isNewPicture) {
    auto zoom = state_.remembered<FlameZoom>(name_);
    // A followed time range moves by itself, which must not undo the zoom.
    if (zoom.selection && state_.follows()) {
        zoom.selection->fromNs = state_.selection().fromNs;
        zoom.selection->toNs = state_.selection().toNs;
    }
    const bool isNew = zoom.selection != state_.selection();
    if (isNew)
        zoom = {};
    zoomed_.reset();
    if (picture_.layout && !zoom.path.empty())
        zoomed_ = layout::findPath(*picture_.layout, picture_.data->frames(), zoom.path);
    if (zoomed_) {
        zoom.from = picture_.layout->boxes[*zoomed_].start;
        zoom.to = picture_.layout->boxes[*zoomed_].end;
    }
    restoreView(zoom.from, zoom.to, zoom.scroll);
    if (!isNew || !picture_.layout || !isNewPicture)
        return;
    if (picture_.pathsAreCalls)
        verticalScrollBar()->setValue(
            rowHeight() * trunkRowsToSkip(*picture_.layout, viewport()->height() / rowHeight()));
    if (selected_)
        scrollToRow(rowOf(*selected_));
    viewMoved();
}

void FlameCanvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const bool isArrow = key >= Qt::Key_Left && key <= Qt::Key_Down;
    if (key == Qt::Key_Return || key == Qt::Key_Enter)
        return state_.actions().trigger(ActionId::ZoomFit);
    if (!picture_.layout || !isArrow)
        return ZoomArea::keyPressEvent(event);
    const auto& layout = *picture_.layout;
    auto box = selected_.value_or(0);
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        const auto next = key == Qt::Key_Left ? box - 1 : box + 1;
        if (box > 0 && next < layout.boxes.size() && layout.rowOf(next) == layout.rowOf(box))
            box = next;
    } else if ((key == Qt::Key_Up) == (grows_ == Grows::Down)) {
        box = layout.boxes[box].parent;
    } else if (const auto [first, end] = layout.childrenOf(box); first < end) {
        box = first;
    }
    select(box, Move::Gradual);
    reveal(box);
}

void FlameCanvas::contextMenuEvent(QContextMenuEvent* event) {
    if (event->reason() == QContextMenuEvent::Mouse)
        clicked(event->pos());
    const auto* group = selected_ ? picture_.layout->groupOf(*selected_) : nullptr;
    auto* menu = showFunctionMenu(state_, this, event->globalPos());
    if (group && group->filter)
        menu->addAction("Show only " + plainButtonText(qs(group->label)), this,
                        [this, filter = *group->filter] { state_.filter(filter); });
}

void FlameCanvas::startSearch() {
    const query::Search search(state_.search().toStdString());
    if (!search.findsNames() || !picture_.layout || searchedLayout_.lock() != picture_.layout) {
        matches_.reset();
        viewport()->update();
    }
    if (!search.findsNames() || !picture_.layout) {
        searcher_.cancel();
        emit searched();
        return;
    }
    searcher_.start(
        [search, data = picture_.data, shown = picture_.layout](const query::Dataset&,
                                                                std::stop_token stop) {
            return layout::searchFlame(*shown, data->frames(), search, stop);
        },
        [this](Result<layout::FlameMatches> found, const DatasetPtr&) {
            if (!found)
                return;
            matches_ = std::make_shared<const layout::FlameMatches>(std::move(*found));
            searchedLayout_ = picture_.layout;
            viewport()->update();
            emit searched();
        });
}

QString FlameCanvas::searchSummary() const {
    return matches_ ? picture_.summaryOf(*matches_) : QString();
}

void FlameCanvas::stepSearch(int direction) {
    if (!matches_ || matches_->stops.empty() || !isVisible() || !isOnScreen(this) ||
        grows_ == Grows::Up)
        return;
    const auto box = matches_->stopAfter(selected_.value_or(0), direction);
    select(box, Move::Gradual);
    reveal(box);
}

} // namespace spanfire::views
