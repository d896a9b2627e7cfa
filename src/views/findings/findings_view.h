#pragma once

#include "model/analysis/explain/findings.h"
#include "views/state/query_runner.h"
#include "views/widgets/empty_state.h"
#include "views/widgets/statement_list.h"

namespace spanfire::views {

/// What `explain` reports. It covers all of the data unless told otherwise: a click on a finding
/// narrows the selection, and must not take the other findings away.
class FindingsView : public QWidget {
public:
    explicit FindingsView(AppState& state, QWidget* parent = nullptr);

private:
    void refresh();
    void showFindings();
    void showEvidence(const analysis::Finding& finding);
    void copyReport();

    AppState& state_;
    QueryRunner runner_;
    QueryRunner reporter_;
    QAction* inSelection_ = nullptr;
    StatementList* list_;
    ContentOrReason* panel_;
    query::Selection scope_;
    std::vector<analysis::Finding> findings_;
    bool showingEvidence_ = false;
};

} // namespace spanfire::views
