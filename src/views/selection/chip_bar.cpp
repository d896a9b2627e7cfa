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
        : QFrame(&bar), state_(bar.state_), kind_(new ElidedLabel(Tone::Muted)),
          text_(new ElidedLabel), scopes_(addButton(Icon::Down, "Widen or narrow",
                                                    [this, &bar] { bar.showScopes(*this); })) {
        setProperty("look", "chip");

        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(7, 0, 1, 0);
        row->setSpacing(0);
        kind_->setContentsMargins(0, 0, 5, 0);
        kind_->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
        text_->setContentsMargins(0, 0, 2, 0);
        row->addWidget(kind_);
        row->addWidget(text_);
        row->addWidget(scopes_);
        row->addWidget(addButton(Icon::Close, "Remove", [this] { remove(); }));
    }

    void setChip(const Chip& chip) {
        kind_->setText(chip.kind);
        kind_->setHidden(chip.kind.isEmpty());
        text_->setText(oneLine(chip.text));
        scopes_->setVisible(chip.hasScopes);
        remove_ = chip.remove;
        layout()->invalidate();
    }

protected:
    void mousePressEvent(QMouseEvent* event) override {
        if (event->button() == Qt::MiddleButton)
            remove();
        else if (scopes_->isVisible())
            scopes_->click();
    }

private:
    /// On a copy, since the chips are set anew meanwhile.
    void remove() { std::invoke(std::function(remove_), state_); }

    QToolButton* addButton(Icon which, const QString& name, const std::function<void()>& clicked) {
        auto* action = new QAction(icon(which), name, this);
        connect(action, &QAction::triggered, this, clicked);
        auto* button = toolButton(action);
        button->setObjectName(name);
        button->setIconSize(QSize(1, 1) * fontMetrics().ascent());
        button->setFixedSize(QSize(1, 1) * (fontMetrics().height() + 6));
        return button;
    }

    AppState& state_;
    QLabel* kind_;
    QLabel* text_;
    QToolButton* scopes_;
    std::function<void(AppState&)> remove_;
};

ChipBar::ChipBar(AppState& state, QWidget& overflow)
    : state_(state), counter_(state, nullptr), overflow_(overflow),
      hint_(new ElidedLabel(Tone::Muted, this)) {
    setAccessibleName("Selection");
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    setMinimumWidth(12 * fontMetrics().height());
    setFixedHeight(fontMetrics().height() + 7);
    hint_->setContentsMargins(4, 0, 0, 0);
    auto* clear = new QPushButton("Clear", this);
    clear->setProperty("look", "link");
    clear->setFocusPolicy(Qt::TabFocus);
    connect(clear, &QPushButton::clicked, this,
            [&state] { state.actions().trigger(ActionId::GoClear); });
    clear_ = clear;
    connect(&state, &AppState::historyChanged, this, &ChipBar::showChips);
    connect(&state, &AppState::dataChanged, this, &ChipBar::showChips);
    showChips();
}

void ChipBar::showChips() {
    const auto chips = chipsOf(state_);
    while (frames_.size() < chips.size())
        frames_.push_back(new ChipFrame(*this));
    for (std::size_t at = 0; at < frames_.size(); ++at) {
        if (at < chips.size())
            frames_[at]->setChip(chips[at]);
        frames_[at]->setVisible(at < chips.size());
    }
    const auto& data = *state_.data();
    hint_->setText(data.spans().size() > 0
                       ? "Showing everything. Click a span, a service or a value to narrow it."
                       : "Showing everything. Click a thread or a label to narrow it.");
    hint_->setVisible(chips.empty() && (data.profileCount() > 0 || data.spans().size() > 0));
    clear_->setVisible(!chips.empty());
    arrange();
}

void ChipBar::arrange() {
    constexpr int kGap = 3;
    constexpr int kMargin = 6;
    const int line = fontMetrics().height() + 7;
    const int overflowWidth = window()->width() - kMargin;
    QWidget* row = this;
    QPoint next(kGap, 0);
    const auto place = [&](QWidget& item, int roomAfter) {
        const int wide = std::min({item.sizeHint().width(), 36 * fontMetrics().height(),
                                   overflowWidth - kMargin - roomAfter});
        if (next.x() + wide + roomAfter > (row == this ? width() : overflowWidth)) {
            next = {kMargin, row == this ? 0 : next.y() + line + kGap};
            row = &overflow_;
        }
        if (item.parentWidget() != row) {
            item.setParent(row);
            item.show();
        }
        item.setGeometry({next, QSize(wide, line)});
        next.rx() += wide + kGap;
    };
    const auto shown = std::ranges::count(frames_, false, &QWidget::isHidden);
    // The last chip leaves room for Clear, which thus never has a line to itself.
    for (int at = 0; at < shown; ++at)
        place(*frames_[at], at + 1 == shown ? kGap + clear_->sizeHint().width() : 0);
    if (shown > 0)
        place(*clear_, 0);
    hint_->setGeometry(kGap, 0, width() - kGap, line);
    overflow_.setFixedHeight(next.y() + line + kGap);
    overflow_.setVisible(row != this);
}

void ChipBar::resizeEvent(QResizeEvent* /*event*/) {
    arrange();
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
