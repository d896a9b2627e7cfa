#include "support/story.h"
#include "views/harness/window_test.h"
#include "views/selection/search_popup.h"
#include "views/widgets/zoom_area.h"

#include <QLineEdit>
#include <QtTest/qtestkeyboard.h>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Searching : public WindowTest {
protected:
    void type(const QString& text) {
        press("Ctrl+F");
        QTest::keyClicks(window().focusWidget(), text);
        settle();
    }

    void clickSuggestion(const QString& text) {
        auto& popup = find<views::SearchPopup>(window());
        const auto rows = popup.findItems(text, Qt::MatchStartsWith);
        ASSERT_FALSE(rows.isEmpty()) << text.toStdString();
        click(*popup.viewport(), popup.visualItemRect(rows[0]).center());
    }
};

TEST_F(Searching, AnExpressionBecomesAChipThatReadsAsItWasTyped) {
    openDemo();
    type("matchpromo|checksum");
    clickSuggestion("Focus on");
    EXPECT_THAT(state().selection().focus, ElementsAre("(?i)matchpromo|checksum"));
    EXPECT_THAT(textIn(window()), HasSubstr("focus\nmatchpromo|checksum\n"));
    EXPECT_EQ(state().search(), "");
    type("^checksum$");
    clickSuggestion("Ignore");
    type("^with ");
    clickSuggestion("Hide");
    EXPECT_EQ(state().selection().ignore.size() + state().selection().hide.size(), 2U);
}

TEST_F(Searching, TabCompletesAKeyAndTheArrowsChooseAValue) {
    openDemo();
    type("service.vers");
    press("Tab");
    EXPECT_EQ(state().search(), "service.version=");
    QTest::keyClicks(window().focusWidget(), "4.2");
    settle();
    press("Down");
    press("Return");
    EXPECT_THAT(toArguments(state().selection()), ElementsAre("--where", "service.version=4.2.0"));
    EXPECT_FALSE(find<views::SearchPopup>(window()).isVisible());
}

TEST_F(Searching, SpansAreFoundByNameAndAttributeButAFunctionLeavesTheListAlone) {
    openDemo();
    type("^save|validate");
    clickSuggestion("List the matching spans");
    EXPECT_TRUE(isOnScreen(window(), views::ViewId::Spans));
    EXPECT_THAT(textIn(window()), HasSubstr("The search finds 1,520 of 6,080 spans"));
    press("Return");
    EXPECT_TRUE(state().selection().span);
    trigger(views::ActionId::GoClear);

    type("span.name=saveOrder");
    EXPECT_THAT(textIn(window()), HasSubstr("The search finds 760 of"));
    type("matchPromo");
    EXPECT_THAT(textIn(view("spans")),
                testing::StartsWith("6,080 spans\n· none matches the search"));
    clickSuggestion("matchPromo");
    EXPECT_EQ(state().frame().name, "matchPromo");
}

TEST_F(Searching, ASixtyFourBitTraceIdIsFoundAndShownByItsOwnDigits) {
    Story story;
    story.service("shop").span({.id = 1, .trace = 0x5fe2c0ffee123456});
    receive(story.batch());
    type("5fe2c0ffee123456");
    EXPECT_THAT(textIn(window()), testing::AllOf(HasSubstr("trace\n5fe2c0ffee123456\n"),
                                                 testing::Not(HasSubstr("00000000"))));
}

TEST_F(WindowTest, BackUndoesAZoomThenAFrameThenTheClickBeforeThem) {
    openDemo();
    state().select({.operation = "applyPricing"});
    state().selectFrame({"applyPricing"}); // In the same event, so in the same step.
    settle();
    state().selectFrame({"matchPromo"});
    views::ZoomArea* graph = nullptr;
    for (auto* area : view("flame").findChildren<views::ZoomArea*>())
        graph = area->isVisible() ? area : graph;
    ASSERT_TRUE(graph);
    graph->setFocus();
    for (const auto* key : {"W", "W", "D"})
        press(key);
    const auto zoomedFrom = graph->from();
    ASSERT_GT(zoomedFrom, 0);

    press("Alt+Left");
    EXPECT_FALSE(graph->isZoomed());
    EXPECT_EQ(state().frame().name, "matchPromo");
    press("Alt+Right");
    EXPECT_EQ(graph->from(), zoomedFrom);
    press("Alt+Left");
    press("Alt+Left");
    EXPECT_EQ(state().frame().name, "applyPricing");
    press("Alt+Left");
    EXPECT_FALSE(state().canGoBack());
    EXPECT_TRUE(state().frame().name.empty() && state().selection().operation.empty());
}

} // namespace
} // namespace spanfire::test
