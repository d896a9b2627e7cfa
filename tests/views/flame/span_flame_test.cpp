#include "support/story.h"
#include "views/details/details_list.h"
#include "views/flame/flame_canvas.h"
#include "views/harness/window_test.h"
#include "views/widgets/legend.h"

#include <QClipboard>
#include <QTreeView>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

/// Two traces of 100 ms in shop. The first waits 30 ms for db, and the second 50 ms.
class SpanFlameTest : public WindowTest {
protected:
    void SetUp() override {
        Story story;
        story.service("shop").span({.id = 1, .name = "GET /"});
        story.span({.id = 3, .name = "GET /", .trace = 2});
        story.service("db").span({.id = 2, .parent = 1, .name = "SELECT", .durationNs = 30 * kMs});
        story.span({.id = 4, .parent = 3, .name = "SELECT", .durationNs = 50 * kMs, .trace = 2});
        receive(story.batch());
    }

    views::FlameCanvas& canvas() { return find<views::FlameCanvas>(view("flame"), "flame"); }
    layout::BoxIndex queryBox() {
        const auto& picture = canvas().picture();
        const std::vector<std::string> path{"shop: GET /", "db: SELECT"};
        return layout::findPath(*picture.layout, picture.data->frames(), path).value();
    }
};

TEST_F(SpanFlameTest, WithoutProfilesTheSelectedSpansAreMergedByPath) {
    EXPECT_THAT(textIn(view("flame")), HasSubstr("200 ms of self time"));
    EXPECT_EQ(canvas().picture().layout->selfOf(queryBox()).value, 80 * kMs);
    EXPECT_EQ(find<views::Legend>(view("flame")).accessibleDescription(), "Services: shop, db");
    select({.span = SpanId{3}});
    EXPECT_EQ(canvas().picture().layout->selfOf(queryBox()).value, 50 * kMs);
    select({.operation = "absent"});
    EXPECT_THAT(textIn(view("flame")), HasSubstr("No span that takes time"));
    clickButton("Clear the selection");
    EXPECT_TRUE(state().selection() == query::Selection{});

    Story more;
    more.profile({{"main;work", 7}});
    receive(more.batch());
    EXPECT_THAT(textIn(view("flame")), HasSubstr("7 ns cpu, 1 sample"));
}

TEST_F(SpanFlameTest, TheCallTreeListsTheSameSpans) {
    const auto& model = *find<QTreeView>(view("tree")).model();
    EXPECT_TRUE(views::isOnScreen(window(), views::ViewId::Tree));
    EXPECT_EQ(model.index(0, 0, model.index(0, 0)).data().toString(), "db: SELECT");
    EXPECT_THAT(textIn(view("tree")), testing::Not(HasSubstr("Hide libraries")));
}

TEST_F(SpanFlameTest, ABoxLeadsToItsSpans) {
    click(*canvas().viewport(), canvas().rectOf(queryBox()).center());
    press("Ctrl+Alt+C");
    EXPECT_EQ(QApplication::clipboard()->text(), "db: SELECT\nshop: GET /\n");
    auto& details = find<views::DetailsList>(view("details"));
    EXPECT_EQ(details.findItems("Self 40.0%: 80.0 ms", Qt::MatchExactly).size(), 1);
    const auto* link = details.findItems("List these spans", Qt::MatchExactly).value(0);
    ASSERT_TRUE(link);
    click(*details.viewport(), details.visualItemRect(link).center());
    EXPECT_TRUE(views::isOnScreen(window(), views::ViewId::Spans));
    EXPECT_EQ(find<views::TableView>(view("spans")).model()->rowCount(), 2);
    EXPECT_EQ(state().selection().operation, "SELECT");
}

} // namespace
} // namespace spanfire::test
