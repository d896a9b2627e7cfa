#include "views/timeline/timeline_canvas.h"

#include "views/selection/chips.h"
#include "views/widgets/labels.h"

#include <QKeyEvent>
#include <QMenu>

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr std::size_t kRememberedTraces = 50;

struct TraceViewState {
    TraceId trace;
    std::shared_ptr<const layout::ToggledRows> toggled = std::make_shared<layout::ToggledRows>();
    std::optional<TimeRange> zoom; ///< In time, since late spans stretch the axis.
    int scroll = 0;
};

using TraceViewStates = std::vector<TraceViewState>;

} // namespace

TimelineCanvas::TimelineCanvas(AppState& state, QWidget* parent)
    : WaterfallArea(state, parent), state_(state) {
    setAccessibleName("Timeline");
    addCopyAction(state.actions(), this, [this] {
        return selected_ ? qs(toHex(waterfall_->rows[*selected_].id)) : QString();
    });
    connect(&state, &AppState::selectionChanged, this,
            [this] { followSelection(!state_.isRestoring()); });
    connect(&state, &AppState::restored, this, &TimelineCanvas::restore);
}

void TimelineCanvas::setWaterfall(DatasetPtr data,
                                  std::shared_ptr<const query::Waterfall> waterfall) {
    const bool sameTrace = waterfall && waterfall_ && waterfall->trace == waterfall_->trace;
    data_ = std::move(data);
    waterfall_ = std::move(waterfall);
    matches_.clear();
    deepest_ =
        waterfall_ ? std::ranges::max(waterfall_->rows, {}, &query::TraceRow::depth).depth : 0;
    restore();
    followSelection(!sameTrace && !state_.isRestoring());
}

void TimelineCanvas::setSilentCalls(std::shared_ptr<const SilentCalls> calls) {
    silent_ = std::move(calls);
    viewport()->update();
}

void TimelineCanvas::setMatches(std::vector<Row> rows) {
    matches_ = std::move(rows);
    viewport()->update();
}

double TimelineCanvas::headHeight() const {
    return rulerHeight() + fontMetrics().height() + 2;
}

std::optional<int> TimelineCanvas::lineOf(Row row) const {
    const auto found = std::ranges::lower_bound(shown_, row);
    if (found == shown_.end() || *found != row)
        return std::nullopt;
    return found - shown_.begin();
}

std::optional<TimelineCanvas::Row> TimelineCanvas::rowAt(QPointF at) const {
    const auto line = lineAt(at);
    return line ? std::optional(shown_[*line]) : std::nullopt;
}

std::optional<TimelineCanvas::Row> TimelineCanvas::memberAt(Row run, double x) const {
    const auto& rows = waterfall_->rows;
    const auto& members = rows[run].members;
    const auto after = std::ranges::upper_bound(members, timeAt(x), {},
                                                [&](Row row) { return rows[row].time.firstNs; });
    if (x < plotRect().left() || after == members.begin() || !isCollapsed(run))
        return std::nullopt;
    const auto member = *(after - 1);
    return x <= barRect(rows[member].time, {}).right() ? std::optional(member) : std::nullopt;
}

std::optional<TimelineCanvas::Row> TimelineCanvas::criticalRowAt(QPointF at) const {
    const auto plot = plotRect();
    if (!waterfall_ || !QRectF(QPointF(plot.left(), rulerHeight()), plot.topRight()).contains(at))
        return std::nullopt;
    const auto timeNs = timeAt(at.x());
    const auto& rows = waterfall_->rows;
    // The deepest row that is waited for at this time.
    std::optional<Row> found;
    for (Row row = 0; row < (found ? *found + rows[*found].size : rows.size());) {
        const bool holds = rows[row].criticalWithDescendants.contains(timeNs);
        if (holds && rows[row].span != query::kNoSpan)
            found = row;
        row += holds || rows[row].isRun() ? 1 : rows[row].size;
    }
    return found;
}

bool TimelineCanvas::isCollapsed(Row row) const {
    return layout::isCollapsed(waterfall_->rows[row], *toggled_);
}

std::ptrdiff_t TimelineCanvas::matchesIn(Row row) const {
    const auto end = row + (isCollapsed(row) ? waterfall_->rows[row].size : 1);
    return std::ranges::lower_bound(matches_, end) - std::ranges::lower_bound(matches_, row);
}

