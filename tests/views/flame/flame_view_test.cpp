#include "support/story.h"
#include "views/flame/flame_canvas.h"
#include "views/harness/window_test.h"
#include "views/widgets/legend.h"

#include <QClipboard>
#include <QtTest/qtestkeyboard.h>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

class FlameTest : public WindowTest {
protected:
    void SetUp() override {
        Story story;
        story.service("shop");
        story.span({.id = 1, .name = "busy"});
        story.span({.id = 2, .name = "brief", .durationNs = 2 * kMs, .trace = 2});
        story.profile({{.stack = "main;fib;fib;fib", .value = 10 * kMs, .span = 1},
                       {.stack = "main;fib", .value = 5 * kMs, .span = 1},
                       {.stack = "main;load;<b>parse</b>", .value = 25 * kMs, .timeNs = kMs}});
        receive(story.batch());
    }

    views::FlameCanvas& canvas() { return find<views::FlameCanvas>(view("flame"), "flame"); }
    std::int64_t totalMs() { return canvas().picture().layout->totalOf(0).value / kMs; }
    QPointF centreOf(const std::vector<std::string>& path) {
        const auto& picture = canvas().picture();
        return canvas()
            .rectOf(layout::findPath(*picture.layout, picture.data->frames(), path).value())
            .center();
    }
};

TEST_F(FlameTest, AnEmptyGraphSaysWhyAndTheOldOneIsGone) {
    select({.span = SpanId{1}});
    EXPECT_EQ(totalMs(), 15);
    select({.span = SpanId{2}});
    EXPECT_FALSE(canvas().isVisible());
    EXPECT_FALSE(canvas().picture().layout);
    EXPECT_THAT(textIn(view("flame")), HasSubstr("too short"));

    clickButton("time");
    EXPECT_TRUE(state().selection().byTime);
    EXPECT_THAT(textIn(view("flame")), HasSubstr("approximate"));
}

TEST_F(FlameTest, KeysWalkTheTreeAndFilterByTheSelectedFunction) {
    click(*canvas().viewport(), centreOf({"main", "load"}));
    press("Right");
    EXPECT_EQ(state().frame(), (views::FrameRef{"fib", {"main", "fib"}}));
    press("Shift+F");
    EXPECT_EQ(totalMs(), 15);
    press("Alt+Left");
    press("Del");
    EXPECT_EQ(totalMs(), 25);
    press("Esc");
    EXPECT_EQ(totalMs(), 40);
    click(*canvas().viewport(), centreOf({"main", "load"}));
    press("M");
    EXPECT_NO_THROW(centreOf({"main", "<b>parse</b>"}));
}

TEST_F(FlameTest, RecursionCountsOnceInTheTableTheSearchAndTheSandwich) {
    auto& table = find<views::TableView>(view("functions"));
    EXPECT_EQ(cellText(table, 1, 0), "fib");
    EXPECT_EQ(cellText(table, 1, 2), "15.0 ms");
    EXPECT_EQ(cellText(table, 1, 4), "15.0 ms");
    clickRow(table, 1);
    press("3");
    EXPECT_EQ(totalMs(), 15);
    press("2");
    press("R");
    EXPECT_THROW(centreOf({"main", "fib", "fib"}), std::bad_optional_access);

    press("Ctrl+F");
    QTest::keyClicks(window().focusWidget(), "fib");
    settle();
    EXPECT_EQ(canvas().searchSummary(), "1 function matches: 37.5%");
    EXPECT_FALSE(state().actions().find(views::ActionId::FlameInvert)->isChecked())
        << "the i went to the box";
    press("Esc");
    press("I");
    EXPECT_NO_THROW(centreOf({"<b>parse</b>", "load", "main"}));
}

