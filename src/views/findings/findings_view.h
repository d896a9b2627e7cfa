#pragma once

#include "views/findings/card_list.h"
#include "views/state/query_runner.h"
#include "views/widgets/empty_state.h"

class QLabel;

namespace spanfire::views {

/// What `explain` reports. It covers all of the data, or explains the time range that the user
/// chose against the time before it. Other parts of the selection count only on request: a click on
/// a finding narrows the selection, and must not take the other findings away.
class FindingsView : public QWidget {
public:
    explicit FindingsView(AppState& state, QWidget* parent = nullptr);

private:
    /// The time range of a selection.
    struct Period {
        std::optional<std::int64_t> fromNs;
        std::optional<std::int64_t> toNs;

        bool operator==(const Period&) const = default;
    };

    struct Question {
        query::Selection scope;
        std::optional<std::int64_t> sinceNs;
        std::size_t limit = 0;
        std::string endpoint;

        bool operator==(const Question&) const = default;
    };

    static auto explainJob(const Question& question);

    QWidget* buildBody();
    void followSelection();
    void forgetPeriod();
    Question question() const;
    void refresh();
    void showPeriod(const Question& question);
    void markEvidence();
    void showEvidence(const analysis::Finding& finding);
    void copyReport();

    AppState& state_;
    QueryRunner runner_;
    QueryRunner reporter_;
    QAction* inSelection_ = nullptr;
    CardList* list_;
    ContentOrReason* panel_;
    QWidget* periodBar_ = nullptr;
    QLabel* periodText_ = nullptr;
    Period selectedPeriod_;          ///< Of the last selection, whoever made it.
    query::Selection userSelection_; ///< The last one that no card made.
    std::size_t limit_ = analysis::ExplainOptions{}.limit;
    std::optional<Question> asked_;
    bool showingEvidence_ = false;
};

} // namespace spanfire::views
