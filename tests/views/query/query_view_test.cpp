#include "gui/dock_area.h"
#include "views/harness/window_test.h"
#include "views/query/result_table.h"

#include <QDockWidget>
#include <QPlainTextEdit>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

class QueryViewTest : public WindowTest {
protected:
    QueryViewTest() { openDemo(); }

    void type(const QString& statement) {
        find<QPlainTextEdit>(view("query")).setPlainText(statement);
    }
    views::ResultTable& table() { return find<views::ResultTable>(view("query")); }
    QString firstCell() { return table().model()->index(0, 0).data().toString(); }
};

TEST_F(QueryViewTest, AQueryFollowsTheSelection) {
    type("SELECT count(*) FROM span");
    press("Ctrl+Return");
    EXPECT_EQ(firstCell(), "6080");
    select({.operation = "applyPricing"});
    EXPECT_EQ(firstCell(), "760");
    type("SELECT * FROM spans");
    clickButton("Run");
    EXPECT_THAT(textIn(view("query")), HasSubstr("did you mean 'span'?"));
}

TEST_F(QueryViewTest, ASpanIdIsALinkAndItsListStays) {
    view("query");
    clickButton("Run");
    const auto clickCell = [&](int column) {
        click(*table().viewport(), table().visualRect(table().model()->index(0, column)).center());
    };
    clickCell(1);
    EXPECT_FALSE(state().selection().span);
    clickCell(0);
    EXPECT_EQ(state().selection().span, spanIdFromHex(firstCell().toStdString()));
    EXPECT_EQ(table().model()->rowCount(), 100);
}

TEST_F(QueryViewTest, ItIsATabAlsoInALayoutThatWasSavedWithoutIt) {
    auto& area = find<gui::DockArea>(window());
    auto& dock = find<QDockWidget>(area, "query");
    dock.setObjectName("unknown");
    const auto saved = area.saveState(1);
    dock.setObjectName("query");
    area.restoreLayout({{"docks", saved}});
    settle();
    EXPECT_TRUE(area.tabifiedDockWidgets(&find<QDockWidget>(area, "flame")).contains(&dock));
}

TEST_F(QueryViewTest, AnEndlessQueryCanBeCancelled) {
    type("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n");
    state().actions().trigger(views::ActionId::QueryRun); // Without waiting for it.
    trigger(views::ActionId::QueryCancel);
    EXPECT_THAT(textIn(view("query")), HasSubstr("was cancelled"));
}

} // namespace
} // namespace spanfire::test
