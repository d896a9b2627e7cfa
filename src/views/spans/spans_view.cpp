#include "views/spans/spans_view.h"

#include "model/base/units.h"
#include "model/data/attributes.h"
#include "model/query/search/span_search.h"
#include "model/query/search/suggestions.h"
#include "model/query/spans/spans.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QBoxLayout>

#include <algorithm>

namespace spanfire::views {
namespace {

enum SpanColumn { Name, Service, Start, Duration, Own, WithDescendants, InFrame };

std::vector<TableColumn> spanColumns() {
    return {
        {.title = "Span"},
        {.title = "Service", .chars = 14, .dropOrder = 1},
        {.title = "Start", .chars = 11, .numeric = true, .help = "In local time", .dropOrder = 2},
        {.title = "Duration", .chars = 9, .numeric = true},
        {.title = "Own",
         .chars = 8,
         .numeric = true,
         .help = "What was sampled in this span itself",
         .dropOrder = 3},
        {.title = "Total",
         .chars = 8,
         .numeric = true,
         .help = "What was sampled in this span and in all spans below it"},
        {.title = "In function",
         .chars = 9,
         .numeric = true,
         .help = "The part of the total that is in the selected function"}};
}

std::uint64_t identityOfSpan(query::SpanRef span) {
    return mixHash(mixHash(mixHash(raw(span.kind), span.startNs), raw(span.id)), span.trace.low);
}

} // namespace

struct SpansView::List {
    struct Row : query::SpanRow {
        query::Cost inFrame;
        std::int64_t ownInFrame = 0;
    };

    std::vector<Row> rows;
    std::optional<query::SampleType> type;
    std::string frame;
    std::int64_t longestNs = 0;
    std::int64_t inFrameCount = 0;
    std::int64_t unmatchedCount = 0; ///< Left out by the search.
    bool isOfMatches = false;

    const query::Cost& costOf(std::size_t at, int column) const {
        return column == Own       ? rows[at].own
               : column == InFrame ? rows[at].inFrame
                                   : rows[at].withDescendants;
    }

    TableCell cell(const query::Dataset& data, std::size_t at, int column) const {
        const auto& span = data.spans()[rows[at].span];
        const auto service = data::serviceName(data.dictionary(), span.resource);
        const bool failed = span.status == data::StatusCode::Error;
        const auto duration = static_cast<double>(span.durationNs());
        switch (column) {
        case Name:
            return {.text = qs(data.dictionary()[span.name]),
                    .icon = failed ? Icon::Error : Icon::None,
                    .colour = failed ? theme().error : QColor()};
        case Service:
            return {.text = qs(service), .swatch = std::string(service)};
        case Start:
            return {.text = clockText(span.startNs),
                    .dimmed = true,
                    .tooltip = clockText(span.startNs, true)};
        case Duration:
            return {.text = qs(formatDuration(duration)),
                    .bar = duration / std::max(1.0, static_cast<double>(longestNs))};
        default:
            const auto& cost = costOf(at, column);
            if (cost.value == 0 || !type)
                return {.text = "–", .dimmed = true};
            const auto value = static_cast<double>(cost.value);
            return {.text = qs(formatValue(value, type->unit)),
                    .bar =
                        column == InFrame ? value / static_cast<double>(rows[0].inFrame.value) : 0,
                    .tooltip = costText(cost, type->unit)};
        }
    }

    SortKey sortKey(const query::Dataset& data, std::size_t at, int column) const {
        const auto& span = data.spans()[rows[at].span];
        switch (column) {
        case Name:
            return data.dictionary()[span.name];
        case Service:
            return data::serviceName(data.dictionary(), span.resource);
        case Start:
            return span.startNs;
        case Duration:
            return span.durationNs();
        default:
            return costOf(at, column).value;
        }
    }
};

SpansView::SpansView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this),
      table_(new TableView(state, spanColumns())), panel_(new ContentOrReason(table_)),
      title_(new ElidedLabel(Tone::Strong)), note_(new ElidedLabel(Tone::Muted)) {
    setFocusProxy(panel_);
    auto* header = layOutView(this, panel_);
    header->addWidget(title_);
    header->addWidget(note_, 1);
    connect(&state, &AppState::selectionChanged, this, &SpansView::refresh);
    connect(&state, &AppState::frameChanged, this, &SpansView::refresh);
    connect(&state, &AppState::searchChanged, this, &SpansView::refresh);
    connect(&state, &AppState::searchStepped, this, [this](int direction) {
        if (showsMatches_ && isOnScreen(this))
            table_->step(direction);
    });
    connect(&state, &AppState::spanStepped, this, [this](int direction) {
        if (isOnScreen(this))
            table_->step(direction);
    });
    refresh();
}

