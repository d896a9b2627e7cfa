#include "support/story.h"
#include "views/flame/flame_canvas.h"
#include "views/harness/window_test.h"
#include "views/timeline/aligned_canvas.h"
#include "views/timeline/timeline_canvas.h"
#include "views/widgets/legend.h"

#include <QApplication>
#include <QClipboard>
#include <QScrollBar>
#include <simdjson.h>

namespace spanfire::test {
namespace {

class TimelineTest : public WindowTest {
protected:
    views::TimelineCanvas& timeline() { return find<views::TimelineCanvas>(view("timeline")); }
    void clickSpan(SpanId span) { click(*timeline().viewport(), timeline().rectOf(span).center()); }

    /// Zero while the graph is empty.
    std::int64_t flameTotal() {
        const auto& shown = find<views::FlameCanvas>(view("flame"), "flame").picture().layout;
        return shown ? shown->totalOf(0).value : 0;
    }

    void receiveTwoTraces() {
        Story story;
        story.service("shop");
        story.span({.id = 1, .name = "request"});
        story.span({.id = 2, .parent = 1, .name = "work", .durationNs = 50 * kMs});
        story.span({.id = 3, .parent = 2, .name = "query", .durationNs = 10 * kMs});
        story.span({.id = 4, .name = "work", .durationNs = 70 * kMs, .trace = 2});
        story.profile({{"main;route", 1, 1},
                       {"main;price", 20, 2},
                       {"main;send", 300, 3},
                       {"main;other", 4000, 4}});
        receive(story.batch());
    }

    /// In trace N, `web` asks `redis` for 6 * N drivers, one after the other.
    void receiveDriverSearches(std::uint64_t traces) {
        Story story;
        for (std::uint64_t trace = 1; trace <= traces; ++trace) {
            const auto calls = static_cast<std::int64_t>(6 * trace);
            const auto root = trace * 100;
            story.service("web").span({root, 0, "dispatch", 0, (calls + 2) * 10 * kMs, trace});
            story.service("redis");
            for (std::int64_t call = 1; call <= calls; ++call)
                story.span({.id = root + call,
                            .parent = root,
                            .name = "GetDriver",
                            .startNs = call * 10 * kMs,
                            .durationNs = 10 * kMs,
                            .trace = trace,
                            .attributes = {{"driver", call % 3 == 0 ? "busy" : "free"}}});
        }
        receive(story.batch());
    }

