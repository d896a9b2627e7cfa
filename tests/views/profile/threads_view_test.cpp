#include "support/story.h"
#include "views/harness/window_test.h"
#include "views/threads/thread_canvas.h"
#include "views/time_strip/strip_canvas.h"
#include "views/time_strip/strip_ticks.h"

#include <QMouseEvent>
#include <QtTest/qtestmouse.h>

namespace spanfire::test {
namespace {

class ThreadsTest : public WindowTest {
protected:
    views::ThreadCanvas& canvas() { return find<views::ThreadCanvas>(view("threads")); }
    QPointF inChart(std::int64_t ms, int row) {
        return canvas().pointInChart(0, kEpochNs + ms * kMs, row);
    }

    /// "worker" runs for 300 ms, rests, and runs for 100 ms more; three others run once.
    void receiveWorkers() {
        Story story;
        story.service("shop").span({.id = 1, .name = "GET /", .durationNs = 300 * kMs});
        std::vector<SampleSpec> samples;
        for (std::int64_t ms = 0; ms < 1000; ms += 10)
            if (ms < 300 || ms >= 900)
                samples.push_back({ms < 300 ? "run;parse" : "run;save",
                                   10 * kMs,
                                   ms < 300 ? 1U : 0U,
                                   0,
                                   0,
                                   ms * kMs,
                                   {{"thread.name", "worker"}}});
        for (const char* name : {"a", "b", "c"})
            samples.push_back({"gc", 10 * kMs, 0, 0, 0, 500 * kMs, {{"thread.name", name}}});
        story.profile(samples);
        receive(story.batch());
    }

    void drag(QPointF from, QPointF to) {
        auto* viewport = canvas().viewport();
        QTest::mousePress(viewport, Qt::LeftButton, {}, from.toPoint());
        QMouseEvent move(QEvent::MouseMove, to, viewport->mapToGlobal(to), Qt::NoButton,
                         Qt::LeftButton, {});
        QApplication::sendEvent(viewport, &move);
        QTest::mouseRelease(viewport, Qt::LeftButton, {}, to.toPoint());
        settle();
    }
};

TEST_F(ThreadsTest, TheKeyForTimeOrderOpensTheBusiestThreadWhoseIdleTimeIsEmpty) {
    receiveWorkers();
    press("1");
    ASSERT_TRUE(views::isOnScreen(window(), views::ViewId::Threads));
    EXPECT_EQ(canvas().picture().chart->tracks.at(0).name, "worker");
    click(*canvas().viewport(), inChart(950, 1));
    EXPECT_EQ(state().frame(), (views::FrameRef{"save", {"run", "save"}}));
    EXPECT_THAT(canvas().tooltipAt(inChart(100, 0)).toStdString(),
                testing::HasSubstr("for 300 ms"));
    click(*canvas().viewport(), inChart(600, 0));
    EXPECT_EQ(state().frame().name, "");

    click(*canvas().viewport(), canvas().nameRectOf(0).center());
    EXPECT_FALSE(canvas().isOpen(0));
    click(*canvas().viewport(), canvas().pointInLane(0, kEpochNs + 100 * kMs, 0));
    EXPECT_EQ(state().selection().span, SpanId{1});
}

TEST_F(ThreadsTest, ADragSelectsARangeAndBackUndoesTheZoomToIt) {
    receiveWorkers();
    drag(inChart(450, -1), inChart(945, -1));
    EXPECT_FALSE(canvas().isZoomed());
    EXPECT_EQ(canvas().picture().chart->tracks.size(), 4U);
    EXPECT_THAT(textIn(view("flame")), testing::HasSubstr("8 samples"));
    canvas().setFocus();
    press("F");
    EXPECT_TRUE(canvas().isZoomed());
    press("Alt+Left");
    EXPECT_FALSE(canvas().isZoomed());
    EXPECT_TRUE(state().selection().hasTimeRange());
}

TEST_F(ThreadsTest, KeysPickAThreadAndASearchSaysWhatMatches) {
    receiveWorkers();
    state().setSearch("pars|sav");
    EXPECT_THAT(textIn(view("threads")), testing::HasSubstr("matches: 400 ms"));
    canvas().setFocus();
    press("Down");
    press("Return");
    EXPECT_EQ(query::toArguments(state().selection()),
              (std::vector<std::string>{"--where", "thread.name=a"}));
}

TEST_F(ThreadsTest, TimesThatAreNoDatesCountFromTheStartHereAndInTheStrip) {
    open({folder.write("perf.txt", "app 7 500.000000: 1000000 cpu-clock:\n\t10 work (/app)\n\n"
                                   "app 7 502.000000: 1000000 cpu-clock:\n\t10 work (/app)\n\n")});
    const auto& strip = *find<views::StripCanvas>(view("strip")).picture();
    EXPECT_FALSE(std::get<query::Chart>(strip.content).lines.empty());
    QStringList labels;
    for (const auto& tick : views::clockTicks(strip.view, 4, strip.originNs))
        labels.append(tick.label);
    EXPECT_EQ(labels.join('|'), "0|0.5 s|1.0 s|1.5 s|2.0 s");
    select({.fromNs = 501 * kSecondNs, .toNs = 502 * kSecondNs});
    EXPECT_THAT(textIn(window()), testing::HasSubstr("1.00 s – 2.00 s"));
    EXPECT_TRUE(canvas().isZoomed());
}

TEST_F(ThreadsTest, SamplesWithoutTimestampsSaySo) {
    open({folder.write("a.folded", "main 1\n")});
    EXPECT_THAT(textIn(view("threads")), testing::HasSubstr("no timestamps"));
}

} // namespace
} // namespace spanfire::test
