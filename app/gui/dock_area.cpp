#include "gui/dock_area.h"

#include "gui/dock_title.h"
#include "views/widgets/empty_state.h"
#include "views/widgets/labels.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDockWidget>
#include <QTabBar>

#include <algorithm>

namespace spanfire::gui {
namespace {

/// Those of the releases whose layouts do not list their views.
QStringList firstViews() {
    return {"strip", "entities",  "timeline", "spans",    "operations", "logs",
            "flame", "functions", "compare",  "findings", "details",    "query"};
}

views::ContentOrReason* panelOf(const QWidget& view) {
    for (auto* child : view.children())
        if (auto* panel = dynamic_cast<views::ContentOrReason*>(child))
            return panel;
    return nullptr;
}

} // namespace

DockArea::DockArea(views::AppState& state) : state_(state) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks | GroupedDragging);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    setContextMenuPolicy(Qt::PreventContextMenu);
    dressing_.setSingleShot(true);
    connect(&dressing_, &QTimer::timeout, this, &DockArea::dressDocks);
    for (const auto& spec : dockTable())
        addDock(spec);
    addCommands();
    connect(&state, &views::AppState::raiseRequested, this, [this](views::ViewId view) {
        // Each click on a span asks for its flame graph, which must not shrink the timeline.
        if (view != views::ViewId::Flame || !maximised_.contains("timeline") ||
            !views::isOnScreen(*this, views::ViewId::Timeline))
            raiseView(std::ranges::find(dockTable(), view, &DockSpec::view)->name);
    });
    connect(&state, &views::AppState::tabsRequested, this, &DockArea::showTabs);
    connect(&state, &views::AppState::dataChanged, this, &DockArea::foldDocks);
    connect(&state, &views::AppState::comparisonChanged, this, [this] {
        // History may bring a comparison back; and one that has ended leaves an empty view behind.
        if (state_.comparison())
            state_.raise(views::ViewId::Compare);
        else if (views::isOnScreen(*this, views::ViewId::Compare))
            state_.raise(views::ViewId::Flame);
        dressing_.start();
    });
    resetLayout();
}

DockArea::~DockArea() {
    for (const auto& dock : docks_) {
        dock.widget->disconnect(this);
        dock.widget->removeEventFilter(this);
    }
    disconnect(qApp, nullptr, this, nullptr);
}

void DockArea::addDock(const DockSpec& spec) {
    auto* dock = new views::ViewDock(spec.view, spec.title, this);
    dock->setObjectName(spec.name);
    dock->setTitleBarWidget(
        new DockTitle(dock, spec.place == Place::Strip,
                      [this, at = docks_.size()] { toggleFloating(docks_[at]); }));
    dock->titleBarWidget()->installEventFilter(this);
    dock->installEventFilter(this);
    auto* surface = new QFrame;
    surface->setProperty("look", "surface");
    auto* box = new QVBoxLayout(surface);
    box->setContentsMargins({});
    dock->setWidget(surface);
    auto* view = spec.make(state_);
    view->setAccessibleName(spec.title);
    box->addWidget(view);
    docks_.push_back({&spec, dock, view, panelOf(*view)});
    byPlace_[spec.place].push_back(dock);

    const auto dressLater = [this] { dressing_.start(); };
    if (const auto* panel = docks_.back().panel)
        connect(panel, &QStackedWidget::currentChanged, this, dressLater);
    connect(dock, &QDockWidget::dockLocationChanged, this, dressLater);
    connect(dock, &QDockWidget::visibilityChanged, this, [this] {
        dressing_.start();
        emit state_.viewsRearranged();
    });
    connect(dock, &QDockWidget::topLevelChanged, this, [this] {
        isDefaultLayout_ = false;
        dressing_.start();
    });
}

QWidget* DockArea::raiseView(const QString& name) {
    const auto dock =
        std::ranges::find(docks_, name, [](const Dock& each) { return each.spec->name; });
    if (dock == docks_.end())
        return nullptr;
    if (!maximised_.contains(name) && dock->widget->window() == window())
        endMaximising();
    closed_.erase(name);
    if (!isMet(dock->spec->needs, *state_.data()))
        asked_.insert(name);
    foldDocks();
    layout()->activate(); // A dock that has just been shown has no tab to raise until then.
    dock->widget->raise();
    layout()->activate();
    return dock->view;
}

void DockArea::closeDock(const Dock& dock) {
    if (maximised_.contains(dock.spec->name))
        endMaximising();
    closed_.insert(dock.spec->name);
    asked_.erase(dock.spec->name);
    foldDocks();
}

std::vector<const DockArea::Dock*> DockArea::tabsWith(const Dock& dock) const {
    const auto others = tabifiedDockWidgets(dock.widget);
    std::vector<const Dock*> tabs;
    for (const auto& each : docks_)
        if (&each == &dock || others.contains(each.widget))
            tabs.push_back(&each);
    return tabs;
}

bool DockArea::isUsuallyInFront(const Dock& dock) const {
    const Dock* front = nullptr;
    for (const auto* tab : tabsWith(dock))
        if (!tab->widget->isHidden() &&
            (!front || (tab->spec->view == views::ViewId::Compare && state_.comparison())))
            front = tab;
    return front == &dock;
}

