#include "views/timeline/aligned_canvas.h"

#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/query/spans/trace_waterfall.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QKeyEvent>
#include <QPainter>

#include <algorithm>

namespace spanfire::views {
namespace {

using layout::AlignedRow;

/// A change of self time is coloured from this share of the longer trace.
constexpr double kNotableShare = 0.02;

struct AlignedViewState {
    std::optional<analysis::Sides> sides;
    double from = 0;
    double to = 1;
    int scroll = 0;
};

QString sideDuration(const AlignedRow::Side& side) {
    return side ? qs(formatDuration(static_cast<double>(side.time.lengthNs()))) : "–";
}

QString signedDuration(std::int64_t changeNs) {
    return (changeNs > 0   ? "+"
            : changeNs < 0 ? "−"
                           : "") +
           qs(formatDuration(std::abs(static_cast<double>(changeNs))));
}

} // namespace

AlignedCanvas::AlignedCanvas(AppState& state, QWidget* parent)
    : WaterfallArea(state, parent), state_(state) {
    setAccessibleName("Two traces, aligned");
    connect(&state, &AppState::restored, this, &AlignedCanvas::restore);
}

void AlignedCanvas::setAlignment(DatasetPtr data,
                                 std::shared_ptr<const layout::TraceAlignment> alignment,
                                 bool keepsView) {
    data_ = std::move(data);
    alignment_ = std::move(alignment);
    deepest_ = alignment_ ? std::ranges::max(alignment_->rows, {}, &AlignedRow::depth).depth : 0;
    if (!keepsView || selected_ >= rowCount())
        selected_.reset();
    restore();
}

void AlignedCanvas::viewMoved() {
    state_.remember("aligned", AlignedViewState{state_.comparison(), from(), to(), scroll()});
}

void AlignedCanvas::restore() {
    auto view = state_.remembered<AlignedViewState>("aligned");
    if (view.sides != state_.comparison())
        view = {};
    restoreView(view.from, view.to, view.scroll);
}

int AlignedCanvas::rowCount() const {
    return alignment_ ? static_cast<int>(alignment_->rows.size()) : 0;
}

TimeRange AlignedCanvas::axis() const {
    return {0, std::max(alignment_->baseNs, alignment_->nextNs)};
}

QString AlignedCanvas::nameOf(const AlignedRow& row) const {
    const auto name = [&](query::SpanIndex span) {
        return oneLine(qs(data_->dictionary()[data_->spans()[span].name]));
    };
    const auto own = name(row.anySpan());
    return row.base && name(row.base.span) != own ? name(row.base.span) + " → " + own : own;
}

std::string_view AlignedCanvas::serviceOf(const AlignedRow& row) const {
    return data::serviceName(data_->dictionary(), data_->spans()[row.anySpan()].resource);
}

QString AlignedCanvas::summary() const {
    if (!alignment_)
        return {};
    QStringList facts{qs(fmt::format("base {} (grey), new {}",
                                     formatDuration(static_cast<double>(alignment_->baseNs)),
                                     formatDuration(static_cast<double>(alignment_->nextNs))))};
    if (alignment_->onlyInNext > 0)
        facts.append(qs(countOf(alignment_->onlyInNext, "span")) + " added");
    if (alignment_->onlyInBase > 0)
        facts.append(qs(countOf(alignment_->onlyInBase, "span")) + " gone");
    facts.append("colour marks a change in a span's own time");
    return facts.join(" · ");
}

QString AlignedCanvas::describe(const AlignedRow& row) const {
    const auto line = [&](const QString& title, const AlignedRow::Side& side) {
        if (!side)
            return title + ": no such span";
        const bool failed = data_->spans()[side.span].status == data::StatusCode::Error;
        return QString("%1: %2, of which %3 in no span below it%4")
            .arg(title, sideDuration(side), qs(formatDuration(static_cast<double>(side.selfNs))),
                 failed ? "; failed" : "");
    };
    return QStringList{qs(serviceOf(row)), line("Base", row.base), line("New", row.next),
                       QString("Change: %1, of which %2 in the span itself")
                           .arg(signedDuration(row.changeNs()), signedDuration(row.selfChangeNs()))}
        .join('\n');
}

QString AlignedCanvas::tooltipAt(QPointF at) const {
    const auto line = lineAt(at);
    return line ? plainTooltip(describe(alignment_->rows[*line]), nameOf(alignment_->rows[*line]))
                : QString();
}

void AlignedCanvas::paintEvent(QPaintEvent*) {
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), theme().surface);
    if (!alignment_)
        return;
    if (const auto hovered = pointer() ? lineAt(*pointer()) : std::nullopt)
        painter.fillRect(lineRect(*hovered) & bodyRect(), theme().hover);
    if (selected_)
        painter.fillRect(lineRect(*selected_) & bodyRect(), theme().selected);
    paintRuler(painter, {"Base", "New", "Change"});
    const auto [first, end] = visibleLines();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setClipRect(bodyRect());
    for (int line = first; line < end; ++line)
        paintText(painter, alignment_->rows[line], lineRect(line));
    painter.setClipRect(plotRect().adjusted(-4, 0, 4, 0));
    for (int line = first; line < end; ++line)
        paintBars(painter, alignment_->rows[line], lineRect(line));
    painter.setClipping(false);
    paintFocus(painter);
}

