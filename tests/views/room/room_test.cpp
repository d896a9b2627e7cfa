#include "gui/dock_area.h"
#include "support/story.h"
#include "views/harness/window_test.h"

#include <QApplication>
#include <QDockWidget>
#include <QFrame>
#include <QScreen>
#include <QTabBar>

namespace spanfire::test {
namespace {

using views::ActionId;
using views::ViewId;

class Room : public WindowTest {
protected:
    QDockWidget& dock(const QString& name) { return find<QDockWidget>(window(), name); }
    bool shows(ViewId id) { return isOnScreen(window(), id); }

    std::vector<QTabBar*> tabBars() {
        std::vector<QTabBar*> bars;
        for (auto* bar : window().docks().findChildren<QTabBar*>(Qt::FindDirectChildrenOnly))
            if (bar->isVisible())
                bars.push_back(bar);
        return bars;
    }

    void doubleClickTab(const QString& title) {
        for (auto* bar : tabBars())
            for (int at = 0; at < bar->count(); ++at)
                if (bar->tabText(at) == title)
                    return doubleClick(*bar, bar->tabRect(at).center());
        FAIL() << "no tab " << title.toStdString();
    }

    void resize(int width, int height) {
        window().resize(width, height);
        settle();
    }
};

TEST_F(Room, ADoubleClickOnATabMaximisesItsViewAndTheKeyRestoresTheLayout) {
    openDemo();
    view("operations");
    const auto before = dock("flame").geometry();
    doubleClickTab("Flame graph");
    EXPECT_EQ(dock("flame").width(), window().docks().width());
    EXPECT_GT(dock("flame").height(), window().docks().height() * 0.9);
    EXPECT_FALSE(shows(ViewId::Details));
    press("F11");
    EXPECT_EQ(dock("flame").geometry(), before);
    EXPECT_TRUE(shows(ViewId::Operations) && shows(ViewId::Details) && shows(ViewId::Flame));
    EXPECT_FALSE(shows(ViewId::Timeline));
}

TEST_F(Room, PickingSpansKeepsTheirViewsMaximisedUntilAnotherIsAskedFor) {
    openDemo();
    doubleClickTab("Spans");
    clickRow(find<views::TableView>(view("spans")), 0);
    EXPECT_TRUE(shows(ViewId::Timeline));
    EXPECT_FALSE(shows(ViewId::Flame));
    press("N");
    EXPECT_TRUE(shows(ViewId::Notes) && shows(ViewId::Flame) && shows(ViewId::Timeline));
    EXPECT_FALSE(state().actions().find(ActionId::ViewMaximise)->isChecked());
}

TEST_F(Room, AFloatingViewFollowsTheSelectionAndGoesBackAmongItsTabs) {
    openDemo();
    view("spans").setFocus();
    trigger(ActionId::ViewFloat);
    ASSERT_TRUE(dock("spans").isFloating());
    select({.operation = "applyPricing"});
    EXPECT_THAT(textIn(dock("spans")), testing::HasSubstr("760 spans"));
    EXPECT_TRUE(shows(ViewId::Timeline));

    const auto layout = window().docks().layoutState();
    trigger(ActionId::ViewFloat);
    EXPECT_TRUE(window().docks().tabifiedDockWidgets(&dock("timeline")).contains(&dock("spans")));
    window().docks().restoreLayout(layout);
    settle();
    EXPECT_TRUE(dock("spans").isFloating() && shows(ViewId::Spans));
    dock("spans").close();
    open({demoDir() / "pricing.traces.binpb"});
    EXPECT_FALSE(dock("spans").isVisible());
}

TEST_F(Room, NoTabOrChipIsCutOnALaptopOrAtTwiceTheScale) {
    openDemo();
    state().compare(analysis::Sides{{.where = {{"service.version", {}, "4.1.9"}}},
                                    {.where = {{"service.version", {}, "4.2.0"}}},
                                    "checkout 4.1.9",
                                    "checkout 4.2.0"},
                    {.operation = "applyPricing",
                     .minDurationNs = 2 * kMs,
                     .where = {{"service.name", {}, "checkout"}, {"cart.has_promo", {}, "true"}},
                     .focus = {"computeDiscounts"}});
    state().selectFrame({"matchPromo"});
    for (const auto size : {QSize(1366, 720), QSize(944, 492)}) {
        resize(size.width(), size.height());
        EXPECT_EQ(window().size(), size);
        for (const auto* bar : tabBars())
            EXPECT_GE(bar->width(), bar->sizeHint().width()) << bar->tabText(0).toStdString();
        std::set<int> lines;
        int chips = 0;
        for (const auto* chip : window().findChildren<QFrame*>())
            if (chip->property("look") == "chip" && chip->isVisible()) {
                ++chips;
                lines.insert(chip->mapTo(&window(), QPoint()).y());
                EXPECT_GE(chip->width(), chip->sizeHint().width()) << textIn(*chip);
                EXPECT_TRUE(chip->parentWidget()->rect().contains(chip->geometry()))
                    << textIn(*chip);
            }
        EXPECT_EQ(chips, 7);
        EXPECT_LE(lines.size(), 3U);
    }
}

TEST_F(Room, TheFlameGraphHasMostOfALaptopsHeight) {
    openDemo();
    resize(1366, 740);
    EXPECT_GT(dock("flame").height(), window().height() * 0.45);
}

TEST_F(Room, ViewsWithNothingToShowGiveUpTheirSpace) {
    Story story;
    story.service("shop").span({.id = 1});
    receive(story.batch());
    EXPECT_FALSE(dock("functions").isVisible() || dock("logs").isVisible());
    EXPECT_FALSE(dock("strip").isVisible()) << "it would show one dot";
    view("spans");
    const int full = dock("spans").height();
    select({.operation = "absent"});
    EXPECT_LT(dock("spans").height(), full / 2);
    trigger(ActionId::GoBack);
    EXPECT_EQ(dock("spans").height(), full);
}

TEST_F(Room, ProfilesWithoutTimesGetNoStrip) {
    open({folder.write("a.folded", "main;a 1\n"), folder.write("b.folded", "main;b 1\n")});
    EXPECT_FALSE(dock("strip").isVisible());
}

TEST_F(Room, ALayoutOfTheFirstReleaseLoadsWithTheNewViewsInTheirPlaces) {
    // Only the views of that release, with Details moved to the left and Compare in front.
    QMainWindow old;
    QDockWidget* previous = nullptr;
    for (const QString name : {"details", "strip", "entities", "findings", "timeline", "spans",
                               "operations", "logs", "flame", "functions", "query", "compare"}) {
        auto* added = new QDockWidget(&old);
        added->setObjectName(name);
        old.addDockWidget(name == "details" ? Qt::LeftDockWidgetArea : Qt::RightDockWidgetArea,
                          added);
        if (QStringList{"spans", "operations", "logs", "functions", "query", "compare"}.contains(
                name))
            old.tabifyDockWidget(previous, added);
        previous = added;
    }
    old.show();
    previous->raise();
    window().docks().restoreLayout(
        {{"closed", QStringList{"entities"}}, {"docks", old.saveState(1)}});
    openDemo();
    EXPECT_LT(dock("details").x(), dock("flame").x());
    EXPECT_FALSE(dock("entities").isVisible());
    EXPECT_TRUE(shows(ViewId::Flame) && shows(ViewId::Details));
    for (const auto& spec : gui::dockTable()) {
        const auto first = std::ranges::find(gui::dockTable(), spec.place, &gui::DockSpec::place);
        EXPECT_TRUE(
            first->name == spec.name ||
            window().docks().tabifiedDockWidgets(&dock(first->name)).contains(&dock(spec.name)))
            << spec.name.toStdString();
    }
}

TEST_F(Room, ANewProfileDoesNotOpenOnAnEmptyComparePage) {
    openDemo();
    view("compare");
    open({demoDir() / "pricing.cpu.pprof"});
    EXPECT_TRUE(shows(ViewId::Flame));
    view("compare");
    open({demoDir() / "checkout-4.1.9.cpu.1.pprof"});
    EXPECT_TRUE(shows(ViewId::Flame));
}

TEST(FirstWindow, FitsASmallScreen) {
    gui::MainWindow window(gui::MainWindow::Settings::Remembered);
    window.show();
    window.settle();
    const auto screen = window.screen()->availableSize();
    ASSERT_LT(screen.width(), 1280);
    EXPECT_EQ(window.frameSize().boundedTo(screen), window.frameSize());
}

} // namespace
} // namespace spanfire::test
