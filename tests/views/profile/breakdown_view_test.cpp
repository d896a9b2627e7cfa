#include "support/story.h"
#include "views/flame/flame_canvas.h"
#include "views/harness/window_test.h"

#include <QAbstractItemModelTester>
#include <QHeaderView>

namespace spanfire::test {
namespace {

class BreakdownTest : public WindowTest {
protected:
    void SetUp() override {
        Story story;
        story.profile({{.stack = "main;a", .value = 30 * kMs, .labels = {{"tenant", "acme"}}},
                       {.stack = "main;b", .value = 15 * kMs, .labels = {{"tenant", "<b>zed</b>"}}},
                       {.stack = "gc", .value = 5 * kMs}});
        story.profile({{.stack = "main;a", .value = 40 * kMs, .labels = {{"tenant", "acme"}}},
                       {.stack = "wait", .value = 900 * kMs, .labels = {{"tenant", "idle"}}}},
                      {.type = "wall"});
        receive(story.batch());
        new QAbstractItemModelTester(
            table().model(), QAbstractItemModelTester::FailureReportingMode::Fatal, &table());
    }

    views::TableView& table() { return find<views::TableView>(view("breakdown")); }
    std::string flags() {
        std::string text;
        for (const auto& word : query::toArguments(state().selection()))
            text += word + " ";
        return text;
    }
};

TEST_F(BreakdownTest, ValuesHaveTheirCostsInSeveralTypesAndSortByAny) {
    ASSERT_EQ(table().model()->rowCount(), 4);
    EXPECT_EQ(cellText(table(), 0, 0), "acme");
    EXPECT_EQ(cellText(table(), 0, 1), "30.0 ms");
    EXPECT_EQ(cellText(table(), 0, 2), "60.0%");
    EXPECT_EQ(cellText(table(), 0, 4), "40.0 ms");
    auto& header = *table().horizontalHeader();
    click(*header.viewport(), {header.sectionViewportPosition(4) + header.sectionSize(4) / 2.0, 5});
    EXPECT_EQ(cellText(table(), 0, 0), "idle");
}

TEST_F(WindowTest, AColumnGrowsToHoldALongFigure) {
    open({folder.write("perf.txt", "app 7 500.0: 123456789012345 cycles:\n\t10 work (/app)\n\n")});
    EXPECT_THAT(textIn(view("flame")), testing::HasSubstr("123,456,789,012,345 cycles"));
    for (const auto& [name, column] : {std::pair("breakdown", 1), std::pair("functions", 2)}) {
        auto& table = find<views::TableView>(view(name));
        EXPECT_EQ(cellText(table, 0, column), "123,456,789,012,345");
        EXPECT_GT(table.columnWidth(column),
                  table.fontMetrics().horizontalAdvance(cellText(table, 0, column) + "00"));
    }
}

TEST_F(BreakdownTest, AClickFiltersAndTheOtherValuesStayInSight) {
    clickRow(table(), 0);
    EXPECT_EQ(flags(), "--where tenant=acme ");
    clickRow(table(), 1);
    EXPECT_EQ(flags(), "--where tenant=<b>zed</b> ");
    clickRow(table(), 2);
    EXPECT_THAT(textIn(view("flame")), testing::HasSubstr("5.00 ms cpu"));
    clickRow(table(), 2);
    EXPECT_EQ(flags(), "");
}

TEST_F(BreakdownTest, TheKeyBecomesTheFlameGraphsFirstRow) {
    clickButton("Split flame graph");
    ASSERT_TRUE(views::isOnScreen(window(), views::ViewId::Flame));
    auto& canvas = find<views::FlameCanvas>(view("flame"), "flame");
    const auto& picture = canvas.picture();
    const std::vector<std::string> path{"<b>zed</b>", "main", "b"};
    click(*canvas.viewport(),
          canvas.rectOf(layout::findPath(*picture.layout, picture.data->frames(), path).value())
              .center());
    EXPECT_EQ(state().frame(), (views::FrameRef{"b", {"main", "b"}}));
    clickButton("By tenant");
    EXPECT_TRUE(canvas.picture().layout->groups.empty());
}

} // namespace
} // namespace spanfire::test