void AlignedCanvas::paintText(QPainter& painter, const AlignedRow& row, const QRectF& line) const {
    const auto& colours = theme();
    auto room = nameRect(line, row.depth, deepest_).adjusted(4, 0, 0, 0);
    room = paintLeading(painter, room, fittedName(nameOf(row), room),
                        row.next ? colours.text : colours.muted);
    paintLeading(painter, room,
                 !row.base   ? "added"
                 : !row.next ? "gone"
                             : oneLine(qs(serviceOf(row))),
                 colours.muted);
    paintFigure(painter, line, 0, sideDuration(row.base), colours.muted);
    paintFigure(painter, line, 1, sideDuration(row.next), colours.text);
    // Every ancestor of a slow span is slower too, so the colour is for the change in self time.
    const double share = static_cast<double>(row.selfChangeNs()) /
                         std::max(static_cast<double>(axis().lengthNs()), 1.0);
    const bool isNotable = std::abs(share) >= kNotableShare && (share > 0) == (row.changeNs() > 0);
    if (isNotable) {
        const double width = (line.right() - plotRect().right()) / figureCount();
        painter.setPen(Qt::NoPen);
        painter.setBrush(blend(colours.surface, share > 0 ? colours.more : colours.less,
                               std::min(0.3 + 2 * std::abs(share), 1.0)));
        painter.drawRoundedRect(line.adjusted(line.width() - width - 3, 1, -3, -1), 3, 3);
    }
    paintFigure(painter, line, 2, signedDuration(row.changeNs()),
                isNotable ? colours.onFill : colours.muted);
}

void AlignedCanvas::paintBars(QPainter& painter, const AlignedRow& row, const QRectF& line) const {
    const auto& colours = theme();
    const double half = line.height() / 2;
    const auto paint = [&](const AlignedRow::Side& side, const QRectF& lane, const QColor& colour,
                           double paler) {
        if (!side)
            return;
        const bool failed = data_->spans()[side.span].status == data::StatusCode::Error;
        painter.fillRect(barRect(side.time, lane),
                         blend(failed ? colours.error : colour, colours.surface, paler));
    };
    paint(row.base, line.adjusted(0, 3, 0, -half - 1), colours.muted, 0.5);
    paint(row.next, line.adjusted(0, half, 0, -3), colours.markFor(serviceOf(row)), 0);
}

void AlignedCanvas::select(int line) {
    selected_ = line;
    const auto& row = alignment_->rows[line];
    announce(nameOf(row) + ". " + describe(row));
    scrollToRow(line);
    viewport()->update();
    state_.inspect(query::refOf(data_->spans()[row.anySpan()]));
}

void AlignedCanvas::openSelected() {
    if (!alignment_)
        return state_.compare(std::nullopt);
    const auto& row = alignment_->rows[selected_.value_or(0)];
    const auto span = query::refOf(data_->spans()[row.anySpan()]);
    state_.compare(std::nullopt,
                   query::withScope(*state_.data(), query::measureOf(state_.selection()), span,
                                    query::Scope::WithDescendants));
    state_.openSpan(span);
}

void AlignedCanvas::clicked(QPointF at) {
    if (const auto line = lineAt(at))
        select(*line);
}

void AlignedCanvas::doubleClicked(QPointF at) {
    if (lineAt(at))
        fitSelected();
    else
        showAll();
}

void AlignedCanvas::fitSelected() {
    if (!selected_)
        return;
    auto time = alignment_->rows[*selected_].base.time;
    time.include(alignment_->rows[*selected_].next.time);
    zoomToTime(time);
}

void AlignedCanvas::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    if (alignment_ && (key == Qt::Key_Up || key == Qt::Key_Down))
        select(selected_ ? std::clamp(*selected_ + (key == Qt::Key_Up ? -1 : 1), 0, rowCount() - 1)
                         : 0);
    else if (selected_ && (key == Qt::Key_Return || key == Qt::Key_Enter))
        openSelected();
    else
        ZoomArea::keyPressEvent(event);
}

} // namespace spanfire::views
