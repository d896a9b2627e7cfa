#include "views/functions/functions_view.h"

#include "model/base/text.h"
#include "model/base/units.h"

#include "model/layout/frame_names.h"
#include "model/query/search/search.h"
#include "views/flame/flame_query.h"
#include "views/flame/function_actions.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>

namespace spanfire::views {
namespace {

enum FunctionColumn { Function, File, Self, SelfShare, Total, TotalShare };

std::vector<TableColumn> functionColumns() {
    return {{.title = "Function"},
            {.title = "File", .chars = 20, .dropOrder = 3},
            {.title = "Self", .chars = 9, .numeric = true, .help = "In the function itself"},
            {.title = "Self %", .chars = 8, .numeric = true, .dropOrder = 1},
            {.title = "Total",
             .chars = 9,
             .numeric = true,
             .help = "In the function and all that it calls. A recursive call is counted once."},
            {.title = "Total %", .chars = 8, .numeric = true, .dropOrder = 2}};
}

std::string_view fileOfFrame(const query::Dataset& data, query::FrameId frame) {
    const auto& dictionary = data.dictionary();
    const auto file = data.frames()[frame].file;
    return file.empty() ? dictionary[dictionary[data.frames()[frame].mapping].file] : file;
}

} // namespace

struct FunctionsView::Table {
    SampleSummary summary;
    std::vector<query::FunctionRow> rows;

    TableCell cell(const query::Dataset& data, std::size_t at, int column) const {
        const auto& row = rows[at];
        if (column == Function)
            return {.text = qs(data.frames().label(row.frame)),
                    .swatch = std::string(layout::packageOf(data, row.frame))};
        if (const auto file = fileOfFrame(data, row.frame); column == File)
            return {.text = qs(baseName(file)), .dimmed = true, .tooltip = qs(file)};
        const auto& cost = column <= SelfShare ? row.self : row.total;
        const auto value = static_cast<double>(cost.value);
        const auto whole = static_cast<double>(summary.whole());
        if (cost.value == 0)
            return {.text = "–", .dimmed = true};
        if (column == Self || column == Total)
            return {.text = qs(formatValue(value, summary.unit())),
                    .tooltip = costText(cost, summary.unit())};
        return {.text = qs(formatShare(value, whole)),
                .bar = whole == 0 ? 0 : std::abs(value / whole)};
    }

    SortKey sortKey(const query::Dataset& data, std::size_t at, int column) const {
        if (column == Function)
            return data.frames().label(rows[at].frame);
        if (column == File)
            return baseName(fileOfFrame(data, rows[at].frame));
        return std::abs(
            static_cast<double>((column <= SelfShare ? rows[at].self : rows[at].total).value));
    }
};

FunctionsView::FunctionsView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this),
      searcher_(state, this, QueryRunner::Dim::No), table_(new TableView(state, functionColumns())),
      panel_(new ContentOrReason(table_)), title_(new ElidedLabel(Tone::Strong)),
      note_(new ElidedLabel(Tone::Muted)) {
    setFocusProxy(panel_);
    auto* header = layOutView(this, panel_);
    header->addWidget(title_);
    header->addWidget(note_, 1);
    table_->setTextElideMode(Qt::ElideMiddle);
    table_->showGivenOrder(Self);
    table_->setContextMenuPolicy(Qt::CustomContextMenu);
    addFunctionActions(state, table_);
    connect(table_, &QWidget::customContextMenuRequested, this, [this](QPoint at) {
        if (const auto index = table_->indexAt(at); index.isValid())
            emit table_->clicked(index);
        showFunctionMenu(state_, table_, table_->viewport()->mapToGlobal(at));
    });
    connect(table_, &QTableView::doubleClicked, this,
            [this] { state_.actions().trigger(ActionId::FlameSandwich); });
    connect(&state, &AppState::selectionChanged, this, &FunctionsView::refresh);
    connect(&state, &AppState::frameChanged, this, &FunctionsView::markFrame);
    connect(&state, &AppState::searchChanged, this, &FunctionsView::narrow);
    connect(&state, &AppState::searchStepped, this, [this](int direction) {
        if (isOnScreen(this))
            table_->step(direction);
    });
    refresh();
}

