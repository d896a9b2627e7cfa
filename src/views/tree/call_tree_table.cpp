#include "views/tree/call_tree_table.h"

#include "model/base/text.h"
#include "model/layout/frame_names.h"
#include "views/flame/function_actions.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include <algorithm>
#include <map>

namespace spanfire::views {
namespace {

constexpr int kTreePadding = 6;
/// Qt lays open rows out by recursion, which a runaway stack must not exhaust.
constexpr std::size_t kDeepestOpenRow = 1000;

} // namespace

class CallTreeTable::RowHeight : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override {
        return {0, option.fontMetrics.height() * 5 / 4 + 1};
    }
};

CallTreeTable::CallTreeTable(AppState& state, QWidget* parent)
    : QTreeView(parent), state_(state), model_(new CallTreeModel(this)),
      searcher_(state, this, QueryRunner::Dim::No) {
    setModel(model_);
    setItemDelegate(new RowHeight(this));
    setUniformRowHeights(true);
    setIndentation(0);
    setRootIsDecorated(false);
    setExpandsOnDoubleClick(false);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    header()->setStretchLastSection(false);
    header()->setSectionsMovable(false);
    header()->setSectionResizeMode(QHeaderView::Fixed);
    header()->setDefaultSectionSize(11 * fontMetrics().horizontalAdvance('0'));
    header()->setSectionResizeMode(CallTreeModel::Function, QHeaderView::Stretch);
    header()->moveSection(CallTreeModel::Function, CallTreeModel::ColumnCount - 1);

    addFunctionActions(state, this, [this] { return selectedStack(); });
    addCopyAction(state.actions(), this, [this] { return qs(state_.frame().name); });
    state.actions().add({.id = ActionId::TimelineExpand, .scope = this}, [this] {
        if (picture().layout)
            openHeaviestPath(CallTreeModel::boxOf(currentIndex()));
    });
    state.actions().add({.id = ActionId::TimelineCollapse, .scope = this}, [this] { closeAll(); });
    connect(this, &QTreeView::expanded, this, [this](const QModelIndex& at) {
        open_.insert(CallTreeModel::boxOf(at));
        viewport()->update();
    });
    connect(this, &QTreeView::collapsed, this, [this](const QModelIndex& at) {
        open_.erase(CallTreeModel::boxOf(at));
        viewport()->update();
    });
    connect(&state, &AppState::frameChanged, this, &CallTreeTable::followFrame);
    connect(&state, &AppState::viewsRearranged, this, [this] {
        if (missedFrame_)
            followFrame();
    });
    connect(&state, &AppState::searchChanged, this, &CallTreeTable::startSearch);
    connect(&state, &AppState::searchStepped, this, &CallTreeTable::stepSearch);
}

void CallTreeTable::setPicture(FlamePicture next, bool keepPlace) {
    const QScopedValueRollback following(isFollowing_, true);
    const auto old = picture();
    const auto open = std::exchange(open_, {});
    const auto current = CallTreeModel::boxOf(currentIndex());
    const int scroll = verticalScrollBar()->value();
    matches_.reset();
    model_->setPicture(std::move(next));
    startSearch();
    if (!picture().layout)
        return;
    // No figure is longer than the total of the heaviest top row.
    const auto longest = model_->index(0, CallTreeModel::Total).data().toString();
    for (const int column : {CallTreeModel::Total, CallTreeModel::Self})
        setColumnWidth(column,
                       std::max(header()->defaultSectionSize(),
                                fontMetrics().horizontalAdvance(longest) + 2 * kTreePadding));
    scheduleDelayedItemsLayout(); // Until it is done, opening a row lays nothing out.
    if (keepPlace && old.layout) {
        reopen(old, open);
        const auto path = layout::pathNames(*old.layout, old.data->frames(), current);
        setCurrentIndex(model_->indexOf(
            layout::findPath(*picture().layout, picture().data->frames(), path).value_or(0)));
        executeDelayedItemsLayout();
        verticalScrollBar()->setValue(scroll);
        return;
    }
    const auto end = openHeaviestPath(0);
    executeDelayedItemsLayout();
    if (!picture().isInverted)
        scrollTo(model_->indexOf(end));
    isFollowing_ = false;
    followFrame();
}

