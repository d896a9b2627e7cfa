#include "views/compare/compare_view.h"

#include "model/analysis/compare/diff_text.h"
#include "model/analysis/explain/report.h"
#include "model/base/units.h"
#include "views/compare/diff_summary.h"
#include "views/findings/finding_page.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSplitter>
#include <QToolButton>

namespace spanfire::views {
namespace {

constexpr std::size_t kMostOfferedDeploys = 3;
constexpr std::pair<analysis::Basis, const char*> kBasisTitles[] = {
    {analysis::Basis::Request, "Per request"},
    {analysis::Basis::Second, "Per second"},
    {analysis::Basis::Total, "Raw totals"}};

/// "checkout 4.1.9 (600 requests)"
QString sideCaption(const analysis::Diff& diff, std::size_t side) {
    const auto& summary = diff.summary[side];
    return qs(fmt::format(
        "{} ({})", side == analysis::kBase ? diff.sides.baseLabel : diff.sides.nextLabel,
        summary.requests > 0 ? countOf(static_cast<std::int64_t>(summary.requests), "request")
                             : countOf(summary.total.samples, "sample")));
}

QString asSentence(const std::string& message) {
    const auto text = qs(message);
    return text.left(1).toUpper() + text.mid(1) + ".";
}

} // namespace

CompareView::CompareView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this), starter_(state, nullptr) {
    panel_ = new ContentOrReason(buildBody());
    setFocusProxy(panel_);

    addCompareActions();
    buildHeader();
    connect(&state, &AppState::selectionChanged, this, &CompareView::refresh);
    connect(&state, &AppState::comparisonChanged, this, [this] { chooseBasis({}); });
    connect(&state, &AppState::frameChanged, this, &CompareView::showMarks);
    refresh();
}

QWidget* CompareView::buildBody() {
    summary_ = new StatementList;
    summary_->setAccessibleName("What changed");
    canvas_ = new FlameCanvas(state_, "compare");
    table_ = new TableView(state_, diffColumns());
    auto* graph = new QWidget;
    auto* column = new QVBoxLayout(graph);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(canvas_, 1);
    column->addWidget(new DiffLegend);
    figures_ = new QStackedWidget;
    figures_->addWidget(graph);
    figures_->addWidget(table_);
    figurePanel_ = new ContentOrReason(figures_);

    auto* body = new QSplitter;
    body->addWidget(summary_);
    body->addWidget(figurePanel_);
    body->setChildrenCollapsible(false);
    body->setHandleWidth(3);
    body->setSizes({3800, 6200}); // Larger than any dock, so they act as shares.
    body->setFocusProxy(summary_);
    return body;
}

void CompareView::addCompareActions() {
    auto& actions = state_.actions();
    actions.add({.id = ActionId::CompareStart,
                 .menu = "Compare",
                 .text = "Compare",
                 .keys = {"C"},
                 .icon = Icon::Compare,
                 .onToolbar = true},
                [this] { start(); });
    actions.add(
        {.id = ActionId::ComparePin, .menu = "Compare", .text = "Use the selection as base"},
        [this] { pinBase(); });
    actions.add({.id = ActionId::CompareSwap,
                 .menu = "Compare",
                 .text = "Swap sides",
                 .keys = {"X"},
                 .icon = Icon::Swap},
                [this] { swapSides(); });
    actions.add({.id = ActionId::CompareEnd, .menu = "Compare", .text = "End the comparison"},
                [this] { state_.compare(std::nullopt); });
    actions.add({.id = ActionId::CompareTable,
                 .menu = "Compare",
                 .group = 1,
                 .text = "Show as a table",
                 .checkable = true},
                [this] { showFigure(); });
    actions.add({.id = ActionId::CompareCopy,
                 .menu = "Compare",
                 .group = 1,
                 .text = "Copy as diff command"},
                [this] { copyCommand(); });
    for (const auto& [basis, title] : kBasisTitles)
        actions.add({.id = basisActionId(basis), .menu = "Compare", .group = 2, .text = title},
                    [this, chosen = basis] { chooseBasis(chosen); });
}

