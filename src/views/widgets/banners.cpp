#include "views/widgets/banners.h"

#include "views/widgets/empty_state.h"
#include "views/widgets/labels.h"

#include <QBoxLayout>
#include <QToolButton>

namespace spanfire::views {
namespace {

constexpr int kMostBanners = 3;

Icon iconOfLevel(Notice::Level level) {
    if (level == Notice::Level::Error)
        return Icon::Error;
    return level == Notice::Level::Warning ? Icon::Warning : Icon::Info;
}

} // namespace

Banners::Banners(AppState& state, QWidget* parent) : QWidget(parent) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(5, 0, 5, 4);
    column->setSpacing(3);
    hide();
    connect(&state, &AppState::noticePosted, this, &Banners::post);
    connect(&state, &AppState::noticeWithdrawn, this, &Banners::withdraw);
}

void Banners::post(const Notice& notice) {
    withdraw(notice.id);
    if (layout()->count() == kMostBanners)
        dismiss(layout()->itemAt(0)->widget());
    auto* banner = new QFrame;
    banner->setObjectName(notice.id);
    banner->setProperty("look", "banner");
    auto* row = new QHBoxLayout(banner);
    row->setContentsMargins(4, 3, 4, 3);

    auto* mark = new QToolButton;
    mark->setIcon(icon(iconOfLevel(notice.level)));
    mark->setAttribute(Qt::WA_TransparentForMouseEvents);
    mark->setFocusPolicy(Qt::NoFocus);
    row->addWidget(mark);
    auto* text = plainLabel(notice.text);
    text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    text->setMinimumWidth(1);
    row->addWidget(text, 1);

    auto choices = notice.choices;
    for (auto& choice : choices)
        choice.take = [this, banner, take = choice.take] {
            dismiss(banner);
            take();
        };
    auto* buttons = new QHBoxLayout;
    row->addLayout(buttons);
    setChoices(*buttons, choices);
    auto* close = new QAction(icon(Icon::Close), "Dismiss", banner);
    connect(close, &QAction::triggered, this, [this, banner] { dismiss(banner); });
    row->addWidget(toolButton(close));
    layout()->addWidget(banner);
    show();
}

void Banners::withdraw(const QString& id) {
    for (int at = layout()->count(); !id.isEmpty() && at-- > 0;)
        if (auto* banner = layout()->itemAt(at)->widget(); banner->objectName() == id)
            dismiss(banner);
}

void Banners::dismiss(QWidget* banner) {
    layout()->removeWidget(banner);
    banner->hide();
    banner->deleteLater();
    setVisible(layout()->count() > 0);
}

} // namespace spanfire::views
