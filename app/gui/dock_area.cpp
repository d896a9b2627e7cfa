#include "gui/dock_area.h"

#include "model/query/records.h"
#include "views/state/query_runner.h"
#include "views/widgets/theme.h"

#include <QBoxLayout>
#include <QDockWidget>
#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QTabBar>

#include <algorithm>

namespace spanfire::gui {
namespace {

constexpr int kLayoutVersion = 1;
constexpr std::array kPlaces{Place::Strip, Place::Left,       Place::Upper,
                             Place::Lower, Place::UpperRight, Place::LowerRight};

/// Looks like a tab. Among real tabs it takes no room, and the time strip's is a slim grip.
class DockTitle : public QWidget {
public:
    explicit DockTitle(QDockWidget* dock) : QWidget(dock), dock_(dock) {}

    void setTabbed(bool tabbed) {
        if (std::exchange(tabbed_, tabbed) != tabbed)
            updateGeometry();
    }
    QSize sizeHint() const override {
        if (tabbed_)
            return {0, 0};
        return isGrip() ? QSize(kGrip, kGrip) : QSize(tabWidth(), fontMetrics().height() + 8);
    }
    QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent*) override {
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

private:
    static constexpr int kGrip = 6;

    bool isGrip() const { return dock_->features() & QDockWidget::DockWidgetVerticalTitleBar; }
    int tabWidth() const { return fontMetrics().horizontalAdvance(dock_->windowTitle()) + 20; }

    QDockWidget* dock_;
    bool tabbed_ = false;
};

bool isMet(Needs needs, const query::Dataset& data) {

    const bool hasSpans = data.spans().size() > 0;
    switch (needs) {
    case Needs::Nothing:
        return true;
    case Needs::Profiles:
        return data.profileCount() > 0;
    case Needs::Spans:
        return hasSpans;
    case Needs::SpansOrLogs:
        return hasSpans || query::logCount(data) > 0;
    case Needs::Resources:
        return hasSpans || query::logCount(data) > 0 ||
               data.dictionary().count<data::ResourceId>() > 1;
    case Needs::Times:
        return hasSpans || query::metricPointCount(data) > 0 || data.profileCount() > 1 ||
               (data.profileCount() == 1 && data.types().facts(0).timed);
    }
    return true;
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
    state.actions().add(
        {.id = views::ActionId::ViewReset, .menu = "View", .group = 2, .text = "Reset layout"},
        [this] { resetLayout(); });
    connect(&state, &views::AppState::raiseRequested, this, [this](views::ViewId view) {
        raiseView(std::ranges::find(dockTable(), view, &DockSpec::view)->name);
    });
    connect(&state, &views::AppState::dataChanged, this, &DockArea::foldDocks);
    connect(&state, &views::AppState::comparisonChanged, this, [this] {
        // History may bring a comparison back; and one that has ended leaves an empty view behind.
        if (state_.comparison())
            state_.raise(views::ViewId::Compare);
        else if (views::isOnScreen(*this, views::ViewId::Compare))
            state_.raise(views::ViewId::Flame);
    });
    resetLayout();
}

DockArea::~DockArea() {
    for (const auto& dock : docks_)
        dock.widget->disconnect(this);
}

void DockArea::addDock(const DockSpec& spec) {
    auto* dock = new views::ViewDock(spec.view, spec.title, this);
    dock->setObjectName(spec.name);

    dock->setFeatures(QDockWidget::DockWidgetMovable | QDockWidget::DockWidgetClosable |
                      (spec.place == Place::Strip ? QDockWidget::DockWidgetVerticalTitleBar
                                                  : QDockWidget::NoDockWidgetFeatures));
    dock->setTitleBarWidget(new DockTitle(dock));
    dock->titleBarWidget()->installEventFilter(this);
    auto* surface = new QFrame;
    surface->setProperty("look", "surface");
    auto* box = new QVBoxLayout(surface);
    box->setContentsMargins({});
    dock->setWidget(surface);
    auto* view = spec.make(state_);
    view->setAccessibleName(spec.title);
    box->addWidget(view);
    docks_.push_back({&spec, dock});

    connect(dock, &QDockWidget::visibilityChanged, this, [this] {
        dressing_.start();
        emit state_.viewsRearranged();
    });
    connect(dock, &QDockWidget::dockLocationChanged, this, [this] { dressing_.start(); });
    connect(dock, &QDockWidget::topLevelChanged, this, [this] {
        hasDefaultSizes_ = false;
        dressing_.start();
    });
    const auto number = docks_.size();
    state_.actions().add(
        {.menu = "View",
         .text = spec.title,
         .keys = number <= 10 ? QStringList(QString("Alt+%1").arg(number % 10)) : QStringList()},
        [this, &spec] { raiseView(spec.name)->setFocus(Qt::ShortcutFocusReason); });
    state_.actions().add({.id = views::ActionId::ViewClose,
                          .menu = "View",
                          .group = 2,
                          .text = "Close this view",
                          .keys = {"Ctrl+W"},
                          .scope = surface},
                         [this, &spec] { closeDock(spec.name); });
}

QWidget* DockArea::raiseView(const QString& name) {
    const auto dock =
        std::ranges::find(docks_, name, [](const Dock& each) { return each.spec->name; });
    if (dock == docks_.end())
        return nullptr;
    closed_.erase(name);
    if (!isMet(dock->spec->needs, *state_.data()))
        asked_.insert(name);
    foldDocks();
    dock->widget->raise();
    layout()->activate();
    return dock->widget->widget()->layout()->itemAt(0)->widget();
}

void DockArea::closeDock(const QString& name) {
    closed_.insert(name);
    asked_.erase(name);
    foldDocks();
}

std::vector<QDockWidget*> DockArea::docksAt(Place place) const {
    std::vector<QDockWidget*> found;
    for (const auto& dock : docks_)
        if (dock.spec->place == place)
            found.push_back(dock.widget);
    return found;
}

void DockArea::resetLayout() {
    for (const auto& dock : docks_)
        removeDockWidget(dock.widget);
    const auto first = [this](Place place) {
        const auto docks = docksAt(place);
        return docks.empty() ? nullptr : docks[0];
    };
    // All docks go in one dock area, so that Qt keeps no room for a central widget.
    const auto split = [this](QDockWidget* old, QDockWidget* added, Qt::Orientation orientation) {
        if (added && old)
            splitDockWidget(old, added, orientation);
        else if (added)
            addDockWidget(Qt::LeftDockWidgetArea, added);
        return added ? added : old;
    };
    const auto either = [&](Place a, Place b) { return first(a) ? first(a) : first(b); };
    auto* centre = either(Place::Upper, Place::Lower);
    auto* right = either(Place::UpperRight, Place::LowerRight);
    auto* last = split(nullptr, first(Place::Strip), Qt::Vertical);
    last = split(last, first(Place::Left) ? first(Place::Left) : centre, Qt::Vertical);
    if (first(Place::Left))
        last = split(last, centre, Qt::Horizontal);
    split(last, right, Qt::Horizontal);
    if (first(Place::Upper))
        split(centre, first(Place::Lower), Qt::Vertical);
    if (first(Place::UpperRight))
        split(right, first(Place::LowerRight), Qt::Vertical);
    for (const auto place : kPlaces)
        for (auto* dock : docksAt(place))
            if (dock != first(place))
                tabifyDockWidget(first(place), dock);
    closed_.clear();
    asked_.clear();
    hasDefaultSizes_ = true;
    foldDocks();
}

void DockArea::applyDefaultSizes() {
    if (!hasDefaultSizes_ || !isVisible())
        return;
    const auto resize = [this](Qt::Orientation orientation,
                               std::initializer_list<std::pair<Place, double>> sizes) {
        QList<QDockWidget*> docks;
        QList<int> lengths;
        for (const auto& [place, size] : sizes)
            for (auto* dock : docksAt(place))
                if (!dock->isHidden()) {
                    docks.append(dock);
                    lengths.append(qRound(size));
                }
        resizeDocks(docks, lengths, orientation);
    };
    const auto shows = [this](Place place) {
        return std::ranges::any_of(docksAt(place), [](auto* dock) { return !dock->isHidden(); });
    };
    const double line = fontMetrics().height();
    const double left = shows(Place::Left) ? std::min(14 * line, width() * 0.16) : 0;
    const double right = std::min(23 * line, width() * 0.225);
    const double strip = shows(Place::Strip) ? std::clamp(height() * 0.17, 7 * line, 10 * line) : 0;
    const double rest = height() - strip;
    const double wanted = hasProfiles_ ? std::min(rest * 0.45, 22 * line) : rest * 0.7;
    const double upper = shows(Place::Upper) ? wanted : 0;
    const double upperRight = shows(Place::UpperRight) ? rest / 2 : 0;
    resize(Qt::Horizontal, {{Place::Left, left},
                            {Place::Upper, width() - left - right},
                            {Place::Lower, width() - left - right},
                            {Place::UpperRight, right},
                            {Place::LowerRight, right}});
    resize(Qt::Vertical, {{Place::Upper, upper},
                          {Place::Lower, rest - upper},
                          {Place::UpperRight, upperRight},
                          {Place::LowerRight, rest - upperRight},
                          {Place::Left, rest},
                          {Place::Strip, strip}});
}

void DockArea::foldDocks() {
    std::set<Place> unfolded;
    const bool hasProfiles = state_.data()->profileCount() > 0;
    bool changed = std::exchange(hasProfiles_, hasProfiles) != hasProfiles;
    for (const auto place : kPlaces)
        if (std::ranges::all_of(docksAt(place), &QWidget::isHidden))
            unfolded.insert(place);
    for (const auto& [spec, dock] : docks_) {
        const bool shown = !closed_.contains(spec->name) &&
                           (asked_.contains(spec->name) || isMet(spec->needs, *state_.data()));
        if (shown == dock->isHidden()) {
            dock->setVisible(shown);
            changed = true;
        }
    }
    if (!changed)
        return;
    dressDocks();
    for (const auto& [spec, dock] : docks_)
        if (!dock->isHidden() && unfolded.erase(spec->place) > 0)
            dock->raise();
    applyDefaultSizes();
}

void DockArea::dressDocks() {
    for (const auto& dock : docks_) {
        const auto others = tabifiedDockWidgets(dock.widget);
        static_cast<DockTitle*>(dock.widget->titleBarWidget())
            ->setTabbed(!std::ranges::all_of(others, &QWidget::isHidden));
    }
    for (auto* tabs : findChildren<QTabBar*>(Qt::FindDirectChildrenOnly)) {
        tabs->setExpanding(false);
        tabs->installEventFilter(this);
    }
}

QVariantMap DockArea::layoutState() const {
    return {{"closed", QStringList(closed_.begin(), closed_.end())},
            {"docks", hasDefaultSizes_ ? QByteArray() : saveState(kLayoutVersion)}};
}

void DockArea::restoreLayout(const QVariantMap& saved) {
    if (restoreState(saved["docks"].toByteArray(), kLayoutVersion))
        hasDefaultSizes_ = false;
    const auto closed = saved["closed"].toStringList();
    closed_ = {closed.begin(), closed.end()};
    foldDocks();
}

void DockArea::showEvent(QShowEvent*) {
    dressDocks();
    applyDefaultSizes();
}

void DockArea::resizeEvent(QResizeEvent*) {
    applyDefaultSizes();
}

bool DockArea::event(QEvent* event) {
    const bool taken = QMainWindow::event(event);
    // The only presses that the area itself takes are on its separators.
    if (event->type() == QEvent::MouseButtonPress && event->isAccepted())
        hasDefaultSizes_ = false;
    return taken;
}

bool DockArea::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() != QEvent::ContextMenu)
        return false;
    const auto* request = static_cast<QContextMenuEvent*>(event);
    const auto* tabs = qobject_cast<QTabBar*>(watched);
    const auto title = tabs ? tabs->tabText(tabs->tabAt(request->pos()))
                            : static_cast<QWidget*>(watched->parent())->windowTitle();
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const auto& dock : docks_)
        if (dock.spec->title == title)
            menu->addAction("Close " + title, this, [this, dock] { closeDock(dock.spec->name); });
    menu->addAction(state_.actions().find(views::ActionId::ViewReset));
    menu->popup(request->globalPos());
    return true;
}

} // namespace spanfire::gui
