#pragma once

#include "views/state/query_runner.h"
#include "views/widgets/empty_state.h"
#include "views/widgets/table_view.h"

#include <QWidget>

class QLabel;

namespace spanfire::views {

/// The selected spans, slowest first or, with a frame selected, by what they spent in it. A
/// search that finds spans narrows the list to them.
class SpansView : public QWidget {
public:
    explicit SpansView(AppState& state, QWidget* parent = nullptr);

private:
    struct List;
    struct Question {
        query::Selection selection;
        std::string frame;
        std::string search;

        bool operator==(const Question&) const = default;
    };

    static Result<List> listFor(const query::Dataset& data, const Question& question,
                                std::stop_token stop);
    void refresh();
    void showList(const std::shared_ptr<const List>& list, const DatasetPtr& data);
    void markCurrent();

    AppState& state_;
    QueryRunner runner_;
    TableView* table_;
    ContentOrReason* panel_;
    QLabel* title_;
    QLabel* note_;
    std::optional<Question> asked_;
    bool showsMatches_ = false;
    std::optional<std::string> rankedBy_;
};

} // namespace spanfire::views