bool TimelineCanvas::isDimmed(Row row) const {
    return matches_.empty() ? !inScope_[row] : matchesIn(row) == 0;
}

std::optional<query::SpanRef> TimelineCanvas::leadingSpan() const {
    for (auto row = selected_.value_or(0); waterfall_ && row < waterfall_->rows.size(); ++row)
        if (const auto span = waterfall_->rows[row].span; span != query::kNoSpan)
            return query::refOf(data_->spans()[span]);
    return std::nullopt;
}

QRectF TimelineCanvas::rectOf(SpanId span) const {
    const auto row = waterfall_ ? waterfall_->rowOf(span) : std::nullopt;
    const auto line = row ? lineOf(*row) : std::nullopt;
    return line ? lineRect(*line) : QRectF();
}

QRectF TimelineCanvas::expanderOf(SpanId span) const {
    const auto line = rectOf(span);
    if (line.isEmpty())
        return {};
    auto room = nameRect(line, waterfall_->rows[*waterfall_->rowOf(span)].depth, deepest_);
    room.setWidth(fontMetrics().height());
    return room;
}

void TimelineCanvas::select(Row row) {
    const bool wasComparing = state_.comparison().has_value();
    const auto& picked = waterfall_->rows[row];
    state_.selectSpan(picked.span == query::kNoSpan ? query::SpanRef{waterfall_->trace, picked.id}
                                                    : query::refOf(data_->spans()[picked.span]));
    if (wasComparing)
        state_.raise(ViewId::Flame);
}

/// Leaving a run folds it.
void TimelineCanvas::selectParent() {
    const auto parent = waterfall_->rows[*selected_].parent;
    const bool isRun = waterfall_->rows[parent].isRun();
    if (isRun && !isCollapsed(parent))
        toggle(parent);
    select(isRun ? waterfall_->rows[parent].parent : parent);
}

void TimelineCanvas::step(int direction) {
    if (shown_.empty())
        return;
    const auto line = selected_ ? lineOf(*selected_) : std::nullopt;
    auto next = std::clamp(line ? *line + direction : 0, 0, rowCount() - 1);
    // A run is no span. An open one is passed over, and a closed one is entered at its nearer end.
    if (waterfall_->rows[shown_[next]].isRun() && !isCollapsed(shown_[next]))
        next += direction;
    const auto& members = waterfall_->rows[shown_[next]].members;
    select(members.empty() ? shown_[next] : direction > 0 ? members.front() : members.back());
}

void TimelineCanvas::stepToMatch(int direction) {
    if (matches_.empty())
        return;
    const auto count = std::ssize(matches_);
    std::ptrdiff_t next = direction > 0 ? 0 : -1;
    if (selected_)
        next += std::ranges::lower_bound(matches_, *selected_ + (direction > 0 ? 1 : 0)) -
                matches_.begin();
    select(matches_[(next + count) % count]);
}

void TimelineCanvas::fitSelected() {
    if (selected_)
        zoomToTime(waterfall_->rows[*selected_].time);
}

void TimelineCanvas::clicked(QPointF at) {
    const auto row = rowAt(at);
    if (!row) {
        if (const auto critical = criticalRowAt(at))
            select(*critical);
        return;
    }
    const auto& hit = waterfall_->rows[*row];
    if (const auto member = memberAt(*row, at.x()))
        select(*member);
    else if (hit.isRun() || (hit.size > 1 && expanderOf(hit.id).contains(at)))
        toggle(*row);
    else
        select(*row);
}

void TimelineCanvas::doubleClicked(QPointF at) {
    const auto row = rowAt(at);
    if (!row)
        showAll();
    else if (expanderOf(waterfall_->rows[*row].id).contains(at))
        toggle(*row);
    else
        zoomToTime(waterfall_->rows[*row].time);
}

void TimelineCanvas::setToggled(layout::ToggledRows toggled) {
    toggled_ = std::make_shared<const layout::ToggledRows>(std::move(toggled));
    shown_ = layout::unfoldedRows(*waterfall_, *toggled_);
    updateScrollRange();
    viewport()->update();
    viewMoved();
}