    QStringList shownNames() {
        QStringList names;
        for (const auto row : timeline().shownRows())
            names.append(timeline().nameOf(row));
        return names;
    }
};

TEST_F(TimelineTest, ARunIsOneRowUntilItIsClicked) {
    receiveDriverSearches(1);
    ASSERT_THAT(shownNames(), testing::ElementsAre("dispatch", "GetDriver ×6"));
    const auto run = timeline().waterfall()->rows[1].id;
    click(*timeline().viewport(), timeline().expanderOf(run).center() + QPointF(40, 0));
    EXPECT_EQ(shownNames().size(), 8);
    clickSpan(SpanId{101});
    press("Left");
    EXPECT_EQ(state().selection().span, SpanId{100});
    EXPECT_EQ(shownNames().size(), 2);
    press("Down");
    EXPECT_EQ(state().selection().span, SpanId{101});
}

TEST_F(TimelineTest, TheCriticalPathIsBrokenDownAndLeadsToItsLongestStep) {
    receiveDriverSearches(1);
    auto& legend = find<views::Legend>(view("timeline"));
    EXPECT_EQ(legend.accessibleDescription(), "Critical path by service: redis 75.0%, web 25.0%");
    click(legend, legend.places().at(0).center());
    EXPECT_EQ(state().selection().span, SpanId{101});
}

TEST_F(TimelineTest, ACriticalPathThatIsOnlyPartOfTheTraceGivesItsLength) {
    Story story;
    story.service("web").span({1, 0, "publish", 0, 20 * kMs});
    story.service("mailer").span({2, 1, "send", 30 * kMs, 900 * kMs, 1, data::SpanKind::Consumer});
    receive(story.batch());
    EXPECT_THAT(find<views::Legend>(view("timeline")).accessibleDescription().toStdString(),
                testing::StartsWith("Critical path (20.0 ms) by service: web 100"));
}

TEST_F(TimelineTest, MatchesAreCountedAndSteppedThroughAlsoInsideARun) {
    receiveDriverSearches(1);
    for (const auto* typed : {"bu.y", "driver=busy"}) {
        state().setSearch(typed);
        settle();
        EXPECT_THAT(textIn(view("timeline")), testing::HasSubstr("2 spans match")) << typed;
    }
    for (const auto& [direction, id] : {std::pair(1, 103U), {1, 106U}, {1, 103U}, {-1, 106U}}) {
        emit state().searchStepped(direction);
        settle();
        EXPECT_EQ(state().selection().span, SpanId{id});
    }
    EXPECT_THAT(textIn(view("timeline")), testing::HasSubstr("match 2 of 2"));
}

TEST_F(TimelineTest, OneClickAlignsATraceWithATypicalOne) {
    receiveDriverSearches(4);
    clickButton("Compare with typical");
    auto& aligned = find<views::AlignedCanvas>(view("timeline"));
    ASSERT_TRUE(aligned.isVisible());
    EXPECT_THAT(textIn(view("timeline")),
                testing::HasSubstr("base 140 ms (grey), new 260 ms · 12 spans added"));
    click(*aligned.viewport(), aligned.rectOf(1).center());
    EXPECT_TRUE(state().comparison());
    press("Return");
    EXPECT_FALSE(state().comparison());
    EXPECT_EQ(state().selection().span, SpanId{401});
    EXPECT_TRUE(timeline().isVisible());
    press("Alt+Left");
    EXPECT_TRUE(aligned.isVisible());
}

TEST_F(TimelineTest, AClickOnASpanShowsExactlyItsSamples) {
    openDemo();
    simdjson::dom::parser parser;
    const simdjson::dom::array spans = parser.load(demoTruthFile().string())["spans"];
    ASSERT_EQ(spans.size(), 24U);
    for (const auto span : spans) {
        const std::string_view id = span["span_id"];
        SCOPED_TRACE(id);
        QApplication::clipboard()->setText(QString::fromUtf8(span["trace_id"].get_c_str().value()));
        press("Ctrl+V");
        const auto row = *timeline().waterfall()->rowOf(*spanIdFromHex(id));
        timeline().verticalScrollBar()->setValue(
            row < 4 ? 0 : timeline().verticalScrollBar()->maximum());
        clickSpan(*spanIdFromHex(id));
        EXPECT_EQ(flameTotal(), span["with_descendants_ns"].get_int64().value());
        EXPECT_EQ(timeline().waterfall()->rows[row].withDescendants.value, flameTotal());
        press("O");
        EXPECT_EQ(flameTotal(), span["own_ns"].get_int64().value());
    }
}

TEST_F(TimelineTest, TheScopeKeysWidenAndTheSameKeyGoesBack) {
    receiveTwoTraces();
    clickSpan(SpanId{2});
    const std::pair<const char*, std::int64_t> steps[] = {{"O", 20},   {"O", 320},   {"T", 321},
                                                          {"P", 4320}, {"P", 320},   {".", 300},
                                                          {",", 320},  {"Esc", 4321}};
    for (const auto& [key, total] : steps) {
        press(key);
        EXPECT_EQ(flameTotal(), total) << key;
    }
    clickSpan(SpanId{2});
    clickButton("Combine all 2 ");
    EXPECT_EQ(state().selection(), query::Selection{.operation = "work"});
}

TEST_F(TimelineTest, GoingBackFindsTheTreeAsItWasLeft) {
    receiveTwoTraces();
    clickSpan(SpanId{2});
    click(*timeline().viewport(), timeline().expanderOf(SpanId{2}).center());
    press("F");
    const auto zoomedTo = timeline().to();
    ASSERT_LT(zoomedTo, 0.6);
    window().resize(1400, 800);
    clickRow(find<views::TableView>(view("spans")), 1);
    EXPECT_EQ(timeline().waterfall()->trace.low, 2U);
    EXPECT_FALSE(timeline().isZoomed());

    press("Alt+Left");
    EXPECT_EQ(state().selection().span, SpanId{2});
    EXPECT_FALSE(timeline().rectOf(SpanId{2}).isEmpty());
    EXPECT_TRUE(timeline().rectOf(SpanId{3}).isEmpty());
    EXPECT_NEAR(timeline().to(), zoomedTo, 1e-6);
}

TEST_F(TimelineTest, ALateParentTakesItsChildAndStealsNothing) {
    Story early;
    early.service("shop");
    early.span({.id = 2, .parent = 8, .startNs = 20 * kMs});
    early.span({.id = 3, .parent = 9, .startNs = 10 * kMs});
    receive(early.batch());
    const auto placeholders = [&] {
        return std::ranges::count(timeline().waterfall()->rows, query::kNoSpan,
                                  &query::TraceRow::span);
    };
    EXPECT_EQ(placeholders(), 2);
    clickSpan(SpanId{2});

    Story late;
    late.service("shop");
    late.span({.id = 8});
    late.span({.id = 7, .durationNs = 900 * kMs, .trace = 2});
    receive(late.batch());
    EXPECT_EQ(placeholders(), 1);
    EXPECT_EQ(timeline().waterfall()->rowOf(SpanId{2}), 1U);
    EXPECT_EQ(state().selection().span, SpanId{2});
}

TEST_F(TimelineTest, WithAFrameSelectedSpansRankByWhatTheySpentInIt) {
    receiveTwoTraces();
    auto& table = find<views::TableView>(view("spans"));
    EXPECT_EQ(cellText(table, 0, 0), "request");
    state().selectFrame({.name = "send"});
    settle();
    EXPECT_EQ(cellText(table, 0, 0), "query");
    EXPECT_EQ(cellText(table, 0, 6), "300 ns");
    clickRow(table, 0);
    EXPECT_EQ(flameTotal(), 300);
    EXPECT_FALSE(views::isOnScreen(&table)) << "the timeline was raised";
    view("spans");
    EXPECT_EQ(table.model()->rowCount(), 4) << "the next choice stays in sight";
}

TEST_F(TimelineTest, TheListKeepsItsRowAndPlaceUnderNewData) {
    const auto spansFrom = [](std::uint64_t first) {
        Story story;
        story.service("shop");
        for (auto id = first; id < first + 1500; ++id)
            story.span({.id = id,
                        .name = std::to_string(id),
                        .durationNs = static_cast<std::int64_t>(id),
                        .trace = id});
        return story.batch();
    };
    receive(spansFrom(1));
    auto& table = find<views::TableView>(view("spans"));
    clickRow(table, 100);
    view("spans");
    const int place = table.verticalScrollBar()->value();
    ASSERT_GT(place, 0);
    receive(spansFrom(2001));
    EXPECT_EQ(table.model()->rowCount(), 3000);
    EXPECT_EQ(cellText(table, table.currentIndex().row(), 0), "1400");
    EXPECT_EQ(table.verticalScrollBar()->value(), place);
}

} // namespace
} // namespace spanfire::test