void CompareView::buildHeader() {
    auto* header = layOutView(this, panel_);
    sides_ = new ElidedLabel(Tone::Strong);
    basis_ = new QComboBox;
    basis_->setAccessibleName("Basis");
    basis_->setToolTip("What the figures are divided by");
    basis_->setFocusPolicy(Qt::TabFocus);
    for (const auto& [basis, title] : kBasisTitles)
        basis_->addItem(title);
    connect(basis_, &QComboBox::activated, this,
            [this](int index) { chooseBasis(kBasisTitles[index].first); });
    controls_ = new QWidget;
    auto* row = new QHBoxLayout(controls_);
    row->setContentsMargins({});
    row->setSpacing(header->spacing());
    row->addWidget(toolButton(state_.actions().find(ActionId::CompareSwap)));
    row->addWidget(basis_);
    row->addWidget(toolButton(state_.actions().find(ActionId::CompareTable), "Table"));
    header->addWidget(sides_, 1);
    header->addWidget(controls_);
}

DiffRequest CompareView::request() const {
    auto asked = diffRequestOf(*state_.comparison(), state_.selection());
    asked.options.basis = chosenBasis_;
    return asked;
}

void CompareView::chooseBasis(std::optional<analysis::Basis> basis) {
    chosenBasis_ = basis;
    refresh();
}

void CompareView::start() {
    if (const auto base = std::exchange(pinned_, {}); base && *base != state_.selection()) {
        state_.compare(analysis::Sides{*base, state_.selection(), analysis::labelOf(*base),
                                       analysis::labelOf(state_.selection())},
                       {.type = state_.selection().type});
        return;
    }
    starter_.start(
        [selection = state_.selection(), sources = state_.sources()](const query::Dataset& data,
                                                                     std::stop_token stop) {
            return suggestedSides(data, selection, sources, stop);
        },
        [this](const Result<analysis::Sides>& sides, const DatasetPtr&) {
            starter_.cancel(); // New data must not start it again.
            if (sides)
                return state_.compare(*sides);
            if (state_.comparison())
                state_.tell(asSentence(sides.error().message));
            else
                showIdle(asSentence(sides.error().message) + " ");
            state_.raise(ViewId::Compare);
        });
}

void CompareView::swapSides() {
    if (auto sides = state_.comparison()) {
        std::swap(sides->base, sides->next);
        std::swap(sides->baseLabel, sides->nextLabel);
        const auto basis = chosenBasis_;
        state_.compare(std::move(sides));
        chooseBasis(basis);
    }
}

void CompareView::pinBase() {
    pinned_ = state_.selection();
    state_.tell("That is the base. Now select the other side, and press C.");
}

void CompareView::copyCommand() {
    if (!state_.comparison())
        return;
    const auto [sides, options] = request();
    if (const auto flag = analysis::flagWithoutSides(sides); !flag.empty())
        return state_.tell("Not copied: the sides differ in " + qs(flag) +
                           ", which spanfire diff takes only for both");
    state_.copy(qs(analysis::diffCommand(commandSources(state_), sides, options)));
}

void CompareView::enableControls() {
    const bool comparing = state_.comparison().has_value();
    for (const auto id : {ActionId::CompareSwap, ActionId::CompareEnd, ActionId::CompareTable,
                          ActionId::CompareCopy})
        state_.actions().find(id)->setEnabled(comparing);
    for (const auto& [basis, title] : kBasisTitles)
        state_.actions().find(basisActionId(basis))->setEnabled(comparing);
    controls_->setVisible(comparing);
}

