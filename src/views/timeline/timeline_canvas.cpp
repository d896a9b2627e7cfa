#include "views/timeline/timeline_canvas.h"

#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/layout/timeline_layout.h"
#include "model/query/logs/logs.h"
#include "model/query/records.h"
#include "views/selection/chips.h"
#include "views/widgets/labels.h"

#include <QKeyEvent>
#include <QMenu>

#include <algorithm>

namespace spanfire::views {
namespace {

constexpr std::size_t kRememberedTraces = 50;
constexpr double kMarkReach = 5;

struct TraceViewState {
    TraceId trace;
    std::shared_ptr<const std::set<SpanId>> collapsed = std::make_shared<std::set<SpanId>>();
    std::optional<TimeRange> zoom; ///< In time, since late spans stretch the axis.
    int scroll = 0;
};

using TraceViewStates = std::vector<TraceViewState>;

} // namespace

TimelineCanvas::TimelineCanvas(AppState& state, QWidget* parent)
    : ZoomArea(state, parent), state_(state) {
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
    deepest_ =
        waterfall_ ? std::ranges::max(waterfall_->rows, {}, &query::TraceRow::depth).depth : 0;
    restore();
    followSelection(!sameTrace && !state_.isRestoring());
}

void TimelineCanvas::setSilentCalls(std::shared_ptr<const SilentCalls> calls) {
    silent_ = std::move(calls);
    viewport()->update();
}

int TimelineCanvas::rowHeight() const {
    return fontMetrics().height() + 5;
}

double TimelineCanvas::figureWidth() const {
    return fontMetrics().horizontalAdvance("0,000 MiB ");
}

QRectF TimelineCanvas::plotRect() const {
    const double width = viewport()->width();
    const double names = std::min(width * 0.34, 28.0 * fontMetrics().height());
    const double figures = figureWidth() * (waterfall_ && waterfall_->type ? 2 : 1) + 10;
    return {QPointF(std::round(names), fontMetrics().height() + 3),
            QPointF(std::round(width - figures), viewport()->height())};
}

double TimelineCanvas::indentOf(Row row) const {
    // Deep traces are indented less, so that names keep their room.
    const double room = plotRect().left() * 0.45;
    const auto step = std::clamp(room / std::max(deepest_, 1U), 2.0, fontMetrics().height() * 0.75);
    return 4 + std::min(step * waterfall_->rows[row].depth, room);
}

double TimelineCanvas::xOfTime(std::int64_t timeNs) const {
    const auto& axis = waterfall_->time;
    const auto offset = std::max<std::int64_t>(timeNs, 0) - axis.firstNs;
    return xOf(static_cast<double>(offset) / std::max(1.0, static_cast<double>(axis.lengthNs())));
}

std::int64_t TimelineCanvas::timeAt(double x) const {
    const auto& axis = waterfall_->time;
    const auto offset = std::max(positionAt(x), 0.0) * static_cast<double>(axis.lengthNs());
    return offset >= static_cast<double>(axis.lengthNs()) ? axis.lastNs
                                                          : axis.firstNs + std::llround(offset);
}

QRectF TimelineCanvas::lineRect(int line) const {
    const auto top = plotRect().top() + static_cast<double>(line) * rowHeight() - scroll();
    return {QPointF(0, snapped(top)), QPointF(viewport()->width(), snapped(top + rowHeight()))};
}

std::optional<int> TimelineCanvas::lineOf(Row row) const {
    const auto found = std::ranges::lower_bound(shown_, row);
    if (found == shown_.end() || *found != row)
        return std::nullopt;
    return found - shown_.begin();
}

std::optional<TimelineCanvas::Row> TimelineCanvas::rowAt(QPointF at) const {
    const auto offset = at.y() - plotRect().top();
    const auto line = static_cast<int>((offset + scroll()) / rowHeight());
    return offset >= 0 && line < rowCount() ? std::optional(shown_[line]) : std::nullopt;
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
    return {indentOf(*waterfall_->rowOf(span)), line.top(), double(fontMetrics().height()),
            line.height()};
}

QString TimelineCanvas::nameOf(Row row) const {
    const auto span = waterfall_->rows[row].span;
    if (span == query::kNoSpan)
        return "missing parent " + qs(toHex(waterfall_->rows[row].id));
    return oneLine(qs(data_->dictionary()[data_->spans()[span].name]));
}

const std::string* TimelineCanvas::silentPeerOf(Row row) const {
    if (!silent_)
        return nullptr;
    const auto found = silent_->find(waterfall_->rows[row].id);
    return found == silent_->end() ? nullptr : found->second.get();
}

QString TimelineCanvas::describe(Row at) const {
    const auto& row = waterfall_->rows[at];
    if (row.span == query::kNoSpan)
        return "The spans below name this parent, but it has not arrived.";
    const auto& span = data_->spans()[row.span];
    const auto& dictionary = data_->dictionary();
    const auto duration = [](std::int64_t ns) { return formatDuration(static_cast<double>(ns)); };
    QStringList lines{qs(data::serviceName(dictionary, span.resource)),
                      qs(fmt::format("{}, starting at {}", duration(row.time.lengthNs()),
                                     duration(row.time.firstNs - waterfall_->time.firstNs)))};
    std::int64_t criticalNs = 0;
    for (const auto& part : row.critical)
        criticalNs += part.lengthNs();
    if (criticalNs > 0)
        lines.append(qs(duration(criticalNs)) + " on the critical path (underlined)");
    if (const auto& type = waterfall_->type) {
        lines.append(qs(type->name) + ": " + costText(row.withDescendants, type->unit));
        if (row.own != row.withDescendants)
            lines.append("of which its own: " + costText(row.own, type->unit));
    }
    if (row.failed)
        lines.append(("Error " + qs(dictionary[span.statusMessage])).trimmed());
    if (const auto* peer = silentPeerOf(at))
        lines.append("Calls " + qs(*peer) + ", which sends no telemetry");
    lines.removeAll({});
    return lines.join('\n');
}

QString TimelineCanvas::marksNear(Row at, double x) const {
    constexpr qsizetype kMostMarks = 4;
    const auto& row = waterfall_->rows[at];
    const auto& dictionary = data_->dictionary();
    QStringList lines;
    const auto isNear = [&](std::int64_t timeNs) {
        return lines.size() < kMostMarks && std::abs(xOfTime(timeNs) - x) <= kMarkReach;
    };
    for (const auto index : row.logs)
        if (const auto& log = query::logAt(*data_, index); isNear(log.bestTimeNs()))
            lines.append(oneLine(qs(fmt::format("Log {}: {}", query::severityName(dictionary, log),
                                                query::logBody(dictionary, log)))));
    if (row.span != query::kNoSpan)
        for (const auto& event : data_->spans()[row.span].events)
            if (isNear(event.timeNs))
                lines.append("Event: " + oneLine(qs(dictionary[event.name])));
    return lines.join('\n');
}

QString TimelineCanvas::tooltipAt(QPointF at) const {
    const auto row = rowAt(at);
    if (!row && waterfall_ && at.y() < plotRect().top())
        return plainTooltip(
            "Ticks are samples, diamonds events and dots log records.\nThe critical "
            "path is underlined. Hatched calls go to a silent service.");
    if (!row)
        return {};
    const auto marks = marksNear(*row, at.x());
    return plainTooltip(marks.isEmpty() ? describe(*row) : marks, nameOf(*row));
}

void TimelineCanvas::select(Row row) {
    const bool wasComparing = state_.comparison().has_value();
    const auto& picked = waterfall_->rows[row];
    state_.selectSpan(picked.span == query::kNoSpan ? query::SpanRef{waterfall_->trace, picked.id}
                                                    : query::refOf(data_->spans()[picked.span]));
    if (wasComparing)
        state_.raise(ViewId::Flame);
}

void TimelineCanvas::step(int direction) {
    if (shown_.empty())
        return;
    const auto line = selected_ ? lineOf(*selected_) : std::nullopt;
    select(shown_[std::clamp(line ? *line + direction : 0, 0, rowCount() - 1)]);
}

void TimelineCanvas::zoomTo(Row at) {
    const auto& time = waterfall_->rows[at].time;
    const auto from = positionAt(xOfTime(time.firstNs));
    const auto to = positionAt(xOfTime(time.lastNs));
    if (const auto margin = (to - from) / 20; margin > 0)
        moveView(from - margin, to + margin);
}

void TimelineCanvas::fitSelected() {
    if (selected_)
        zoomTo(*selected_);
}

void TimelineCanvas::clicked(QPointF at) {
    const auto row = rowAt(at);
    if (row && waterfall_->rows[*row].size > 1 &&
        expanderOf(waterfall_->rows[*row].id).contains(at))
        toggle(*row);
    else if (row)
        select(*row);
}

void TimelineCanvas::doubleClicked(QPointF at) {
    const auto row = rowAt(at);
    if (!row)
        showAll();
    else if (expanderOf(waterfall_->rows[*row].id).contains(at))
        toggle(*row);
    else
        zoomTo(*row);
}

void TimelineCanvas::setCollapsed(std::set<SpanId> collapsed) {
    collapsed_ = std::make_shared<const std::set<SpanId>>(std::move(collapsed));
    shown_ = layout::unfoldedRows(*waterfall_, *collapsed_);
    updateScrollRange();
    viewport()->update();
    viewMoved();
}

void TimelineCanvas::toggle(Row row) {
    auto collapsed = *collapsed_;
    if (const auto id = waterfall_->rows[row].id; collapsed.erase(id) == 0)
        collapsed.insert(id);
    setCollapsed(std::move(collapsed));
}

void TimelineCanvas::setAllCollapsed(bool collapsed) {
    if (!waterfall_)
        return;
    std::set<SpanId> ids;
    for (const auto& row : waterfall_->rows)
        if (collapsed && row.size > 1)
            ids.insert(row.id);
    setCollapsed(std::move(ids));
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
        auto collapsed = *collapsed_;
        for (auto row = *selected_; waterfall_->rows[row].parent != row;) {
            row = waterfall_->rows[row].parent;
            collapsed.erase(waterfall_->rows[row].id);
        }
        setCollapsed(std::move(collapsed));
    }
    scrollToRow(lineOf(*selected_).value_or(0));
}

