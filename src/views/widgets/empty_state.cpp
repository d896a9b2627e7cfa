#include "views/widgets/empty_state.h"

#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QPushButton>

#include <utility>

namespace spanfire::views {
namespace {

constexpr int kLongestChoice = 48;

class ChoiceButton : public QPushButton {
public:
    ChoiceButton() {
        // A copy, since taking a choice may replace it.
        connect(this, &QPushButton::clicked, this, [this] { std::invoke(std::function(take_)); });
    }

    void setChoice(const Choice& choice) {
        const bool cut = choice.label.size() > kLongestChoice;
        setText(plainButtonText(cut ? choice.label.left(kLongestChoice) + "…" : choice.label));
        setToolTip(cut ? plainTooltip(choice.label) : QString());
        take_ = choice.take;
    }

private:
    std::function<void()> take_;
};

} // namespace

void setChoices(QBoxLayout& row, const std::vector<Choice>& choices) {
    while (std::cmp_less(row.count(), choices.size()))
        row.addWidget(new ChoiceButton);
    for (int at = 0; at < row.count(); ++at) {
        auto* button = static_cast<ChoiceButton*>(row.itemAt(at)->widget());
        const bool used = std::cmp_less(at, choices.size());
        if (used)
            button->setChoice(choices[at]);
        button->setVisible(used);
    }
}

ContentOrReason::ContentOrReason(QWidget* content, QWidget* parent)
    : QStackedWidget(parent), content_(content), panel_(new QWidget),
      text_(plainLabel({}, Tone::Muted)), buttons_(new QHBoxLayout) {
    text_->setAlignment(Qt::AlignCenter);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long reason must not push the docks about.
    panel_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    auto* centred = new QHBoxLayout;
    centred->addStretch();
    centred->addLayout(buttons_);
    centred->addStretch();
    auto* column = new QVBoxLayout(panel_);
    column->setSpacing(fontMetrics().height() / 2);
    column->addStretch();
    column->addWidget(text_);
    column->addLayout(centred);
    column->addStretch();
    addWidget(content_);
    addWidget(panel_);
    setFocusProxy(content_);
}

void ContentOrReason::showContent() {
    setCurrentWidget(content_);
}

void ContentOrReason::showReason(const QString& text, const std::vector<Choice>& choices) {
    text_->setText(text);
    setChoices(*buttons_, choices);
    setCurrentWidget(panel_);
}

void ContentOrReason::showError(const Error& error) {
    showReason(qs(error.message));
}

QString ContentOrReason::reason() const {
    return currentWidget() == panel_ ? text_->text() : QString();
}

} // namespace spanfire::views
