#include "views/selection/search_popup.h"

#include "model/base/units.h"
#include "model/query/search/search.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QHeaderView>

#include <algorithm>

namespace spanfire::views {

void addMatchChip(AppState& state, const MatchChip& chip) {
    const query::Search search(state.search().toStdString());
    if (!search.findsNames())
        return state.tell("Search for a function first");
    auto selection = state.selection();
    if (auto& patterns = selection.*chip.patterns;
        std::ranges::count(patterns, search.pattern()) == 0)
        patterns.push_back(search.pattern());
    state.setSearch({});
    state.select(std::move(selection));
}

SearchPopup::SearchPopup(AppState& state, QWidget& box)
    : QTreeWidget(&box), state_(state), box_(box) {
    setObjectName("suggestions");
    setAccessibleName("Suggestions");
    setColumnCount(2);
    setHeaderHidden(true);
    setIndentation(0);
    setFocusPolicy(Qt::NoFocus);
    setTextElideMode(Qt::ElideMiddle);
    setAttribute(Qt::WA_NoMousePropagation);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    connect(this, &QTreeWidget::itemClicked, this, &SearchPopup::take);
    hide();
}

void SearchPopup::offer(const query::Suggestions& suggestions) {
    clear();
    rows_.clear();
    addFunctions(suggestions);
    addSpans(suggestions);
    addAttributes(suggestions);
    if (rows_.empty())
        addHeading("Nothing in the selection matches");
    place();
}

void SearchPopup::addHeading(const QString& text) {
    addRow(text, {}, {});
    auto* item = topLevelItem(topLevelItemCount() - 1);
    item->setFlags(Qt::ItemIsEnabled);
    item->setFont(0, boldFont(font()));
    item->setForeground(0, theme().muted);
}

void SearchPopup::addRow(const QString& text, const QString& detail, Row row) {
    auto* item = new QTreeWidgetItem(this, {oneLine(text), detail});
    item->setSizeHint(0, {0, fontMetrics().height() * 7 / 5});
    item->setToolTip(0, plainTooltip(text));
    item->setTextAlignment(1, Qt::Alignment(Qt::AlignRight | Qt::AlignVCenter));
    item->setForeground(1, theme().muted);
    rows_.push_back(std::move(row));
}

void SearchPopup::addFunctions(const query::Suggestions& suggestions) {
    if (suggestions.functionCount == 0)
        return;
    addHeading(qs(countOf(suggestions.functionCount, "function")));
    for (const auto& function : suggestions.functions)
        addRow(qs(function.label), qs(formatShare(function.share, 1)),
               {.take = [this, name = function.label] { state_.selectFrame({name}); }});
    for (const auto& chip : kMatchChips) {
        addRow(chip.text, chip.help, {.take = [this, &chip] {
                   addMatchChip(state_, chip);
                   emit finished();
               }});
        topLevelItem(topLevelItemCount() - 1)->setForeground(0, theme().accent);
    }
}

void SearchPopup::addSpans(const query::Suggestions& suggestions) {
    if (suggestions.spanCount == 0)
        return;
    addHeading(qs(countOf(suggestions.spanCount, "span")));
    for (const auto& operation : suggestions.operations)
        addRow(qs(operation.name), qs(countOf(operation.spans, "span")),
               {.take = [this, name = operation.name] {
                   auto selection = query::forSpanList(state_.selection());
                   selection.operation = name;
                   emit finished();
                   state_.select(std::move(selection));
               }});
    addRow("List the matching spans", {}, {.take = [this] { state_.raise(ViewId::Spans); }});
    topLevelItem(topLevelItemCount() - 1)->setForeground(0, theme().accent);
}

void SearchPopup::addAttributes(const query::Suggestions& suggestions) {
    if (!suggestions.keys.empty() || !suggestions.values.empty())
        addHeading("Filter by");
    for (const auto& key : suggestions.keys) {
        const auto text = qs(key) + "=";
        addRow(text + "…", {}, {text, [this, text] { emit completed(text); }});
    }
    for (const auto& matcher : suggestions.values)
        addRow(qs(toText(matcher)), {}, {qs(toText(matcher)), [this, matcher] {
                                             emit finished();
                                             state_.filter(matcher);
                                         }});
}

void SearchPopup::step(int direction) {
    const auto count = topLevelItemCount();
    auto at = currentItem() ? indexOfTopLevelItem(currentItem()) : direction > 0 ? -1 : count;
    for (int tried = 0; tried < count; ++tried) {
        at = (at + direction + count) % count;
        if (rows_[at].take)
            return setCurrentItem(topLevelItem(at));
    }
}

bool SearchPopup::takeCurrent() {
    const bool isChosen = isVisible() && currentItem();
    if (isChosen)
        take(currentItem());
    return isChosen;
}

void SearchPopup::take(QTreeWidgetItem* item) {
    // A copy, since it may replace the rows.
    if (const auto action = rows_[indexOfTopLevelItem(item)].take) {
        hide();
        action();
    }
}

QString SearchPopup::completion() const {
    if (!isVisible())
        return {};
    if (currentItem())
        return rows_[indexOfTopLevelItem(currentItem())].completion;
    const auto first =
        std::ranges::find_if(rows_, [](const Row& row) { return !row.completion.isEmpty(); });
    return first == rows_.end() ? QString() : first->completion;
}

void SearchPopup::place() {
    auto* top = box_.window();
    if (parentWidget() != top)
        setParent(top);
    const auto corner = box_.mapTo(top, box_.rect().bottomRight()) + QPoint(1, 3);
    const int wide = std::max(box_.width(), std::min(28 * fontMetrics().height(), corner.x()));
    const int wanted = topLevelItemCount() * sizeHintForRow(0) + 2 * frameWidth();
    setGeometry(corner.x() - wide, corner.y(), wide, std::min(wanted, top->height() - corner.y()));
    raise();
    show();
}

} // namespace spanfire::views
