#include "views/flame/flame_view.h"

#include "model/base/units.h"
#include "model/query/spans/spans.h"
#include "views/widgets/labels.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QMenu>
#include <QPushButton>
#include <QToolButton>

namespace spanfire::views {

FlameView::FlameView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this),
      poolCounter_(state, this, QueryRunner::Dim::No), canvas_(new FlameCanvas(state, "flame")),
      callers_(new FlameCanvas(state, "callers", FlameCanvas::Grows::Up)) {
    auto* graphs = new QWidget;
    auto* column = new QVBoxLayout(graphs);
    column->setContentsMargins({});
    column->setSpacing(4);
    column->addWidget(callers_);
    column->addWidget(canvas_);
    callers_->hide();
    graphs->setFocusProxy(canvas_);
    panel_ = new ContentOrReason(graphs);
    setFocusProxy(panel_);
    buildHeader();
    connect(&state, &AppState::selectionChanged, this, &FlameView::refresh);
    connect(&state, &AppState::frameChanged, this, [this] {
        // A click inside the sandwich must not re-centre it while the pointer is on it.
        const bool fromOutside = !canvas_->hasFocus() && !callers_->hasFocus();
        if (request_.mode == FlameMode::Sandwich && fromOutside && !state_.frame().name.empty()) {
            request_.function = state_.frame().name;
            refresh();
        }
    });
    connect(canvas_, &FlameCanvas::searched, this, &FlameView::showNote);
    refresh();
}

void FlameView::buildHeader() {
    auto* header = layOutView(this, panel_);
    total_ = new ElidedLabel(Tone::Strong);
    total_->setObjectName("total");
    note_ = new ElidedLabel(Tone::Muted);
    combination_ = new QToolButton;
    combination_->setFocusPolicy(Qt::TabFocus);
    combination_->setPopupMode(QToolButton::InstantPopup);
    combination_->setMenu(makeKindMenu());
    combination_->setProperty("look", "quiet");
    combination_->setMinimumWidth(1);
    pool_ = new QPushButton;
    pool_->setProperty("look", "link");
    pool_->setFocusPolicy(Qt::TabFocus);
    pool_->setMinimumWidth(1);
    pool_->setToolTip(
        "Few samples make a noisy picture. Show all spans of this operation together.");
    connect(pool_, &QPushButton::clicked, this,
            [this] { state_.actions().trigger(ActionId::ScopeOperation); });
    for (auto* widget : std::initializer_list<QWidget*>{total_, note_, pool_, combination_})
        header->addWidget(widget);
    header->addStretch();
    addModeActions(*header);
    showSummary(nullptr);
    pool_->hide();
}

void FlameView::addModeActions(QBoxLayout& header) {
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(2);
    header.addLayout(buttons);
    const auto add = [&](ActionId id, int group, const QString& text, const QString& key,
                         const std::function<void()>& change) {
        return state_.actions().add({.id = id,
                                     .menu = "Flame graph",
                                     .group = group,
                                     .text = text,
                                     .keys = {key},
                                     .checkable = true},
                                    [this, change] {
                                        change();
                                        state_.raise(ViewId::Flame);
                                        refresh();
                                    });
    };
    auto* modes = new QActionGroup(this);
    const auto addMode = [&](FlameMode mode, ActionId id, const QString& text,
                             const QString& shortText) {
        auto* action = add(id, 0, text, QString::number(modes->actions().size() + 1), [this, mode] {
            request_.mode = mode;
            request_.function = state_.frame().name;
            state_.actions()
                .find(ActionId::FlameInvert)
                ->setEnabled(mode == FlameMode::HeaviestLeft);
        });
        modes->addAction(action)->setChecked(mode == request_.mode);
        buttons->addWidget(toolButton(action, shortText));
    };
    addMode(FlameMode::TimeOrder, ActionId::None, "Time order", "Time");
    addMode(FlameMode::HeaviestLeft, ActionId::FlameHeaviest, "Heaviest left", "Heaviest");
    addMode(FlameMode::Sandwich, ActionId::FlameSandwich, "Sandwich: callers over callees",
            "Sandwich");
    buttons->addSpacing(fontMetrics().height() / 2);
    buttons->addWidget(toolButton(add(ActionId::FlameInvert, 1, "Invert: leaves first", "I",
                                      [this] { request_.inverted = !request_.inverted; }),
                                  "Invert"));
    add(ActionId::FlameFold, 1, "Fold recursion", "R",
        [this] { request_.foldRecursion = !request_.foldRecursion; });
}

QMenu* FlameView::makeKindMenu() {
    const std::tuple<query::Kind, QString> kinds[] = {
        {query::Kind::Delta, "Add them: each covers its own time"},
        {query::Kind::Cumulative, "Last minus first: each counts from the start"},
        {query::Kind::Snapshot, "Take the latest: each is a state"}};
    auto* menu = new QMenu(this);
    auto* group = new QActionGroup(menu);
    for (const auto& [kind, text] : kinds)
        menu->addAction(kindActions_[kind] = group->addAction(
                            state_.actions().add({.menu = "Flame graph/Combine profiles",
                                                  .group = 3,
                                                  .text = text,
                                                  .checkable = true},
                                                 [this, kind] {
                                                     auto selection = state_.selection();
                                                     selection.kind = kind;
                                                     state_.select(std::move(selection));
                                                 })));
    return menu;
}

