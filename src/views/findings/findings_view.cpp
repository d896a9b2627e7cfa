#include "views/findings/findings_view.h"

#include "model/analysis/explain/report.h"
#include "views/compare/start_comparison.h"
#include "views/findings/finding_page.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QEvent>
#include <QScopedValueRollback>
#include <QToolButton>

namespace spanfire::views {
namespace {

using Findings = Result<std::vector<analysis::Finding>>;

auto explainJob(const AppState& state, const query::Selection& scope) {
    return [scope, endpoint = adviceEndpoint(state)](const query::Dataset& data,
                                                     std::stop_token stop) {
        return analysis::explain(data, scope, {.endpoint = endpoint}, stop)
            .map([](analysis::Explanation all) { return std::move(all.findings); });
    };
}

} // namespace

FindingsView::FindingsView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this), reporter_(state, nullptr),
      list_(new StatementList), panel_(new ContentOrReason(list_)) {
    list_->setAccessibleName("Findings");
    setFocusProxy(panel_);
    auto* copy =
        state.actions().add({.menu = "Edit", .text = "Copy report"}, [this] { copyReport(); });
    copy->setToolTip("Copy the findings as Markdown, with the commands that reproduce them");
    inSelection_ = state.actions().add(
        {.menu = "View", .group = 2, .text = "Findings in the selection only", .checkable = true},
        [this] { refresh(); });
    auto* header = layOutView(this, panel_);
    header->addWidget(toolButton(inSelection_, "In selection"));
    header->addStretch();
    header->addWidget(toolButton(copy, "Copy report"));

    connect(&state, &AppState::selectionChanged, this, [this] {
        if (inSelection_->isChecked() && !showingEvidence_)
            refresh();
        else if (!findings_.empty())
            showFindings();
    });
    connect(&state, &AppState::receiverUrlChanged, this, &FindingsView::refresh); // For the advice.
    panel_->showReason("Looking for what stands out…");
    refresh();
}

void FindingsView::refresh() {
    scope_ = inSelection_->isChecked() ? state_.selection() : query::Selection{};
    runner_.start(explainJob(state_, scope_), [this](const Findings& findings, const DatasetPtr&) {
        findings_ = findings.value_or(std::vector<analysis::Finding>{});
        if (!findings)
            panel_->showError(findings.error());
        else if (findings_.empty())
            panel_->showReason(qs(analysis::kNothingStandsOut));
        else
            showFindings();
    });
}

void FindingsView::showFindings() {
    std::vector<Statement> statements;
    statements.reserve(findings_.size());
    for (const auto& finding : findings_)
        statements.push_back({.title = qs(finding.title),
                              .look = Statement::Look::Strong,
                              .detail = qs(finding.text),
                              .detailLines = statements.empty() ? 4 : 2,
                              .tooltip = qs(finding.text),
                              .startsGroup = true,
                              .marked = finding.selection == state_.selection(),
                              .open = [this, finding] { showEvidence(finding); }});
    list_->setStatements(std::move(statements));
    panel_->showContent();
}

void FindingsView::showEvidence(const analysis::Finding& finding) {
    const QScopedValueRollback<bool> showing(showingEvidence_, true);
    state_.compare(finding.sides, finding.selection);
    if (finding.basis)
        rescale(state_, {finding.basis});
    state_.selectFrame({finding.functionLabel, finding.path});
    state_.inspect(findingPage(state_, finding));
    state_.raise(ViewId::Spans);
    if (!finding.sides && !finding.gap.empty() && finding.gap != "silent")
        state_.raise(ViewId::Flame);
}

void FindingsView::copyReport() {
    // Asked anew, since the list does not follow the data while its dock is closed.
    reporter_.start(explainJob(state_, scope_), [this, scope = scope_](const Findings& findings,
                                                                       const DatasetPtr&) {
        reporter_.cancel();
        if (findings)
            state_.copy(qs(analysis::markdownReport(*findings, commandSources(state_), scope)));
        else
            state_.tell(qs(findings.error().message));
    });
}

} // namespace spanfire::views