void CallTreeTable::reopen(const FlamePicture& old, const std::set<layout::BoxIndex>& open) {
    const auto& graph = *picture().layout;
    std::map<layout::BoxIndex, layout::BoxIndex> moved{{0, 0}};
    for (const auto box : open) { // A parent comes before its children.
        const auto parent = moved.find(old.layout->boxes[box].parent);
        if (parent == moved.end())
            continue;
        const auto label = old.layout->labelOf(box, old.data->frames());
        auto [child, end] = graph.childrenOf(parent->second);
        while (child < end && graph.labelOf(child, picture().data->frames()) != label)
            ++child;
        if (child < end) {
            moved[box] = child;
            expand(model_->indexOf(child));
        }
    }
}

/// It stops where a function's own cost outweighs its heaviest callee, or little is left of the
/// cost that it started with. It returns that row.
layout::BoxIndex CallTreeTable::openHeaviestPath(layout::BoxIndex box) {
    constexpr std::size_t kCallersShown = 4;
    constexpr double kLeastShare = 0.05;
    const auto& graph = *picture().layout;
    // Bottom up, the top rows are the answer, and a long path would push them out of sight.
    const auto deepest = picture().isInverted && box == 0 ? kCallersShown : kDeepestOpenRow;
    const auto least = kLeastShare * graph.boxes[box].width();
    while (graph.rowOf(box) < deepest && graph.boxes[box].width() >= least) {
        const auto [first, end] = graph.childrenOf(box);
        if (first == end)
            break;
        expand(model_->indexOf(box));
        const auto own = graph.boxes[box].end - graph.boxes[end - 1].end;
        if (box != 0 && own > graph.boxes[first].width())
            break;
        box = first;
    }
    return box;
}

void CallTreeTable::closeAll() {
    collapseAll();
    open_.clear();
}

void CallTreeTable::reveal(layout::BoxIndex box) {
    const auto& graph = *picture().layout;
    if (graph.rowOf(box) > kDeepestOpenRow)
        return;
    scheduleDelayedItemsLayout();
    for (auto above = graph.boxes[box].parent; above != 0; above = graph.boxes[above].parent)
        expand(model_->indexOf(above));
    executeDelayedItemsLayout();
    setCurrentIndex(model_->indexOf(box));
    scrollTo(currentIndex());
}

void CallTreeTable::followFrame() {
    missedFrame_ = !isOnScreen(this);
    if (isFollowing_ || missedFrame_ || !picture().layout)
        return;
    const QScopedValueRollback following(isFollowing_, true);
    const auto& graph = *picture().layout;
    const auto& frames = picture().data->frames();
    const auto& wanted = state_.frame();
    const auto function = frames.find(wanted.name);
    auto box = layout::findPath(graph, frames,
                                picture().isInverted ? std::vector{wanted.name} : wanted.path)
                   .value_or(0);
    if (box == 0 && function && !picture().isInverted)
        for (layout::BoxIndex at = 1; at < graph.boxes.size(); ++at)
            if (graph.frameOf(at) == function &&
                (box == 0 || graph.boxes[at].width() > graph.boxes[box].width()))
                box = at;
    if (box != 0)
        reveal(box);
    else
        selectionModel()->clear();
}

void CallTreeTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTreeView::currentChanged(current, previous);
    // Qt makes the first row current when the tree gets the focus, without selecting it.
    if (isFollowing_ || !current.isValid() || !move_)
        return;
    const QScopedValueRollback following(isFollowing_, true);
    auto path = layout::callPath(*picture().layout, picture().data->frames(),
                                 CallTreeModel::boxOf(current));
    FrameRef frame{.name = path.empty() ? "" : path.back()};
    if (!picture().isInverted)
        frame.path = std::move(path);
    state_.selectFrame(std::move(frame), *move_);
}

