#include "gui/menus.h"

#include "views/selection/chip_bar.h"
#include "views/selection/search_box.h"
#include "views/selection/type_chooser.h"

#include <QBoxLayout>
#include <QMainWindow>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>

#include <algorithm>
#include <map>

namespace spanfire::gui {
namespace {

qsizetype rankOfMenu(const QString& path) {
    static const QStringList order{"File",        "Edit",    "View",     "Go",  "Timeline",
                                   "Flame graph", "Compare", "Receiver", "new", "Help"};
    const auto rank = order.indexOf(path.section('/', 0, 0));
    return rank < 0 ? order.indexOf("new") : rank;
}

void buildMenuBar(QMainWindow& window, const views::Actions& actions) {
    struct Built {
        QMenu* menu = nullptr;
        int group = 0;
    };
    std::map<QString, Built> menus;
    const auto enter = [](Built& built, int group) {
        if (std::exchange(built.group, group) != group)
            built.menu->addSeparator();
        return built.menu;
    };
    for (const auto* entry : entriesByMenu(actions)) {
        const auto& spec = entry->spec;
        const auto topName = spec.menu.section('/', 0, 0);
        auto& top = menus[topName];
        if (!top.menu) {
            const auto at = topName == "Flame graph" ? 1 : 0; // F is File's.
            top = {window.menuBar()->addMenu(QString(topName).insert(at, '&')), spec.group};
        }
        auto& built = menus[spec.menu];
        if (!built.menu)
            built = {enter(top, spec.group)->addMenu(spec.menu.section('/', 1)), spec.group};
        enter(built, spec.group)->addAction(entry->action);
    }
}

void buildToolbar(QMainWindow& window, views::AppState& state) {
    auto* moreChips = new QToolBar("More chips", &window);
    auto* bar = window.addToolBar("Toolbar");
    window.addToolBarBreak();
    window.addToolBar(moreChips);
    for (auto* each : {bar, moreChips}) {
        each->setMovable(false);
        each->setContextMenuPolicy(Qt::PreventContextMenu);
    }
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    bar->setIconSize(QSize(1, 1) * (window.fontMetrics().height() + 2));
    const auto add = [&](views::ActionId id, bool withText = true) {
        auto* action = state.actions().find(id);
        if (!action || bar->actions().contains(action))
            return;
        bar->addAction(action);
        if (!withText)
            static_cast<QToolButton*>(bar->widgetForAction(action))
                ->setToolButtonStyle(Qt::ToolButtonIconOnly);
    };
    add(views::ActionId::FileOpen);
    add(views::ActionId::FileSave);
    add(views::ActionId::ReceiverListen);
    add(views::ActionId::ReceiverPause, false);
    add(views::ActionId::ReceiverClear, false);
    bar->addSeparator();
    add(views::ActionId::GoBack, false);
    add(views::ActionId::GoForward, false);
    bar->addSeparator();
    bar->addWidget(new views::TypeChooser(state));
    add(views::ActionId::CompareStart);
    for (const auto& entry : state.actions().all())
        if (entry.spec.onToolbar)
            add(entry.spec.id);
    bar->addWidget(new views::ChipBar(state, *moreChips));
    add(views::ActionId::ViewMaximise, false);
    // Beside the menus, the search box leaves the chips the toolbar's row instead of one of their
    // own. Some desktops show the menus outside the window.
    auto* search = new views::SearchBox(state);
    if (window.menuBar()->isNativeMenuBar()) {
        bar->addWidget(search);
        return;
    }
    auto* corner = new QWidget;
    auto* row = new QHBoxLayout(corner);
    row->setContentsMargins(0, 2, 5, 0);
    row->addWidget(search);
    window.menuBar()->setCornerWidget(corner);
}

} // namespace

std::vector<const views::Actions::Entry*> entriesByMenu(const views::Actions& actions) {
    std::vector<const views::Actions::Entry*> entries;
    for (const auto& entry : actions.all())
        entries.push_back(&entry);
    std::ranges::stable_sort(entries, {}, [](const auto* entry) {
        const auto& spec = entry->spec;
        return std::tuple(rankOfMenu(spec.menu), spec.menu.section('/', 0, 0), spec.group);
    });
    return entries;
}

void buildMenus(QMainWindow& window, views::AppState& state) {
    buildToolbar(window, state); // Its widgets add actions too.
    buildMenuBar(window, state.actions());
}

} // namespace spanfire::gui