void TimelineCanvas::toggle(Row row) {
    auto toggled = *toggled_;
    layout::setCollapsed(waterfall_->rows[row], !isCollapsed(row), toggled);
    setToggled(std::move(toggled));
}

void TimelineCanvas::setAllCollapsed(bool collapsed) {
    if (!waterfall_)
        return;
    layout::ToggledRows toggled;
    for (const auto& row : waterfall_->rows)
        if (row.size > 1)
            layout::setCollapsed(row, collapsed, toggled);
    setToggled(std::move(toggled));
}

void TimelineCanvas::followSelection(bool reveal) {
    selected_.reset();
    viewport()->update();
    if (!waterfall_)
        return;
    const auto& current = state_.currentSpan();
    if (!current.trace || current.trace == waterfall_->trace)
        selected_ = waterfall_->rowOf(current.id, query::findSpan(data_->spans(), current));
    inScope_ = layout::rowsInScope(*data_, *waterfall_, state_.selection());
    announce(selected_ ? nameOf(*selected_) + ". " + describe(*selected_) : QString());
    if (!selected_ || !reveal)
        return;
    if (!lineOf(*selected_)) {
        auto toggled = *toggled_;
        for (auto row = *selected_; waterfall_->rows[row].parent != row;) {
            row = waterfall_->rows[row].parent;
            layout::setCollapsed(waterfall_->rows[row], false, toggled);
        }
        setToggled(std::move(toggled));
    }
    scrollToRow(lineOf(*selected_).value_or(0));
}

void TimelineCanvas::viewMoved() {
    if (!waterfall_)
        return;
    TraceViewState view{waterfall_->trace, toggled_, std::nullopt, scroll()};
    if (isZoomed())
        view.zoom = visibleTime();
    auto views = state_.remembered<TraceViewStates>("timeline");
    std::erase_if(views, [&](const TraceViewState& old) { return old.trace == view.trace; });
    views.insert(views.begin(), std::move(view));
    views.resize(std::min(views.size(), kRememberedTraces));
    state_.remember("timeline", std::move(views));
}

void TimelineCanvas::restore() {
    shown_.clear();
    if (!waterfall_)
        return restoreView(0, 1, 0);
    const auto views = state_.remembered<TraceViewStates>("timeline");
    const auto found = std::ranges::find(views, waterfall_->trace, &TraceViewState::trace);
    const auto view = found == views.end() ? TraceViewState{} : *found;
    toggled_ = view.toggled;
    shown_ = layout::unfoldedRows(*waterfall_, *toggled_);
    const auto position = [&](std::int64_t timeNs) { return positionAt(xOfTime(timeNs)); };
    restoreView(view.zoom ? position(view.zoom->firstNs) : 0,
                view.zoom ? position(view.zoom->lastNs) : 1, view.scroll);
}

void TimelineCanvas::keyPressEvent(QKeyEvent* event) {
    const auto* row = selected_ ? &waterfall_->rows[*selected_] : nullptr;
    const bool open = row && row->size > 1 && !isCollapsed(*selected_);
    const int key = event->key();
    if (key == Qt::Key_Up || key == Qt::Key_Down)
        step(key == Qt::Key_Up ? -1 : 1);
    else if (row && key == Qt::Key_Left)
        open ? toggle(*selected_) : selectParent();
    else if (row && key == Qt::Key_Right && row->size > 1)
        open ? step(1) : toggle(*selected_);
    else if (key == Qt::Key_Return || key == Qt::Key_Enter)
        fitSelected();
    else
        ZoomArea::keyPressEvent(event);
}

void TimelineCanvas::contextMenuEvent(QContextMenuEvent* event) {
    if (const auto row = rowAt(event->pos());
        row && !waterfall_->rows[*row].isRun() && event->reason() == QContextMenuEvent::Mouse)
        select(*row);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const auto scope : query::kScopes)
        menu->addAction(state_.actions().find(actionIdOf(scope)));
    menu->addSeparator();
    for (const auto id : {ActionId::ZoomFit, ActionId::ZoomAll, ActionId::TimelineExpand,
                          ActionId::TimelineCollapse, ActionId::TimelineCopyTrace})
        menu->addAction(state_.actions().find(id));
    menu->addSeparator();
    menu->addActions(commands_);
    menu->popup(event->globalPos());
}

} // namespace spanfire::views
