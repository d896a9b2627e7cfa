#include "views/findings/card_list.h"

#include <QBoxLayout>
#include <QFrame>
#include <QKeyEvent>
#include <QPushButton>
#include <QScrollBar>

#include <algorithm>

namespace spanfire::views {

CardList::CardList(Handlers handlers, QWidget* parent)
    : QScrollArea(parent), handlers_(std::move(handlers)), column_(new QVBoxLayout),
      more_(new QPushButton) {
    const int gap = fontMetrics().height() / 3;
    column_->setContentsMargins(gap, 1, gap, gap);
    column_->setSpacing(gap);
    column_->addWidget(more_);
    column_->addStretch(1);
    more_->setProperty("look", "link");
    connect(more_, &QPushButton::clicked, this, [this] { handlers_.showMore(); });
    auto* page = new QFrame;
    page->setProperty("look", "surface");
    page->setLayout(column_);
    setWidget(page);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAccessibleName("Findings");
}

void CardList::addCard() {
    auto* card = new FindingCard;
    column_->insertWidget(static_cast<int>(cards_.size()), card);
    if (cards_.empty())
        setFocusProxy(card);
    setTabOrder(more_->previousInFocusChain(), card);
    // A copy, since showing the evidence may replace the findings.
    connect(card, &QAbstractButton::clicked, this,
            [this, card] { handlers_.open(analysis::Finding(card->finding())); });
    cards_.push_back(card);
}

void CardList::setExplanation(analysis::Explanation explanation) {
    auto& [findings, omitted] = explanation;
    for (; cards_.size() > findings.size(); cards_.pop_back())
        delete cards_.back();
    while (cards_.size() < findings.size())
        addCard();
    for (std::size_t at = 0; at < findings.size(); ++at)
        cards_[at]->setFinding(std::move(findings[at]));
    more_->setText(QString("Show more (%1 left)").arg(omitted));
    more_->setVisible(omitted > 0);
}

void CardList::keyPressEvent(QKeyEvent* event) {
    const int step = event->key() == Qt::Key_Down ? 1 : event->key() == Qt::Key_Up ? -1 : 0;
    const auto focused = std::ranges::find_if(cards_, &QWidget::hasFocus);
    const auto next = focused - cards_.begin() + step;
    if (step == 0 || focused == cards_.end() || next < 0 || next >= std::ssize(cards_))
        return QScrollArea::keyPressEvent(event);
    window()->setAttribute(Qt::WA_KeyboardFocusChange);
    cards_[next]->setFocus(Qt::TabFocusReason);
    verticalScrollBar()->setValue(cards_[next]->y() - column_->contentsMargins().top());
}

} // namespace spanfire::views
