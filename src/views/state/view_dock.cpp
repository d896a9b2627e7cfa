#include "views/state/view_dock.h"

#include <algorithm>

namespace spanfire::views {

ViewDock::ViewDock(ViewId view, const QString& title, QWidget* parent)
    : QDockWidget(title, parent), view_(view) {
    connect(this, &QDockWidget::visibilityChanged, this,
            [this](bool visible) { isOnScreen_ = visible; });
}

bool isOnScreen(const QWidget* widget) {
    for (; widget; widget = widget->parentWidget())
        if (const auto* dock = dynamic_cast<const ViewDock*>(widget))
            return dock->isOnScreen_;
    return true;
}

bool isOnScreen(const QWidget& window, ViewId view) {
    return std::ranges::any_of(window.findChildren<QDockWidget*>(), [&](const auto* each) {
        const auto* dock = dynamic_cast<const ViewDock*>(each);
        return dock && dock->view_ == view && dock->isOnScreen_;
    });
}

} // namespace spanfire::views
