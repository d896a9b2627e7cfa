#include "gui/dock_area.h"

#include "views/widgets/theme.h"

#include <QApplication>
#include <QContextMenuEvent>
#include <QDockWidget>
#include <QMenu>
#include <QPainter>
#include <QScreen>
#include <QTabBar>
#include <QToolTip>

#include <algorithm>

namespace spanfire::gui {
namespace {

using views::ActionId;

/// Most of another screen if there is one, else the middle of the window.
QRect floatingGeometry(const QWidget& window) {
    auto around = window.geometry();
    double share = 0.7;
    for (const auto* screen : QApplication::screens())
        if (screen != window.screen()) {
            around = screen->availableGeometry();
            share = 0.9;
        }
    QRect geometry({}, around.size() * share);
    geometry.moveCenter(around.center());
    return geometry;
}

/// Neither Qt nor the window manager frames a dock that has a title of its own.
void paintWindowFrame(QWidget& floating) {
    QPainter painter(&floating);
    painter.setPen(views::theme().muted);
    painter.drawRect(QRectF(floating.rect()).adjusted(0.5, 0.5, -0.5, -0.5));
}

QString tooltipOf(const DockSpec& spec) {
    return spec.about + (spec.key.isEmpty() ? "" : " (" + spec.key + ")") +
           "\nDouble-click to maximise or restore. Drag to move.";
}

} // namespace

void DockArea::addCommands() {
    const auto add = [this](views::ActionSpec spec, std::function<void()> handler) {
        spec.menu = spec.menu.isEmpty() ? "View" : spec.menu;
        return state_.actions().add(spec, std::move(handler));
    };
    for (const auto& dock : docks_)
        add({.menu = "View/Show",
             .text = dock.spec->title,
             .keys = dock.spec->key.isEmpty() ? QStringList() : QStringList(dock.spec->key)},
            [this, &dock] {
                raiseView(dock.spec->name)->setFocus(Qt::ShortcutFocusReason);
                dock.view->activateWindow();
                lastFocused_ = &dock;
            });
    add({.id = ActionId::ViewMaximise,
         .group = 2,
         .text = "Maximise this view",
         .keys = {"F11", "Ctrl+M"},
         .icon = views::Icon::Maximise,
         .checkable = true},
        [this] { toggleMaximised(currentDock()); });
    add({.id = ActionId::ViewFloat,
         .group = 2,
         .text = "Float this view, or put it back",
         .keys = {"Shift+F11"}},
        [this] { toggleFloating(currentDock()); });
    for (const auto& dock : docks_)
        add({.id = ActionId::ViewClose,
             .group = 2,
             .text = "Close this view",
             .keys = {"Ctrl+W"},
             .scope = dock.widget->widget()},
            [this, &dock] { closeDock(dock); });
    add({.id = ActionId::ViewReset, .group = 2, .text = "Reset layout"}, [this] { resetLayout(); });
    connect(qApp, &QApplication::focusChanged, this,
            [this](const QWidget* old, const QWidget* focus) {
                // Qt moves the focus by itself when its widget is hidden, or an active window has
                // none.
                if ((!old || !old->isVisible()) && QApplication::mouseButtons() == Qt::NoButton)
                    return;
                for (const auto& dock : docks_)
                    if (dock.widget->isAncestorOf(focus))
                        lastFocused_ = &dock;
            });
}

/// The view in front where the user last clicked or typed; at first, where the flame graph is.
const DockArea::Dock& DockArea::currentDock() const {
    const auto& flame = *std::ranges::find(docks_, views::ViewId::Flame,
                                           [](const Dock& dock) { return dock.spec->view; });
    for (const auto* near : {lastFocused_, &flame})
        for (const auto* tab : near ? tabsWith(*near) : std::vector<const Dock*>())
            if (views::isOnScreen(tab->widget))
                return *tab;
    return flame;
}

const DockArea::Dock* DockArea::dockUnder(QObject* titleOrTabs, QPoint at) const {
    const auto* tabs = qobject_cast<QTabBar*>(titleOrTabs);
    const auto found = std::ranges::find_if(docks_, [&](const Dock& dock) {
        return tabs ? dock.spec->title == tabs->tabText(tabs->tabAt(at))
                    : dock.widget->titleBarWidget() == titleOrTabs;
    });
    return found == docks_.end() ? nullptr : &*found;
}

void DockArea::showMenu(const Dock* dock, QPoint at) {
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (dock) {
        const bool floats = dock->widget->window() != window();
        const bool fills = floats ? dock->widget->window()->isMaximized() : !maximised_.empty();
        menu->addAction(fills ? "Restore" : "Maximise", this,
                        [this, dock] { toggleMaximised(*dock); });
        menu->addAction(floats ? "Put back in the main window" : "Float in its own window", this,
                        [this, dock] { toggleFloating(*dock); });
        menu->addAction("Close " + dock->spec->title, this, [this, dock] { closeDock(*dock); });
        menu->addSeparator();
    }
    menu->addAction(state_.actions().find(ActionId::ViewReset));
    menu->popup(at);
}

void DockArea::toggleMaximised(const Dock& dock) {
    if (auto* own = dock.widget->window(); own != window()) {
        own->setWindowState(own->windowState() ^ Qt::WindowMaximized);
    } else if (!maximised_.empty()) {
        endMaximising();
        dock.view->setFocus();
    } else if (isVisible() && !dock.widget->isHidden()) {
        dock.widget->raise();
        beforeMaximising_ = saveState(kLayoutVersion);
        for (const auto* tab : tabsWith(dock))
            maximised_.insert(tab->spec->name);
        foldDocks();
        dock.view->setFocus();
    }
    state_.actions().find(ActionId::ViewMaximise)->setChecked(!maximised_.empty());
}

void DockArea::endMaximising() {
    if (maximised_.empty())
        return;
    const auto front = std::ranges::find_if(docks_, [this](const Dock& dock) {
        return maximised_.contains(dock.spec->name) && views::isOnScreen(dock.widget);
    });
    maximised_.clear();
    const bool wasDefault = isDefaultLayout_;
    restoreState(beforeMaximising_, kLayoutVersion);
    isDefaultLayout_ = wasDefault;
    foldDocks();
    if (front != docks_.end())
        front->widget->raise();
    applyDefaultSizes();
    state_.actions().find(ActionId::ViewMaximise)->setChecked(false);
}

void DockArea::toggleFloating(const Dock& dock) {
    endMaximising();
    if (dock.widget->window() != window()) {
        joinItsPlace(dock);
    } else if (isVisible()) {
        const auto leftBehind = tabsWith(dock);
        const bool wasInFront = views::isOnScreen(dock.widget);
        dock.widget->setFloating(true);
        for (const auto* tab : leftBehind)
            if (wasInFront && isUsuallyInFront(*tab))
                tab->widget->raise();
        dock.widget->setGeometry(floatingGeometry(*window()));
    }
    raiseView(dock.spec->name)->setFocus();
    dock.view->activateWindow();
    dressDocks();
}

/// Makes the dock a tab beside the views that share its place by default.
void DockArea::joinItsPlace(const Dock& dock, const std::set<QString>& misplaced) {
    dock.widget->setFloating(false);
    const auto& mates = byPlace_.at(dock.spec->place);
    const auto isAnchor = [&](QDockWidget* mate) {
        return mate != dock.widget && mate->window() == window() &&
               !misplaced.contains(mate->objectName());
    };
    const auto mate = std::ranges::find_if(mates, isAnchor);
    if (mate != mates.end() && !tabifiedDockWidgets(*mate).contains(dock.widget))
        tabifyDockWidget(*mate, dock.widget);
}

bool DockArea::eventFilter(QObject* watched, QEvent* event) {
    if (auto* dock = qobject_cast<QDockWidget*>(watched)) {
        if (event->type() == QEvent::Paint && dock->isFloating())
            paintWindowFrame(*dock);
        if (event->type() == QEvent::Close && isVisible())
            closed_.insert(watched->objectName());
        return false;
    }
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        const auto* dock = dockUnder(watched, help->pos());
        QToolTip::showText(help->globalPos(), dock ? tooltipOf(*dock->spec) : QString(),
                           qobject_cast<QWidget*>(watched));
        return true;
    }
    if (event->type() == QEvent::ContextMenu) {
        const auto* request = static_cast<QContextMenuEvent*>(event);
        showMenu(dockUnder(watched, request->pos()), request->globalPos());
        return true;
    }
    if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseButtonDblClick)
        return false;
    const auto* click = static_cast<QMouseEvent*>(event);
    const auto* dock = dockUnder(watched, click->position().toPoint());
    if (!dock || click->button() != Qt::LeftButton)
        return false;
    lastFocused_ = dock;
    if (event->type() == QEvent::MouseButtonDblClick)
        toggleMaximised(*dock);
    return event->type() == QEvent::MouseButtonDblClick;
}

} // namespace spanfire::gui