void FunctionsView::refresh() {
    runner_.start(
        [selection = state_.selection()](const query::Dataset& data,
                                         std::stop_token stop) -> Result<Table> {
            const auto samples = data.sharedSamples().select(selection, /*keepSamples=*/false,
                                                             /*foldRecursion=*/false, stop);
            SPANFIRE_TRY(samples);
            auto summary = summarizeForView(data, selection, **samples, stop);
            SPANFIRE_TRY(summary);
            return Table{std::move(*summary), query::functionRows((*samples)->tree, data.frames())};
        },
        [this](Result<Table> table, const DatasetPtr& data) {
            data_ = data;
            all_ = table && !table->summary.emptyReason
                       ? makeSharedFreedOffUiThread<const Table>(std::move(*table))
                       : nullptr;
            title_->setText(all_ ? totalText(all_->summary) : "No samples");
            if (!runner_.isRepeat())
                table_->scrollToTop();
            narrow();
            if (all_)
                return;
            note_->clear();
            note_->setToolTip({});
            table_->setRows({});
            if (table)
                showEmptyReason(*panel_, state_, *table->summary.emptyReason);
            else
                showQueryError(*panel_, state_, table.error());
        });
}

void FunctionsView::narrow() {
    if (!all_)
        return searcher_.cancel();
    searcher_.start(
        [all = all_, data = data_, search = query::Search(state_.search().toStdString())](
            const query::Dataset&, std::stop_token) {
            std::vector<std::uint32_t> kept;
            for (std::uint32_t at = 0; at < all->rows.size(); ++at)
                if (search.matches(data->frames().label(all->rows[at].frame)))
                    kept.push_back(at);
            return Result<std::vector<std::uint32_t>>(std::move(kept));
        },
        [this](Result<std::vector<std::uint32_t>> kept, const DatasetPtr&) {
            kept ? showRows(*std::move(kept)) : showQueryError(*panel_, state_, kept.error());
            searcher_.cancel();
        });
}

void FunctionsView::showRows(std::vector<std::uint32_t> rows) {
    const auto kept = std::make_shared<const std::vector<std::uint32_t>>(std::move(rows));
    const auto nameAt = [kept, all = all_, data = data_](std::size_t at) {
        return data->frames().label(all->rows[(*kept)[at]].frame);
    };
    const auto select = [this, nameAt](Move move) {
        return [this, nameAt, move](std::size_t at) {
            state_.selectFrame({.name = std::string(nameAt(at))}, move);
        };
    };
    table_->setRows(
        {.count = kept->size(),
         .cell = [kept, all = all_, data = data_](
                     std::size_t at, int column) { return all->cell(*data, (*kept)[at], column); },
         .sortKey = [kept, all = all_,
                     data = data_](std::size_t at,
                                   int column) { return all->sortKey(*data, (*kept)[at], column); },
         .identity = [nameAt](std::size_t at) { return hashBytes(nameAt(at)); }},
        select(Move::Jump), select(Move::Gradual));
    auto note = qs(countOf(std::ssize(all_->rows), "function"));
    if (query::Search(state_.search().toStdString()).findsNames())
        note = qs(formatCount(std::ssize(*kept))) + " of " + note + " match";
    const auto caveats = briefCaveats(all_->summary);
    note_->setText((caveats + QStringList{note}).join(" · "));
    note_->setToolTip(caveatTooltip(all_->summary));
    setTone(note_, caveats.isEmpty() ? Tone::Muted : Tone::Warning);
    if (kept->empty() && !state_.search().isEmpty())
        panel_->showReason("No function matches “" + state_.search() + "”.",
                           {{"Clear the search", [this] { state_.setSearch({}); }}});
    else
        panel_->showContent();
}

void FunctionsView::markFrame() {
    const auto& name = state_.frame().name;
    table_->mark(name.empty() ? std::nullopt : std::optional(hashBytes(name)), true);
}

} // namespace spanfire::views
