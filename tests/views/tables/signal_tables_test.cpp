#include "support/story.h"
#include "views/harness/window_test.h"

#include <QLineEdit>

namespace spanfire::test {
namespace {

class SignalTables : public WindowTest {
protected:
    views::TableView& tableOf(const QString& name) { return find<views::TableView>(view(name)); }
};

TEST_F(SignalTables, AnOperationsRowHasItsFiguresAndPoolsItsSpans) {
    Story story;
    story.service("shop");
    for (std::uint64_t id = 1; id <= 20; ++id) {
        story.span({id, 0, "request", 0, static_cast<std::int64_t>(id) * 10 * kMs, id});
        story.span({100 + id,
                    id,
                    "query",
                    0,
                    5 * kMs,
                    id,
                    {},
                    id == 1 ? data::StatusCode::Error : data::StatusCode::Ok});
    }
    story.profile({{"a", 30 * kMs, 1}, {"b", 10 * kMs, 102}});
    receive(story.batch());
    auto& table = tableOf("operations");
    QStringList cells;
    for (int column = 0; column < 8; ++column)
        cells << cellText(table, 0, column);
    EXPECT_EQ(cells.join('|'), "request|shop|20||100 ms|190 ms|100 ms|2.00 ms");
    EXPECT_EQ(cellText(table, 1, 3), "1");
    clickRow(table, 1);
    EXPECT_EQ(state().selection().operation, "query");
    EXPECT_EQ(table.model()->rowCount(), 2);
}

TEST_F(SignalTables, ALogRecordIsFoundBySearchAndIsOneClickFromItsSpan) {
    Story story;
    story.service("shop").span({7});
    story.log(0, "started");
    auto& linked = story.log(kMs, "Out of stock");
    linked.trace = {0, 1};
    linked.span = SpanId{7};
    receive(story.batch());
    EXPECT_EQ(tableOf("logs").model()->rowCount(), 2);
    find<QLineEdit>(view("logs")).setText("STOCK");
    settle();
    EXPECT_THAT(textIn(view("logs")), testing::HasSubstr("1 of 2 log records"));
    clickRow(tableOf("logs"), 0);
    EXPECT_EQ(state().selection().span, SpanId{7});
}

} // namespace
} // namespace spanfire::test