void CompareView::refresh() {
    enableControls();
    if (!state_.comparison())
        return showIdle();
    runner_.start(
        [asked = request()](const query::Dataset& data, std::stop_token stop) {
            return analysis::diff(data, asked.sides, asked.options, stop)
                .and_then(
                    [&](analysis::Diff diff) { return drawDiff(data, std::move(diff), stop); });
        },
        [this](const Result<std::shared_ptr<const DrawnDiff>>& drawn, const DatasetPtr& data) {
            drawn_ = drawn.value_or(nullptr);
            if (drawn)
                showDiff(data);
            else
                showFailure(drawn.error());
        });
}

void CompareView::showIdle(const QString& reason) {
    drawn_.reset();
    sides_->setText("No comparison");
    runner_.start(
        [](const query::Dataset& data, std::stop_token) {
            return Result<std::vector<query::Deploy>>(query::deploys(data));
        },
        [this, reason](const Result<std::vector<query::Deploy>>& deploys, const DatasetPtr&) {
            if (!deploys)
                return panel_->showError(deploys.error());
            std::vector<Choice> choices;
            for (const auto& deploy :
                 std::span(*deploys).last(std::min(deploys->size(), kMostOfferedDeploys)))
                choices.push_back(
                    {qs(fmt::format("{} {} → {}", deploy.service, deploy.from, deploy.to)),
                     [this, deploy] { compareVersions(state_, deploy); }});
            choices.push_back({"Use the selection as base", [this] { pinBase(); }});
            panel_->showReason(reason +
                                   "Select slow requests or a time range in the strip, or a pod, "
                                   "and press C to compare that with the rest. Two files can be "
                                   "compared when they are opened together.",
                               choices);
        });
}

void CompareView::showFailure(const Error& error) {
    const auto comparison = *state_.comparison();
    sides_->setText(qs(comparison.baseLabel + " → " + comparison.nextLabel));
    sides_->setToolTip({});
    std::vector<Choice> choices;
    if (error.code == Errc::Usage && chosenBasis_)
        choices.push_back({"Use a basis that fits", [this] { chooseBasis({}); }});
    else if (const query::Selection plain{.type = state_.selection().type};
             state_.selection() != plain)
        choices.push_back({"Clear the selection", [this, plain] { state_.select(plain); }});
    choices.push_back({"End the comparison", [this] { state_.compare(std::nullopt); }});
    panel_->showReason(asSentence(error.message), choices);
}

void CompareView::showDiff(const DatasetPtr& data) {
    using analysis::kBase;
    using analysis::kNext;
    const auto& diff = drawn_->diff;
    sides_->setText(sideCaption(diff, kBase) + " → " + sideCaption(diff, kNext));
    sides_->setToolTip(plainTooltip(
        qs(fmt::format("Base, {}: {}\nNew, {}: {}", diff.sides.baseLabel, describeSide(diff, kBase),
                       diff.sides.nextLabel, describeSide(diff, kNext)))));
    basis_->setCurrentIndex(static_cast<int>(diff.basis));
    canvas_->setPicture(diffPicture(drawn_, data));
    const auto selectRow = [this, drawn = drawn_, data](std::size_t row) {
        state_.selectFrame({std::string(data->frames().label(drawn->diff.functions[row].frame))});
    };
    table_->setRows(diffRows(drawn_, data), selectRow, selectRow);
    showFigure();
    showMarks();
    panel_->showContent();
}

void CompareView::showFigure() {
    if (!drawn_)
        return;
    const bool asTable = state_.actions().find(ActionId::CompareTable)->isChecked();
    figures_->setCurrentIndex(asTable ? 1 : 0);
    if (drawn_->diff.functions.empty())
        figurePanel_->showReason("Neither side has samples, so there is no code to compare.");
    else if (!asTable && drawn_->graph->boxes.empty())
        figurePanel_->showReason("The new side has no samples to draw.",
                                 {{"Swap sides", [this] { swapSides(); }}});
    else
        figurePanel_->showContent();
}

void CompareView::showMarks() {
    if (drawn_)
        summary_->setStatements(summaryOf(state_, drawn_->diff));
    table_->mark(hashBytes(state_.frame().name));
}

} // namespace spanfire::views
