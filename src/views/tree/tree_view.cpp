#include "views/tree/tree_view.h"

#include "views/flame/function_actions.h"
#include "views/widgets/labels.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QToolButton>

namespace spanfire::views {

TreeView::TreeView(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), runner_(state, this), table_(new CallTreeTable(state)),
      panel_(new ContentOrReason(table_)), title_(new ElidedLabel(Tone::Strong)),
      note_(new ElidedLabel(Tone::Muted)) {
    setFocusProxy(panel_);
    auto* header = layOutView(this, panel_);
    header->addWidget(title_);
    header->addWidget(note_, 1);
    addDirectionButtons(*header);
    header->addWidget(hideLibrariesButton(state));
    connect(&state, &AppState::selectionChanged, this, &TreeView::refresh);
    connect(&state, &AppState::flameShapeChanged, this, &TreeView::refresh);
    connect(table_, &CallTreeTable::searched, this, &TreeView::showNote);
    refresh();
}

void TreeView::addDirectionButtons(QBoxLayout& header) {
    auto* group = new QActionGroup(this);
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(2);
    header.addLayout(buttons);
    for (const bool inverted : {false, true}) {
        auto* action = group->addAction(inverted ? "Bottom up" : "Top down");
        action->setToolTip(inverted ? "The functions that were running, then their callers (I)"
                                    : "The outermost functions, then what they call (I)");
        action->setCheckable(true);
        action->setChecked(!inverted);
        connect(action, &QAction::triggered, this, [this, inverted] {
            auto shape = state_.flameShape();
            shape.inverted = inverted;
            state_.setFlameShape(shape);
        });
        connect(&state_, &AppState::flameShapeChanged, action, [this, action, inverted] {
            action->setChecked(state_.flameShape().inverted == inverted);
        });
        buttons->addWidget(toolButton(action, action->text()));
    }
}

void TreeView::refresh() {
    runner_.start(
        [request = FlameRequest{.selection = state_.selection(), .shape = state_.flameShape()}](
            const query::Dataset& data, std::stop_token stop) {
            return answerFlame(data, request, stop);
        },
        [this](const Result<FlameAnswer>& answer, const DatasetPtr& data) {
            present(answer, data);
        });
}

void TreeView::present(const Result<FlameAnswer>& answer, const DatasetPtr& data) {
    const bool hasSamples = answer && !answer->summary.emptyReason;
    title_->setText(hasSamples ? totalText(answer->summary) : "No samples");
    caveats_ = hasSamples ? briefCaveats(answer->summary) : QStringList();
    note_->setToolTip(hasSamples ? caveatTooltip(answer->summary) : QString());
    if (hasSamples && answer->graph) {
        panel_->showContent();
        auto picture = answer->picture(data);
        picture.isInverted = state_.flameShape().inverted;
        return table_->setPicture(std::move(picture), runner_.isRepeat());
    }
    table_->setPicture({}, false);
    if (!answer)
        showQueryError(*panel_, state_, answer.error());
    else if (!hasSamples)
        showEmptyReason(*panel_, state_, *answer->summary.emptyReason);
    else
        panel_->showReason(qs(answer->obstacle),
                           {{"Show all stacks", [this] { state_.setFlameShape({}); }}});
}

void TreeView::showNote() {
    auto notes = caveats_;
    if (const auto found = table_->searchSummary(); !found.isEmpty())
        notes.append(found);
    if (const auto& key = state_.flameShape().firstRowKey; !key.empty())
        notes.append("by " + qs(key));
    if (state_.flameShape().foldRecursion)
        notes.append("recursion folded");
    note_->setText(notes.join(" · "));
    setTone(note_, caveats_.isEmpty() ? Tone::Muted : Tone::Warning);
}

} // namespace spanfire::views