Result<SpansView::List> SpansView::listFor(const query::Dataset& data, const Question& question,
                                           std::stop_token stop) {
    const auto& [selection, frame, typed] = question;
    auto listed = query::listSpans(data, selection, 0, stop);
    SPANFIRE_TRY(listed);
    List list{.frame = frame};
    // A search for a function finds no span, and must not empty the list.
    query::SpanSearch search(data, query::Search(typed));
    const auto matches = [&](const query::SpanRow& row) { return search.matches(row.span); };
    list.isOfMatches = !typed.empty() && std::ranges::any_of(*listed, matches);
    if (list.isOfMatches)
        list.unmatchedCount =
            static_cast<std::int64_t>(std::erase_if(*listed, std::not_fn(matches)));
    if (const auto* type = data.types().find(selection.type).value_or(nullptr))
        list.type = type->type;
    std::vector<query::SpanIndex> spans;
    list.rows.reserve(listed->size());
    for (const auto& row : *listed) {
        list.rows.push_back({row});
        spans.push_back(row.span);
    }
    list.longestNs = spans.empty() ? 0 : data.spans()[spans[0]].durationNs();
    if (frame.empty())
        return list;
    auto focused = selection;
    focused.focus.push_back(query::exactPattern(frame));
    const auto costs = query::spanCosts(data, focused, spans, stop);
    SPANFIRE_TRY(costs);
    for (std::size_t at = 0; at < spans.size(); ++at) {
        list.rows[at].inFrame = (*costs)[at].withDescendants;
        list.rows[at].ownInFrame = (*costs)[at].own.value;
        list.inFrameCount += list.rows[at].inFrame.value != 0 ? 1 : 0;
    }
    // A span's ancestors tie with it, so the span that ran the code itself comes first.
    std::ranges::stable_sort(list.rows, std::greater(), [](const List::Row& row) {
        return std::pair(row.inFrame.value, row.ownInFrame);
    });
    return list;
}

void SpansView::refresh() {
    markCurrent();
    const Question question{query::forSpanList(state_.selection()), state_.frame().name,
                            state_.search().toStdString()};
    if (std::exchange(asked_, question) == question)
        return;
    runner_.start([question](const query::Dataset& data,
                             std::stop_token stop) { return listFor(data, question, stop); },
                  [this](Result<List> list, const DatasetPtr& data) {
                      if (list)
                          return showList(makeSharedFreedOffUiThread<const List>(std::move(*list)),
                                          data);
                      title_->clear();
                      note_->clear();
                      panel_->showError(list.error());
                  });
}

void SpansView::showList(const std::shared_ptr<const List>& list, const DatasetPtr& data) {
    const bool ranked = !list->frame.empty();
    const auto typeName = list->type ? oneLine(qs(list->type->name)).left(16) : QString();
    table_->setColumnTitle(Own, "Own " + typeName);
    table_->setColumnTitle(WithDescendants, "Total " + typeName);
    table_->setColumnShown(Own, list->type.has_value());
    table_->setColumnShown(WithDescendants, list->type.has_value());
    table_->setColumnShown(InFrame, ranked);
    const auto refAt = [list, data](std::size_t at) {
        return query::refOf(data->spans()[list->rows[at].span]);
    };
    if (std::exchange(rankedBy_, list->frame) != list->frame)
        table_->showGivenOrder(ranked ? InFrame : Duration);
    if (!runner_.isRepeat())
        table_->scrollToTop();
    table_->setRows(
        {.count = list->rows.size(),
         .cell = [list, data](std::size_t at, int column) { return list->cell(*data, at, column); },
         .sortKey = [list, data](std::size_t at,
                                 int column) { return list->sortKey(*data, at, column); },
         .identity = [refAt](std::size_t at) { return identityOfSpan(refAt(at)); }},
        [this, refAt](std::size_t at) { state_.openSpan(refAt(at)); },
        [this, refAt](std::size_t at) { state_.selectSpan(refAt(at)); });
    markCurrent();

    showsMatches_ = list->isOfMatches;
    const auto count = std::ssize(list->rows);
    title_->setText(qs(showsMatches_ ? fmt::format("The search finds {} of {}", formatCount(count),
                                                   countOf(count + list->unmatchedCount, "span"))
                                     : countOf(count, "span")));
    QString note;
    if (ranked && list->inFrameCount == 0) // They may have run it: a heap profile names no span.
        note = qs("none has a sample in " + list->frame);
    else if (ranked)
        note = qs(fmt::format("{} of them ran {}", formatCount(list->inFrameCount), list->frame));
    else if (!showsMatches_ && !state_.search().isEmpty())
        note = "none matches the search";
    note_->setText(note.isEmpty() ? note : "· " + note);
    if (!list->rows.empty())
        panel_->showContent();
    else if (data->spans().size() == 0)
        panel_->showReason("No spans yet. Open traces, or press Listen.");
    else
        panel_->showReason(
            "No span matches the selection.",
            {{"Clear the selection", [this] { state_.actions().trigger(ActionId::GoClear); }}});
}

void SpansView::markCurrent() {
    const auto& spans = state_.data()->spans();
    const auto span = query::findSpan(spans, state_.currentSpan());
    table_->mark(span == query::kNoSpan ? std::nullopt
                                        : std::optional(identityOfSpan(query::refOf(spans[span]))));
}

} // namespace spanfire::views