TEST_F(FlameTest, ZoomFollowsItsFrameUnderNewDataAndHistoryRestoresIt) {
    doubleClick(*canvas().viewport(), centreOf({"main", "fib"}));
    EXPECT_DOUBLE_EQ(canvas().from(), 25.0 / 40);

    Story more;
    more.service("shop").profile({{"main;fib", 60 * kMs}}, {.startNs = 20'000 * kMs});
    receive(more.batch());
    EXPECT_DOUBLE_EQ(canvas().from(), 0);
    EXPECT_DOUBLE_EQ(canvas().to(), 0.75);
    EXPECT_EQ(state().frame().name, "fib");

    select({.span = SpanId{1}});
    EXPECT_FALSE(canvas().isZoomed());
    press("Alt+Left");
    EXPECT_DOUBLE_EQ(canvas().to(), 0.75);
    press("0");
    EXPECT_FALSE(canvas().isZoomed());
    press("W");
    EXPECT_TRUE(canvas().isZoomed());
    press("Esc");
    EXPECT_FALSE(canvas().isZoomed());
}

TEST_F(FlameTest, BackUndoesAZoomAndThenAFrame) {
    click(*canvas().viewport(), centreOf({"main", "load"}));
    click(*canvas().viewport(), centreOf({"main", "fib"}));
    press("Return");
    ASSERT_TRUE(canvas().isZoomed());
    press("Alt+Left");
    EXPECT_FALSE(canvas().isZoomed());
    EXPECT_EQ(state().frame().name, "fib");
    press("Alt+Left");
    EXPECT_EQ(state().frame().name, "load");
}

TEST_F(FlameTest, CopyStackGivesTheInnermostFrameFirstFromAnyView) {
    const QString stack = "<b>parse</b>\nload\nmain\n";
    click(*canvas().viewport(), centreOf({"main", "load", "<b>parse</b>"}));
    press("Ctrl+Alt+C");
    EXPECT_EQ(QApplication::clipboard()->text(), stack);

    QApplication::clipboard()->clear();
    press("I");
    click(*canvas().viewport(), centreOf({"<b>parse</b>", "load", "main"}));
    press("Ctrl+Alt+C");
    EXPECT_EQ(QApplication::clipboard()->text(), stack);

    QApplication::clipboard()->clear();
    clickRow(find<views::TableView>(view("functions")), 0);
    press("Ctrl+Alt+C");
    EXPECT_EQ(QApplication::clipboard()->text(), stack);
}

TEST_F(WindowTest, HidingLibraryFramesIsAChipThatKeepsTheTotal) {
    open({folder.write("a.folded", "runtime.main;main.run;runtime.mallocgc 4\n")});
    auto& canvas = find<views::FlameCanvas>(view("flame"), "flame");
    clickButton("Hide libraries");
    EXPECT_EQ(canvas.picture().layout->rowCount(), 2U);
    EXPECT_EQ(canvas.picture().layout->selfOf(1).value, 4);
    EXPECT_EQ(query::toArguments(state().selection()),
              std::vector<std::string>{"--hide-libraries"});
    press("Alt+Left");
    EXPECT_EQ(canvas.picture().layout->rowCount(), 4U);
    EXPECT_FALSE(state().actions().find(views::ActionId::FlameHideLibraries)->isChecked());
}

TEST_F(WindowTest, TheLegendNamesThePackagesThatCoverMostOfTheGraph) {
    open({folder.write(
        "a.folded", "start;main.run;net/http.get;net/http.dial 6000\n"
                    "start;main.run;std::sort 4000\nApp.main;App.fib 900\nstart;unseen.call 1\n")});
    EXPECT_EQ(find<views::Legend>(view("flame")).accessibleDescription(),
              "Packages: net/http, main, std, App");
}

TEST_F(WindowTest, FilteringAndChangingTypeGiveOnePictureInEitherOrder) {
    Story story;
    story.profile({{.stack = "main;a", .value = 9, .labels = {{"thread", "1"}}},
                   {.stack = "main;b", .value = 4, .labels = {{"thread", "2"}}}});
    story.profile({{.stack = "main;a", .value = 0, .labels = {{"thread", "1"}}},
                   {.stack = "main;c", .value = 7, .labels = {{"thread", "1"}}},
                   {.stack = "main;b", .value = 3, .labels = {{"thread", "2"}}}},
                  {.type = "wall"});
    receive(story.batch());
    const auto picture = [&] {
        return find<views::FlameCanvas>(view("flame"), "flame").grab().toImage();
    };
    const query::Matcher thread{.key = "thread", .value = "1"};
    state().filter(thread);
    const auto before = picture();
    trigger(views::ActionId::TypeNext);
    const auto filteredFirst = picture();
    select({});
    trigger(views::ActionId::TypeNext);
    state().filter(thread);
    EXPECT_TRUE(picture() == filteredFirst);
    EXPECT_FALSE(before == filteredFirst);
}

TEST_F(WindowTest, NamesakesAreToldApartAndASavedDiffIsOfItsBase) {
    Story story;
    auto& rows =
        story.profile({{.value = -200, .labels = {{"pprof::base", "true"}}}, {.value = 50}})
            .samples;
    rows.stack[0] =
        story.builder().intern(data::StackNode{{}, story.builder().frame("init", "db.c")});
    rows.stack[1] =
        story.builder().intern(data::StackNode{{}, story.builder().frame("init", "ui.c")});
    receive(story.batch());
    EXPECT_THAT(textIn(view("flame")), testing::HasSubstr("shares are of the base, 200 ns"));
    auto& table = find<views::TableView>(view("functions"));
    EXPECT_EQ(cellText(table, 1, 0), "init (ui.c)");
    EXPECT_EQ(cellText(table, 1, 3), "25.0%");
    clickRow(table, 1);
    trigger(views::ActionId::FunctionFocus);
    EXPECT_THAT(textIn(view("functions")), testing::HasSubstr("50 ns cpu, 1 sample"));
}

} // namespace
} // namespace spanfire::test