void FlameView::refresh() {
    request_.selection = state_.selection();
    poolCounter_.cancel();
    runner_.start(
        [request = request_](const query::Dataset& data, std::stop_token stop) {
            return answerFlame(data, request, stop);
        },
        [this](const Result<FlameAnswer>& answer, const DatasetPtr& data) {
            showAnswer(answer, data);
        });
}

void FlameView::showAnswer(const Result<FlameAnswer>& answer, const DatasetPtr& data) {
    const bool hasSamples = answer && !answer->summary.emptyReason;
    const bool inverted = request_.inverted && request_.mode == FlameMode::HeaviestLeft;
    FlamePicture picture{.data = data,
                         .unit = std::string(answer ? answer->summary.unit() : ""),
                         .whole = answer ? answer->summary.whole() : 0,
                         .ofDiffBase = answer && answer->summary.diffBase != 0,
                         .pathsAreCalls = !inverted && request_.mode != FlameMode::Sandwich,
                         .pathsAreUnique = request_.mode != FlameMode::TimeOrder,
                         .showsRoot = request_.mode != FlameMode::Sandwich};
    canvas_->setName(fmt::format("flame {} {} {} {}", static_cast<int>(request_.mode), inverted,
                                 request_.foldRecursion, request_.function));
    picture.layout = answer ? answer->graph : nullptr;
    canvas_->setPicture(picture);
    picture.layout = answer ? answer->callers : nullptr;
    callers_->setPicture(picture);
    callers_->setVisible(picture.layout != nullptr);

    if (!answer)
        showQueryError(*panel_, state_, answer.error());
    else if (!hasSamples)
        showEmptyReason(*panel_, state_, *answer->summary.emptyReason);
    else if (!answer->obstacle.empty())
        panel_->showReason(qs(answer->obstacle),
                           {{"Show heaviest left",
                             [this] { state_.actions().trigger(ActionId::FlameHeaviest); }}});
    else
        panel_->showContent();
    showSummary(hasSamples ? &answer->summary : nullptr);
    if (!runner_.isRepeat() || !hasSamples || answer->offersPool == pool_->isHidden())
        offerPool(hasSamples && answer->offersPool);
}

void FlameView::showSummary(const SampleSummary* summary) {
    total_->setText(summary ? totalText(*summary) : "No samples");
    caveats_ = summary ? briefCaveats(*summary) : QStringList();
    note_->setToolTip(summary ? caveatTooltip(*summary) : QString());
    // Where room is short, a plain sum goes without saying.
    const bool plain = summary && summary->kind == query::Kind::Delta &&
                       (request_.selection.span || request_.mode == FlameMode::Sandwich);
    combination_->setVisible(summary && !plain && !summary->approximate &&
                             !summary->combination.empty());
    if (summary) {
        // With caveats to show, use the shorter text to leave them room.
        const auto words =
            caveats_.isEmpty() ? qs(summary->combination) : qs(nameOf(summary->kind));
        combination_->setText(plainButtonText(words) + " ▾");
        combination_->setToolTip(
            plainTooltip("How the profiles were combined over time. Click to correct it.",
                         qs(summary->combination)));
        kindActions_.at(summary->kind)->setChecked(true);
    }
    showNote();
}

void FlameView::showNote() {
    auto notes = caveats_;
    if (const auto found = canvas_->searchSummary(); !found.isEmpty())
        notes.append(found);
    if (const auto& shown = canvas_->picture().layout; shown && shown->hasNegatives)
        notes.append("orange is positive, blue negative");
    if (callers_->picture().layout)
        notes.append("callers above, callees below");
    if (request_.foldRecursion)
        notes.append("recursion folded");
    note_->setText(notes.join(" · "));
    note_->setVisible(!notes.isEmpty());
    setTone(note_, !caveats_.isEmpty() ? Tone::Warning : Tone::Normal);
}

void FlameView::offerPool(bool offered) {
    if (!offered) {
        poolCounter_.cancel();
        return pool_->hide();
    }
    // Counted apart, since it reads all spans and the graph should not wait for that.
    poolCounter_.start(
        [selection = request_.selection, span = state_.currentSpan()](const query::Dataset& data,
                                                                      std::stop_token stop) {
            const auto pooled = query::withScope(data, selection, span, query::Scope::Operation);
            if (pooled.span)
                return Result<std::size_t>(0);
            return query::selectSpans(data, pooled, stop).map([](const auto& spans) {
                return spans.size();
            });
        },
        [this](const Result<std::size_t>& count, const DatasetPtr&) {
            pool_->setText(qs(
                fmt::format("Few: pool {} (P)", countOf(std::int64_t(count.value_or(0)), "span"))));
            pool_->setVisible(count.value_or(0) > 1);
        });
}

} // namespace spanfire::views
