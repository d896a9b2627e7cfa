#include "views/selection/chip_bar.h"

#include "model/base/units.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QMenu>
#include <QMouseEvent>
#include <QPushButton>
#include <QToolButton>

namespace spanfire::views {

class ChipBar::ChipFrame : public QFrame {
public:
    explicit ChipFrame(ChipBar& bar)
        : kind_(new ElidedLabel(Tone::Muted)), text_(new ElidedLabel),
          scopes_(
              addButton(Icon::Down, "Widen or narrow", [this, &bar] { bar.showScopes(*this); })) {
        setProperty("look", "chip");
        setMaximumWidth(32 * fontMetrics().height());
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(7, 0, 1, 0);
        row->setSpacing(0);
        kind_->setContentsMargins(0, 0, 5, 0);
        kind_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
        text_->setContentsMargins(0, 0, 2, 0);
        row->addWidget(kind_);
        row->addWidget(text_);
        row->addWidget(scopes_);
        row->addWidget(
            addButton(Icon::Close, "Remove", [this] { std::invoke(std::function(remove_)); }));
    }

    void setChip(const Chip& chip) {
        kind_->setText(chip.kind);
        kind_->setHidden(chip.kind.isEmpty());
        text_->setText(oneLine(chip.text));
        scopes_->setVisible(chip.hasScopes);
        remove_ = chip.remove;
    }

protected:
    void mousePressEvent(QMouseEvent* event) override {
        if (event->button() == Qt::MiddleButton)
            std::invoke(std::function(remove_));
        else if (scopes_->isVisible())
            scopes_->click();
    }

private:
    QToolButton* addButton(Icon which, const QString& name, const std::function<void()>& clicked) {
        auto* action = new QAction(icon(which), name, this);
        connect(action, &QAction::triggered, this, clicked);
        auto* button = toolButton(action);
        button->setObjectName(name);
        button->setIconSize(QSize(1, 1) * fontMetrics().ascent());
        button->setFixedSize(QSize(1, 1) * (fontMetrics().height() + 6));
        return button;
    }

    QLabel* kind_;
    QLabel* text_;
    QToolButton* scopes_;
    std::function<void()> remove_;
};

ChipBar::ChipBar(AppState& state, QWidget* parent)
    : QWidget(parent), state_(state), counter_(state, nullptr), row_(new QHBoxLayout(this)) {
    setAccessibleName("Selection");
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setFixedHeight(fontMetrics().height() + 8);
    auto* hint = new ElidedLabel(Tone::Muted);
    hint->setText("Showing everything. Click a span, an entity or an attribute to narrow it.");
    hint->setContentsMargins(4, 0, 0, 0);
    auto* clear = new QPushButton("Clear");
    clear->setProperty("look", "link");
    clear->setFocusPolicy(Qt::TabFocus);
    connect(clear, &QPushButton::clicked, this,
            [&state] { state.actions().trigger(ActionId::GoClear); });
    row_->setContentsMargins({});
    row_->setSpacing(4);
    row_->addWidget(hint_ = hint);
    row_->addWidget(clear_ = clear);
    row_->addStretch();
    connect(&state, &AppState::historyChanged, this, &ChipBar::showChips);
    connect(&state, &AppState::dataChanged, this, &ChipBar::showChips);
    showChips();
}

void ChipBar::showChips() {
    const auto chips = chipsOf(state_);
    while (frames_.size() < chips.size()) {
        row_->insertWidget(static_cast<int>(frames_.size()), new ChipFrame(*this));
        frames_.push_back(static_cast<ChipFrame*>(row_->itemAt(frames_.size())->widget()));
    }
    for (std::size_t at = 0; at < frames_.size(); ++at) {
        if (at < chips.size())
            frames_[at]->setChip(chips[at]);
        frames_[at]->setVisible(at < chips.size());
    }
    hint_->setVisible(chips.empty());
    clear_->setVisible(!chips.empty());
}

void ChipBar::showScopes(const QWidget& under) {
    auto* menu = new QMenu(this);
    menu->setObjectName("scopes");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto span = state_.currentSpan();
    const auto label = [this](query::Scope scope, const QString& count) {
        return QString("%1  (%2)\t%3")
            .arg(nameOf(scope), count,
                 state_.actions().find(actionIdOf(scope))->shortcut().toString());
    };
    for (const auto scope : query::kScopes) {
        auto* action = menu->addAction(label(scope, "counting…"), this, [this, scope, span] {
            state_.select(query::withScope(*state_.data(), state_.selection(), span, scope));
        });
        action->setCheckable(true);
        action->setChecked(scope == query::scopeOf(*state_.data(), state_.selection(), span));
    }
    counter_.start(
        [span, selection = state_.selection()](const query::Dataset& data, std::stop_token stop) {
            return query::scopeCosts(data, selection, span, stop);
        },
        [this, label, shown = QPointer(menu)](const auto& costs, const DatasetPtr&) {
            for (std::size_t at = 0; shown && at < query::kScopes.size(); ++at)
                shown->actions()[at]->setText(label(
                    query::kScopes[at], qs(countOf(costs ? (*costs)[at].samples : 0, "sample"))));
            counter_.cancel();
        });
    menu->popup(under.mapToGlobal(QPoint(0, under.height())));
}

} // namespace spanfire::views
