#include "gui/dock_title.h"

#include "views/widgets/icons.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QDockWidget>
#include <QPainter>
#include <QToolButton>

namespace spanfire::gui {
namespace {

constexpr int kGripWidth = 6;

} // namespace

DockTitle::DockTitle(QDockWidget* dock, bool isStrip, const std::function<void()>& putBack)
    : QWidget(dock), dock_(dock), buttons_(new QWidget), isStrip_(isStrip) {
    auto* back =
        new QAction(views::icon(views::Icon::Restore), "Put back in the main window", this);
    auto* close = new QAction(views::icon(views::Icon::Close), "Close", this);
    connect(back, &QAction::triggered, this, putBack);
    connect(close, &QAction::triggered, dock, &QWidget::close);
    auto* buttons = new QHBoxLayout(buttons_);
    buttons->setContentsMargins({});
    buttons->setSpacing(0);
    buttons->addWidget(views::toolButton(back));
    buttons->addWidget(views::toolButton(close));
    auto* row = new QHBoxLayout(this);
    row->setSizeConstraint(QLayout::SetNoConstraint);
    row->setContentsMargins({});
    row->addStretch();
    row->addWidget(buttons_);
    buttons_->hide();
}

void DockTitle::dress(bool isTabbed) {
    const bool floats = dock_->isFloating();
    dock_->setFeatures(
        dock_->features().setFlag(QDockWidget::DockWidgetVerticalTitleBar, isStrip_ && !floats));
    buttons_->setVisible(floats);
    if (std::exchange(isTabbed_, isTabbed) != isTabbed)
        updateGeometry();
}

QSize DockTitle::sizeHint() const {
    if (isTabbed_)
        return {0, 0};
    return isGrip() ? QSize(kGripWidth, kGripWidth) : QSize(tabWidth(), fontMetrics().height() + 7);
}

void DockTitle::paintEvent(QPaintEvent* /*event*/) {
    const auto& colours = views::theme();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colours.surface);
    if (isGrip()) {
        painter.drawRect(rect());
        painter.setBrush(colours.line);
        painter.drawRoundedRect(QRectF(2, height() / 2.0 - 12, 3, 24), 1.5, 1.5);
        return;
    }
    painter.drawRoundedRect(QRectF(0, 0, tabWidth(), height() + 5), 5, 5);
    painter.setPen(colours.text);
    painter.drawText(QRect(0, 0, tabWidth(), height()), Qt::AlignCenter, dock_->windowTitle());
}

bool DockTitle::isGrip() const {
    return dock_->features() & QDockWidget::DockWidgetVerticalTitleBar;
}

int DockTitle::tabWidth() const {
    return fontMetrics().horizontalAdvance(dock_->windowTitle()) + 16;
}

} // namespace spanfire::gui