std::vector<std::string> CallTreeTable::selectedStack() const {
    return currentIndex().isValid() && picture().isInverted
               ? picture().stackOf(CallTreeModel::boxOf(currentIndex()))
               : state_.frame().path;
}

QRect CallTreeTable::arrowRectOf(const QModelIndex& index) const {
    constexpr double kMostIndented = 0.5; // Of the column.
    const auto& graph = *picture().layout;
    const auto cell = visualRect(index.siblingAtColumn(CallTreeModel::Function));
    const int side = fontMetrics().height();
    const auto levels = static_cast<double>(open_.empty() ? 1 : graph.rowOf(*open_.rbegin()));
    const double step = std::min(0.8 * side, kMostIndented * cell.width() / levels);
    const auto level = static_cast<double>(graph.rowOf(CallTreeModel::boxOf(index)) - 1);
    return {cell.left() + qRound(step * level), cell.top(), side, cell.height()};
}

void CallTreeTable::drawRow(QPainter* painter, const QStyleOptionViewItem& option,
                            const QModelIndex& index) const {
    const auto& colours = theme();
    const bool isSelected = selectionModel()->isSelected(index);
    const auto back = isSelected ? colours.selected : colours.surface;
    const QRect row(0, option.rect.top(), viewport()->width(), option.rect.height());
    painter->save();
    painter->fillRect(row, back);
    if (isSelected && hasFocus())
        painter->fillRect(0, row.top(), 2, row.height(), colours.accent);
    painter->setRenderHint(QPainter::Antialiasing);
    for (int column = CallTreeModel::Total; column < CallTreeModel::ColumnCount; ++column) {
        const QRect cell(columnViewportPosition(column), row.top(), columnWidth(column),
                         row.height());
        if (column == CallTreeModel::TotalShare) {
            auto bar = QRectF(cell).adjusted(2, 2, -2, -2);
            bar.setLeft(bar.right() - bar.width() * model_->shareOf(CallTreeModel::boxOf(index)));
            painter->setPen(Qt::NoPen);
            painter->setBrush(blend(back, colours.accent, 0.17));
            painter->drawRoundedRect(bar, 2, 2);
        }
        const auto text = index.siblingAtColumn(column).data().toString();
        painter->setPen(text == "–" ? colours.muted : colours.text);
        painter->drawText(cell.adjusted(0, 0, -kTreePadding, 0), Qt::AlignRight | Qt::AlignVCenter,
                          text);
    }
    paintName(*painter, index);
    painter->restore();
}

void CallTreeTable::paintName(QPainter& painter, const QModelIndex& index) const {
    const auto& colours = theme();
    const auto& graph = *picture().layout;
    const auto& data = *picture().data;
    const auto box = CallTreeModel::boxOf(index);
    const auto frame = graph.frameOf(box);
    const auto metrics = fontMetrics();
    const QRectF arrow = arrowRectOf(index);
    if (const auto [first, end] = graph.childrenOf(box); first < end) {
        QRectF square(0, 0, metrics.ascent(), metrics.ascent());
        square.moveCenter(arrow.center());
        paintIcon(painter, open_.contains(box) ? Icon::Down : Icon::Right, square);
    }
    QRectF room(QPointF(arrow.right(), arrow.top()),
                QPointF(viewport()->width() - kTreePadding, arrow.bottom()));
    if (!graph.groupOf(box)) {
        const auto radius = arrow.width() / 4.5;
        painter.setPen(Qt::NoPen);
        painter.setBrush(colours.markFor(layout::packageOf(data, frame)));
        painter.drawEllipse(QPointF(room.left() + radius + 1, room.center().y()), radius, radius);
        room.setLeft(room.left() + 2 * radius + kTreePadding);
    }
    const auto name = metrics.elidedText(oneLine(qs(graph.labelOf(box, data.frames()))),
                                         Qt::ElideMiddle, static_cast<int>(room.width()));
    const int width = metrics.horizontalAdvance(name);
    const bool matches = matches_ && matches_->frames[raw(frame)];
    if (matches)
        painter.fillRect(QRectF(room.left() - 2, room.top() + 1, width + 4, room.height() - 2),
                         blend(colours.surface, colours.more, 0.35));
    painter.setPen(matches_ && !matches ? colours.muted : colours.text);
    painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine, name);
    room.setLeft(room.left() + width + 2 * kTreePadding);
    if (const auto file = oneLine(qs(baseName(data.frames()[frame].file)));
        !picture().ofSpans && metrics.horizontalAdvance(file) <= room.width()) {
        painter.setPen(colours.muted);
        painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine, file);
    }
}

