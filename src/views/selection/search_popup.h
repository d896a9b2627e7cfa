#pragma once

#include "model/query/search/suggestions.h"
#include "views/state/app_state.h"

#include <QTreeWidget>

namespace spanfire::views {

/// What the functions that a search finds can become.
struct MatchChip {
    const char* text;
    const char* help;
    std::vector<std::string> query::Selection::* patterns;
};
inline constexpr MatchChip kMatchChips[] = {
    {"Focus on the matches", "keep only their stacks", &query::Selection::focus},
    {"Ignore the matches", "drop their stacks", &query::Selection::ignore},
    {"Hide the matches", "take them out of stacks", &query::Selection::hide}};

/// Turns the search into that chip.
void addMatchChip(AppState& state, const MatchChip& chip);

/// The suggestions under the search box. It is a child of the window and never has the focus, so
/// that it swallows neither a key nor a click that is meant for something else.
class SearchPopup : public QTreeWidget {
    Q_OBJECT
public:
    SearchPopup(AppState& state, QWidget& box);

    /// Hides if there are none.
    void offer(const query::Suggestions& suggestions);
    /// To the row below (1) or above (-1).
    void step(int direction);
    /// Acts on the row that the arrow keys chose. False if there is none.
    bool takeCurrent();
    /// That row's key or `key=value`, else the first one's; empty if there is none.
    QString completion() const;

signals:
    /// The box should hold this text, and the search go on.
    void completed(const QString& text);
    /// The search has led to a selection, and is over.
    void finished();

private:
    struct Row {
        QString completion;
        std::function<void()> take;
    };

    void addHeading(const QString& text);
    void addRow(const QString& text, const QString& detail, Row row);
    void addFunctions(const query::Suggestions& suggestions);
    void addSpans(const query::Suggestions& suggestions);
    void addAttributes(const query::Suggestions& suggestions);
    void take(QTreeWidgetItem* item);
    void place();

    AppState& state_;
    QWidget& box_;
    std::vector<Row> rows_; ///< One for each item; a heading's is empty.
};

} // namespace spanfire::views
