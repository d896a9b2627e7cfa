#include "views/breakdown/breakdown_view.h"

#include "model/query/samples/tree_by_key.h"
#include "model/query/selection/value_check.h"
#include "views/flame/flame_query.h"
#include "views/widgets/labels.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QMenu>
#include <QToolButton>

#include <algorithm>

namespace spanfire::views {
namespace {

std::uint64_t identityOfValue(const std::optional<std::string>& value) {
    return value ? hashBytes(*value) : 0;
}

/// Tells which values of a key the selection's matchers on that key let through.
class KeyFilter {
public:
    KeyFilter(const query::Selection& selection, const std::string& key) {
        for (const auto& matcher : selection.where)
            if (matcher.key == key)
                if (auto check = query::ValueCheck::compile(matcher))
                    checks_.push_back(std::move(*check));
    }

    bool keeps(const std::optional<std::string>& value) const {
        return std::ranges::all_of(checks_, [&](const query::ValueCheck& check) {
            return (value && check.passesText(*value)) != check.isNegated();
        });
    }

private:
    std::vector<query::ValueCheck> checks_;
};

} // namespace

BreakdownView::BreakdownView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this),
      table_(new TableView(state, breakdownColumns())), panel_(new ContentOrReason(table_)),
      keys_(new QComboBox), note_(new ElidedLabel(Tone::Muted)), types_(new QToolButton),
      firstRow_(state.actions().add({.menu = "Flame graph",
                                     .group = 1,
                                     .text = "Split by the Breakdown's key",
                                     .checkable = true},
                                    [this] { toggleFirstRow(); })) {
    setFocusProxy(panel_);
    buildHeader();
    table_->setTextElideMode(Qt::ElideMiddle);
    table_->showGivenOrder(BreakdownTable::Cost);
    connect(&state, &AppState::selectionChanged, this, &BreakdownView::refresh);
    connect(&state, &AppState::breakdownKeyChanged, this, &BreakdownView::refresh);
    connect(&state, &AppState::flameShapeChanged, this, &BreakdownView::showFirstRow);
    refresh();
}

void BreakdownView::buildHeader() {
    keys_->setAccessibleName("Key to split the cost by");
    keys_->setToolTip("A label of the samples, or an attribute of their spans or their process");
    keys_->setPlaceholderText("No keys");
    keys_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    keys_->setMinimumContentsLength(16);
    keys_->setMinimumWidth(6 * fontMetrics().height());
    keys_->setMaxVisibleItems(24);
    connect(keys_, &QComboBox::activated, this, [this](int at) {
        state_.setBreakdownKey(keys_->itemData(at).toString().toStdString());
    });
    auto* menu = new QMenu(types_);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillTypeMenu(*menu); });
    types_->setText("Columns ▾");
    types_->setToolTip("Other sample types to show side by side");
    types_->setProperty("look", "pill");
    types_->setFocusPolicy(Qt::TabFocus);
    types_->setPopupMode(QToolButton::InstantPopup);
    types_->setMenu(menu);
    firstRow_->setToolTip("Make this key's values the first row of the flame graph");
    auto* header = layOutView(this, panel_);
    header->addWidget(keys_);
    header->addWidget(note_, 1);
    header->addWidget(types_);
    header->addWidget(toolButton(firstRow_, "Split flame graph"));
}

void BreakdownView::fillTypeMenu(QMenu& menu) {
    menu.clear();
    if (!shown_)
        return;
    const std::set shown(shown_->beside.begin(), shown_->beside.end());
    for (const auto& entry : data_->types().all()) {
        const bool isSelected = &entry.type == shown_->answer.summary.type;
        const bool isBeside = shown.contains(entry.selector());
        auto* action = menu.addAction(plainButtonText(qs(entry.type.name)), this,
                                      [this, shown, type = entry.selector()] {
                                          beside_ = shown;
                                          if (beside_->erase(type) == 0)
                                              beside_->insert(type);
                                          refresh();
                                      });
        action->setCheckable(true);
        action->setChecked(isSelected || isBeside);
        action->setEnabled(!isSelected && (isBeside || std::ssize(shown) < kMostTypesBeside));
    }
}

void BreakdownView::refresh() {
    const auto& key = state_.breakdownKey();
    const BreakdownRequest request{withoutKey(state_.selection(), key), key, beside_};
    if (std::exchange(asked_, request) == request)
        return showRows();
    runner_.start([request](const query::Dataset& data,
                            std::stop_token stop) { return breakdownTable(data, request, stop); },
                  [this](Result<BreakdownTable> table, const DatasetPtr& data) {
                      present(std::move(table), data);
                  });
}

void BreakdownView::present(Result<BreakdownTable> table, const DatasetPtr& data) {
    const auto oldKey = shown_ ? shown_->key : std::string();
    data_ = data;
    shown_ = table ? makeSharedFreedOffUiThread<const BreakdownTable>(std::move(*table)) : nullptr;
    types_->setVisible(data->types().all().size() > 1);
    showKeys();
    showRows();
    showFirstRow();
    if (!shown_)
        return showQueryError(*panel_, state_, table.error());
    if (shown_->key != oldKey)
        table_->scrollToTop();
    const auto& summary = shown_->answer.summary;
    if (shown_->size() > 0)
        panel_->showContent();
    else if (summary.emptyReason)
        showEmptyReason(*panel_, state_, *summary.emptyReason);
    else
        panel_->showReason("These samples have no labels, such as a thread or a tenant, and belong "
                           "to no service or span. So there is nothing to split their cost by.");
}

