#pragma once

#include "views/findings/finding_card.h"

#include <QScrollArea>

#include <functional>
#include <vector>

class QBoxLayout;
class QPushButton;

namespace spanfire::views {

/// Findings as cards, one below the other. Up and Down move between them, and the page keys scroll.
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

private:
    void addCard();

    Handlers handlers_;
    QBoxLayout* column_;
    QPushButton* more_;
    std::vector<FindingCard*> cards_;
};

} // namespace spanfire::views