void TimelineCanvas::viewMoved() {
    if (!waterfall_)
        return;
    TraceViewState view{waterfall_->trace, collapsed_, std::nullopt, scroll()};
    if (isZoomed())
        view.zoom = TimeRange{timeAt(plotRect().left()), timeAt(plotRect().right())};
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
    collapsed_ = view.collapsed;
    shown_ = layout::unfoldedRows(*waterfall_, *collapsed_);
    const auto position = [&](std::int64_t timeNs) { return positionAt(xOfTime(timeNs)); };
    restoreView(view.zoom ? position(view.zoom->firstNs) : 0,
                view.zoom ? position(view.zoom->lastNs) : 1, view.scroll);
}

void TimelineCanvas::keyPressEvent(QKeyEvent* event) {
    const auto* row = selected_ ? &waterfall_->rows[*selected_] : nullptr;
    const bool open = row && row->size > 1 && !collapsed_->contains(row->id);
    const int key = event->key();
    if (key == Qt::Key_Up || key == Qt::Key_Down)
        step(key == Qt::Key_Up ? -1 : 1);
    else if (row && key == Qt::Key_Left)
        open ? toggle(*selected_) : select(row->parent);
    else if (row && key == Qt::Key_Right && row->size > 1)
        open ? step(1) : toggle(*selected_);
    else if (key == Qt::Key_Return || key == Qt::Key_Enter)
        fitSelected();
    else
        ZoomArea::keyPressEvent(event);
}

void TimelineCanvas::contextMenuEvent(QContextMenuEvent* event) {
    if (const auto row = rowAt(event->pos()); row && event->reason() == QContextMenuEvent::Mouse)
        select(*row);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const auto scope : query::kScopes)
        menu->addAction(state_.actions().find(actionIdOf(scope)));
    menu->addSeparator();
    for (const auto id : {ActionId::ZoomFit, ActionId::ZoomAll, ActionId::TimelineExpand,
                          ActionId::TimelineCollapse, ActionId::TimelineCopyTrace})
        menu->addAction(state_.actions().find(id));
    menu->popup(event->globalPos());
}

} // namespace spanfire::views
