#pragma once

#include "views/findings/finding_card.h"

#include <QScrollArea>

#include <functional>
#include <span>
#include <vector>

class QBoxLayout;
class QPushButton;

namespace spanfire::views {

/// Findings as cards, one below the other. Up and Down move between them, and the page keys scroll.
/// One card may fill the dock, so a button at the bottom counts those below and scrolls to them.
class CardList : public QScrollArea {
public:
    struct Handlers {
        std::function<void(const analysis::Finding&)> open;
        std::function<void()> showMore; ///< For the button that follows a list that was cut.
    };

    explicit CardList(Handlers handlers, QWidget* parent = nullptr);

    /// Cards are reused, so the focus, the scroll position and a click that is under way survive
    /// new data.
    void setExplanation(analysis::Explanation explanation);
    const std::vector<FindingCard*>& cards() const { return cards_; }

protected:
    void keyPressEvent(QKeyEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void addCard();
    void scrollTo(const FindingCard& card);
    std::span<FindingCard* const> cardsBelow() const;
    void countCardsBelow();

    Handlers handlers_;
    QBoxLayout* column_;
    QPushButton* more_;
    QPushButton* below_;
    std::vector<FindingCard*> cards_;
};

} // namespace spanfire::views