void CallTreeTable::mousePressEvent(QMouseEvent* event) {
    const auto at = event->position().toPoint();
    const auto index = indexAt(at).siblingAtColumn(0);
    if (index.isValid() && event->button() == Qt::LeftButton && arrowRectOf(index).contains(at) &&
        model_->hasChildren(index))
        return setExpanded(index, !isExpanded(index));
    const QScopedValueRollback<std::optional<Move>> byUser(move_, Move::Jump);
    if (index.isValid() && !selectionModel()->isSelected(index)) {
        selectionModel()->clearCurrentIndex();
        setCurrentIndex(index);
    }
}

void CallTreeTable::mouseDoubleClickEvent(QMouseEvent* event) {
    const auto at = event->position().toPoint();
    const auto index = indexAt(at).siblingAtColumn(0);
    if (!index.isValid() || arrowRectOf(index).contains(at))
        return mousePressEvent(event);
    if (isExpanded(index))
        collapse(index);
    else
        openHeaviestPath(CallTreeModel::boxOf(index));
}

void CallTreeTable::keyPressEvent(QKeyEvent* event) {
    const QScopedValueRollback<std::optional<Move>> byUser(move_, Move::Gradual);
    const auto current = currentIndex().siblingAtColumn(0);
    const int key = event->key();
    if (key == Qt::Key_Left && current.isValid() && !isExpanded(current)) {
        if (current.parent().isValid())
            setCurrentIndex(current.parent());
    } else if (key == Qt::Key_Right && isExpanded(current)) {
        setCurrentIndex(model_->index(0, 0, current));
    } else if (key == Qt::Key_Return || key == Qt::Key_Enter) {
        state_.raise(picture().ofSpans ? ViewId::Details : ViewId::Source);
    } else if (key != Qt::Key_Asterisk) { // Qt would open every row below, however many.
        QTreeView::keyPressEvent(event);
    }
}

void CallTreeTable::contextMenuEvent(QContextMenuEvent* event) {
    showFunctionMenu(state_, this, event->globalPos());
}

void CallTreeTable::startSearch() {
    const query::Search search(state_.search().toStdString());
    if (!search.findsNames() || !picture().layout) {
        searcher_.cancel();
        matches_.reset();
        viewport()->update();
        emit searched();
        return;
    }
    searcher_.start(
        [search, data = picture().data, graph = picture().layout](const query::Dataset&,
                                                                  std::stop_token stop) {
            return layout::searchFlame(*graph, data->frames(), search, stop);
        },
        [this](Result<layout::FlameMatches> found, const DatasetPtr&) {
            matches_ = found ? std::optional(std::move(*found)) : std::nullopt;
            searcher_.cancel(); // New data brings a new picture, which is searched anew.
            viewport()->update();
            emit searched();
        });
}

QString CallTreeTable::searchSummary() const {
    return matches_ ? picture().summaryOf(*matches_) : QString();
}

void CallTreeTable::stepSearch(int direction) {
    if (!matches_ || matches_->stops.empty() || !isOnScreen(this))
        return;
    const QScopedValueRollback<std::optional<Move>> byUser(move_, Move::Gradual);
    reveal(matches_->stopAfter(CallTreeModel::boxOf(currentIndex()), direction));
}

} // namespace spanfire::views
