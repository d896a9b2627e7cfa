#include "views/findings/findings_view.h"

#include "model/analysis/explain/report.h"
#include "model/base/markdown.h"
#include "views/findings/evidence.h"
#include "views/findings/finding_page.h"
#include "views/notes/whole_view.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QToolButton>

namespace spanfire::views {
namespace {

using Explained = Result<analysis::Explanation>;

/// The period that is explained belongs to the step of history, so Back returns to its findings.
constexpr auto kRememberedPeriod = "findings.period";

QString secondsText(std::int64_t timeNs) {
    return clockText(timeNs).section('.', 0, 0);
}

} // namespace

auto FindingsView::explainJob(const Question& question) {
    return [question](const query::Dataset& data, std::stop_token stop) {
        return analysis::explain(
            data, question.scope,
            {.sinceNs = question.sinceNs, .limit = question.limit, .endpoint = question.endpoint},
            stop);
    };
}

FindingsView::FindingsView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this), reporter_(state, nullptr),
      list_(new CardList({.open = [this](const auto& finding) { showEvidence(finding); },
                          .showMore =
                              [this] {
                                  limit_ *= 2;
                                  refresh();
                              }})),
      panel_(new ContentOrReason(list_)) {
    setFocusProxy(panel_);
    auto* copy =
        state.actions().add({.id = ActionId::EditCopyReport, .menu = "Edit", .text = "Copy report"},
                            [this] { copyReport(); });
    copy->setToolTip("Copy the findings as Markdown, with the commands that reproduce them");
    inSelection_ = state.actions().add(
        {.menu = "View", .group = 2, .text = "Findings in the selection only", .checkable = true},
        [this] { followSelection(); });
    auto* header = layOutView(this, buildBody());
    header->addWidget(toolButton(inSelection_, "In selection"));
    header->addStretch();
    header->addWidget(toolButton(copy, "Copy report"));

    connect(&state, &AppState::selectionChanged, this, &FindingsView::followSelection);
    connect(&state, &AppState::historyChanged, this, &FindingsView::refresh);
    connect(&state, &AppState::receiverUrlChanged, this, &FindingsView::refresh); // For the advice.
    panel_->showReason("Looking for what stands out…");
    followSelection();
}

QWidget* FindingsView::buildBody() {
    periodText_ = plainLabel({}, Tone::Muted);
    auto* allTime = new QPushButton("All time");
    allTime->setProperty("look", "link");
    connect(allTime, &QPushButton::clicked, this, &FindingsView::forgetPeriod);
    periodBar_ = new QWidget;
    auto* row = new QHBoxLayout(periodBar_);
    const int gap = fontMetrics().height() / 2;
    row->setContentsMargins(gap, 0, gap / 2, gap / 2);
    row->addWidget(periodText_, 1);
    row->addWidget(allTime);
    auto* body = new QWidget;
    auto* column = new QVBoxLayout(body);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(periodBar_);
    column->addWidget(panel_, 1);
    return body;
}

void FindingsView::followSelection() {
    const auto& selection = state_.selection();
    const Period period{selection.fromNs, selection.toNs};
    const bool periodChanged = std::exchange(selectedPeriod_, period) != period;
    if (!showingEvidence_) {
        userSelection_ = selection;
        if (!state_.isRestoring() && (periodChanged || selection == query::Selection{}))
            state_.remember(kRememberedPeriod, period);
    }
    refresh();
}

void FindingsView::forgetPeriod() {
    auto selection = state_.selection();
    selection.fromNs = selection.toNs = std::nullopt;
    state_.select(std::move(selection));
    state_.remember(kRememberedPeriod, Period{});
    refresh();
}

FindingsView::Question FindingsView::question() const {
    Question question{.limit = limit_, .endpoint = adviceEndpoint(state_)};
    if (inSelection_->isChecked()) {
        question.scope = userSelection_;
    } else {
        const auto period = state_.remembered<Period>(kRememberedPeriod);
        question.sinceNs = period.fromNs;
        question.scope.toNs = period.toNs;
    }
    return question;
}

void FindingsView::refresh() {
    markEvidence();
    const auto wanted = question();
    const auto last = std::exchange(asked_, wanted);
    if (last == wanted)
        return;
    if (last && last->limit == wanted.limit)
        list_->verticalScrollBar()->setValue(0);
    showPeriod(wanted);
    runner_.start(explainJob(wanted), [this](Explained explained, const DatasetPtr&) {
        if (!explained)
            panel_->showError(explained.error());
        else if (explained->findings.empty())
            panel_->showReason(qs(analysis::kNothingStandsOut));
        else
            panel_->showContent();
        list_->setExplanation(std::move(explained).value_or(analysis::Explanation{}));
        markEvidence();
    });
}

void FindingsView::showPeriod(const Question& question) {
    const auto& toNs = question.scope.toNs;
    periodBar_->setVisible(!inSelection_->isChecked() && (question.sinceNs || toNs));
    if (question.sinceNs)
        periodText_->setText((toNs ? secondsText(*question.sinceNs) + " to " + secondsText(*toNs)
                                   : "Since " + secondsText(*question.sinceNs)) +
                             ", against the time before");
    else if (toNs)
        periodText_->setText("Until " + secondsText(*toNs));
}

void FindingsView::markEvidence() {
    for (auto* card : list_->cards()) {
        const auto evidence = evidenceOf(card->finding());
        card->setMarked(evidence.selection == state_.selection() &&
                        evidence.sides == state_.comparison());
    }
}

void FindingsView::showEvidence(const analysis::Finding& finding) {
    const QScopedValueRollback<bool> showing(showingEvidence_, true);
    const auto evidence = evidenceOf(finding);
    state_.compare(evidence.sides, evidence.selection);
    state_.selectFrame({finding.functionLabel, finding.path});
    state_.inspect(findingPage(state_, finding));
    for (const auto view : evidence.views)
        state_.raise(view);
}

void FindingsView::copyReport() {
    // Asked anew, since the list does not follow the data while its dock is closed.
    const auto asked = question();
    reporter_.start(explainJob(asked), [this, asked](const Explained& explained,
                                                     const DatasetPtr&) {
        reporter_.cancel();
        const auto findings =
            explained
                ? analysis::markdownReport(explained->findings, commandSources(state_), asked.scope,
                                           asked.sinceNs)
                : "The findings could not be made: " + escapeMarkdown(explained.error().message) +
                      "\n";
        state_.copy(qs(findings) + notesReport(state_));
    });
}

} // namespace spanfire::views