void DockArea::showTabs(const std::vector<std::string>& tabs) {
    endMaximising();
    asked_.clear();
    foldDocks();
    layout()->activate();
    for (const auto& dock : docks_)
        if (!dock.widget->isFloating() && isUsuallyInFront(dock))
            dock.widget->raise();
    for (const auto& tab : tabs)
        raiseView(views::qs(tab));
    layout()->activate();
    reportTabs();
}

void DockArea::reportTabs() {
    if (!isVisible())
        return;
    std::vector<std::string> tabs;
    for (const auto& dock : docks_) {
        auto name = dock.spec->name.toStdString();
        const bool isCovered = !maximised_.empty() && dock.widget->isHidden();
        if (isCovered ? std::ranges::count(state_.tabs(), name) > 0
                      : views::isOnScreen(dock.widget) && !isUsuallyInFront(dock))
            tabs.push_back(std::move(name));
    }
    state_.setTabs(std::move(tabs));
}

void DockArea::resetLayout() {
    endMaximising();
    arrangeByDefault(*this, byPlace_);
    closed_.clear();
    asked_.clear();
    isDefaultLayout_ = true;
    foldDocks();
}

void DockArea::applyDefaultSizes() {
    if (isDefaultLayout_ && maximised_.empty() && isVisible())
        sizeByDefault(*this, byPlace_, blank_, hasProfiles_);
}

void DockArea::foldDocks() {
    const bool hasProfiles = state_.data()->profileCount() > 0;
    bool changed = std::exchange(hasProfiles_, hasProfiles) != hasProfiles;
    std::set<Place> unfolded;
    for (const auto& [place, docks] : byPlace_)
        if (std::ranges::all_of(docks, &QWidget::isHidden))
            unfolded.insert(place);
    for (const auto& dock : docks_) {
        const auto& name = dock.spec->name;
        const bool hasRoom =
            maximised_.empty() || maximised_.contains(name) || dock.widget->window() != window();
        // A floating view would show over the start page.
        const bool waits = dock.widget->window() != window() && !hasData(*state_.data());
        const bool shown = hasRoom && !waits && !closed_.contains(name) &&
                           (asked_.contains(name) || isMet(dock.spec->needs, *state_.data()));
        if (shown == dock.widget->isHidden()) {
            dock.widget->setVisible(shown);
            changed = true;
        }
    }
    if (!changed)
        return;
    for (const auto& dock : docks_)
        if (!dock.widget->isHidden() && unfolded.erase(dock.spec->place) > 0)
            dock.widget->raise();
    dressDocks();
    applyDefaultSizes();
}

void DockArea::dressDocks() {
    std::set<Place> blank;
    for (const auto& dock : docks_) {
        static_cast<DockTitle*>(dock.widget->titleBarWidget())
            ->dress(!std::ranges::all_of(tabifiedDockWidgets(dock.widget), &QWidget::isHidden));
        if (dock.panel && views::isOnScreen(dock.widget) && !dock.panel->reason().isEmpty())
            blank.insert(dock.spec->place);
    }
    for (auto* tabs : findChildren<QTabBar*>())
        if (tabs->parent() == this || tabs->parent()->inherits("QDockWidgetGroupWindow")) {
            tabs->setExpanding(false);
            tabs->installEventFilter(this);
        }
    if (std::exchange(blank_, blank) != blank)
        applyDefaultSizes();
    reportTabs();
}

QVariantMap DockArea::layoutState() const {
    QStringList names;
    for (const auto& dock : docks_)
        names.append(dock.spec->name);
    const auto docks = maximised_.empty() ? saveState(kLayoutVersion) : beforeMaximising_;
    return {{"closed", QStringList(closed_.begin(), closed_.end())},
            {"views", names},
            {"docks", isDefaultLayout_ ? QByteArray() : docks}};
}

void DockArea::restoreLayout(const QVariantMap& saved) {
    endMaximising();
    if (restoreState(saved["docks"].toByteArray(), kLayoutVersion)) {
        isDefaultLayout_ = false;
        const auto known = saved.value("views", firstViews()).toStringList();
        std::set<QString> added;
        for (const auto& dock : docks_)
            if (!known.contains(dock.spec->name))
                added.insert(dock.spec->name);
        for (const auto& dock : docks_)
            if (added.contains(dock.spec->name))
                joinItsPlace(dock, added);
    }
    const auto closed = saved["closed"].toStringList();
    closed_ = {closed.begin(), closed.end()};
    showTabs({}); // The tabs that were in front belonged to other data.
}

void DockArea::showEvent(QShowEvent* /*event*/) {
    dressDocks();
    applyDefaultSizes();
}

void DockArea::resizeEvent(QResizeEvent* /*event*/) {
    applyDefaultSizes();
}

bool DockArea::event(QEvent* event) {
    const bool taken = QMainWindow::event(event);
    // The only presses that the area itself takes are on its separators.
    if (event->type() == QEvent::MouseButtonPress && event->isAccepted())
        isDefaultLayout_ = false;
    return taken;
}

} // namespace spanfire::gui