void BreakdownView::showKeys() {
    if (keys_->view()->isVisible())
        return; // The user is choosing.
    keys_->clear();
    if (!shown_)
        return;
    auto keys = shown_->keys;
    if (!shown_->key.empty() &&
        std::ranges::count(keys, shown_->key, &answers::BreakdownAnswer::Key::name) == 0)
        keys.push_back({.name = shown_->key});
    // Keys that split the cost come first, by name.
    std::ranges::sort(keys, {}, [](const auto& key) {
        return std::pair(key.distinct <= 1, std::string_view(key.name));
    });
    for (const auto& key : keys)
        keys_->addItem(oneLine(qs(key.name)) + " (" +
                           qs(formatCount(static_cast<std::int64_t>(key.distinct))) + ")",
                       qs(key.name));
    keys_->setCurrentIndex(keys_->findData(qs(shown_->key)));
    keys_->view()->setMinimumWidth(keys_->view()->sizeHintForColumn(0) +
                                   2 * fontMetrics().height());
}

void BreakdownView::showRows() {
    if (!shown_ || shown_->size() == 0) {
        note_->clear();
        return table_->setRows({});
    }
    const auto& answer = shown_->answer;
    const auto titleOf = [](const SampleSummary& summary) {
        return summary.type ? oneLine(qs(summary.type->name)) : QString();
    };
    table_->setColumnTitle(BreakdownTable::Value, oneLine(qs(shown_->key)));
    table_->setColumnTitle(BreakdownTable::Cost, titleOf(answer.summary));
    for (int at = 0; at < kMostTypesBeside; ++at) {
        const bool used = at < std::ssize(answer.beside);
        table_->setColumnShown(BreakdownTable::FirstBeside + at, used);
        if (used)
            table_->setColumnTitle(BreakdownTable::FirstBeside + at,
                                   titleOf(answer.beside[at].summary));
    }
    const auto cell = [shown = shown_, data = data_,
                       filter = KeyFilter(state_.selection(), shown_->key)](std::size_t row,
                                                                            int column) {
        auto made = shown->cell(row, column);
        made.dimmed |= !filter.keeps(shown->valueAt(row));
        return made;
    };
    table_->setRows(
        {.count = shown_->size(),
         .cell = cell,
         .sortKey = [shown = shown_](std::size_t row,
                                     int column) { return shown->sortKey(row, column); },
         .identity =
             [shown = shown_](std::size_t row) { return identityOfValue(shown->valueAt(row)); }},
        [this, shown = shown_](std::size_t row) { toggleFilter(shown->key, shown->valueAt(row)); });
    std::optional<std::uint64_t> marked;
    for (const auto& matcher : state_.selection().where)
        if (matcher == query::matcherFor(shown_->key, matcher.value))
            marked = identityOfValue(matcher.value);
        else if (matcher == query::matcherFor(shown_->key, std::nullopt))
            marked = identityOfValue(std::nullopt);
    table_->mark(marked);

    auto notes = briefCaveats(answer.summary);
    setTone(note_, notes.isEmpty() ? Tone::Muted : Tone::Warning);
    note_->setToolTip(caveatTooltip(answer.summary));
    notes << totalText(answer.summary) << "click to filter, Alt+click to exclude";
    note_->setText(notes.join(" · "));
}

void BreakdownView::toggleFilter(const std::string& key, const std::optional<std::string>& value) {
    auto matcher = query::matcherFor(key, value);
    const bool excludes = QApplication::keyboardModifiers().testFlag(Qt::AltModifier);
    if (excludes)
        matcher = query::opposite(matcher);
    auto selection = state_.selection();
    if (std::erase(selection.where, matcher) == 0) {
        // Exclusions add up; anything else on this key would contradict the new matcher.
        std::erase_if(selection.where, [&](const query::Matcher& old) {
            return old.key == key && !(excludes && old.op == matcher.op);
        });
        selection.where.push_back(matcher);
    }
    state_.setBreakdownKey(key); // With the filter, another key would be suggested.
    state_.select(std::move(selection));
}

void BreakdownView::toggleFirstRow() {
    auto shape = state_.flameShape();
    const auto key = shown_ ? shown_->key : state_.breakdownKey();
    shape.firstRowKey = firstRow_->isChecked() ? key : "";
    state_.setFlameShape(shape);
    if (firstRow_->isChecked())
        state_.raise(key.empty() ? ViewId::Breakdown : ViewId::Flame);
    showFirstRow();
}

void BreakdownView::showFirstRow() {
    const auto& key = state_.flameShape().firstRowKey;
    firstRow_->setChecked(!key.empty() && (!shown_ || shown_->key == key));
}

} // namespace spanfire::views
