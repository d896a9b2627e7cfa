#include "model/query/samples/samples.h"
#include "support/results.h"
#include "support/story.h"
#include "views/harness/window_test.h"
#include "views/time_strip/strip_canvas.h"

#include <QComboBox>
#include <QTest>

namespace spanfire::test {
namespace {

class TimeStrip : public WindowTest {
protected:
    views::StripCanvas& canvas() { return find<views::StripCanvas>(view("strip")); }

    void drag(QPointF from, QPointF to) {
        QTest::mousePress(&canvas(), Qt::LeftButton, {}, from.toPoint());
        QMouseEvent move(QEvent::MouseMove, to, canvas().mapToGlobal(to), Qt::NoButton,
                         Qt::LeftButton, {});
        QApplication::sendEvent(&canvas(), &move);
        QTest::mouseRelease(&canvas(), Qt::LeftButton, {}, to.toPoint());
        settle();
    }

    void choose(const QString& subject) {
        auto& subjects = find<QComboBox>(view("strip"));
        ASSERT_GE(subjects.findText(subject), 0);
        emit subjects.activated(subjects.findText(subject));
        settle();
    }

    /// A request each second: fast ones of 10 ms, and every fifth a slow one of a second.
    static Story requests(int first, int end) {
        Story story;
        story.service("shop");
        std::vector<SampleSpec> samples;
        for (int at = first; at < end; ++at) {
            const auto id = static_cast<std::uint64_t>(at) + 1;
            const bool slow = at % 5 == 0;
            story.span({id, 0, "request", at * kSecondNs, slow ? kSecondNs : 10 * kMs, id});
            samples.push_back({slow ? "slow" : "fast", slow ? 100 : 1, id});
        }
        story.profile(samples, {.startNs = first * kSecondNs});
        return story;
    }
};

TEST_F(TimeStrip, ADragPoolsTheRequestsInside) {
    receive(requests(0, 40).batch());
    const auto& plot = canvas().plot();
    drag({plot.xOf(kEpochNs + 7 * kSecondNs), plot.yOf(100 * kMs)},
         {plot.xOf(kEpochNs + 22 * kSecondNs), 0});
    const auto selection = state().selection();
    EXPECT_FALSE(selection.maxDurationNs);
    EXPECT_EQ(must(query::selectSamples(*state().data(), selection)).total(),
              (query::Cost{300, 3}));

    const double level = plot.area().center().y();
    drag({plot.xOf(kEpochNs + 500 * kMs), level}, {plot.xOf(kEpochNs + 4500 * kMs), level});
    EXPECT_FALSE(state().selection().hasBand());
    EXPECT_EQ(must(query::selectSamples(*state().data(), state().selection())).total().value, 4);
}

TEST_F(TimeStrip, AClickOnAnOutlierOpensItsTrace) {
    receive(requests(0, 40).batch());
    const auto& plot = canvas().plot();
    click(canvas(), {plot.xOf(kEpochNs + 12 * kSecondNs), plot.yOf(kSecondNs)});
    EXPECT_FALSE(state().selection().span) << "no request is there";
    click(canvas(), {plot.xOf(kEpochNs + 15 * kSecondNs), plot.yOf(kSecondNs)});
    EXPECT_EQ(state().selection().span, SpanId{16});
}

TEST_F(TimeStrip, TheKeysSelectZoomAndOpen) {
    receive(requests(0, 40).batch());
    view("strip").setFocus();
    press("Home");
    press("Return");
    EXPECT_EQ(state().selection().span, SpanId{1});

    view("strip").setFocus();
    press("Home");
    press("Right");
    press("Shift+End");
    ASSERT_TRUE(state().selection().fromNs);
    EXPECT_THAT(*state().selection().fromNs - kEpochNs,
                testing::AllOf(testing::Gt(0), testing::Lt(kSecondNs)));
    EXPECT_FALSE(state().selection().toNs);
    press("F");
    EXPECT_EQ(canvas().plot().view().firstNs, state().selection().fromNs);
    press("Alt+Left");
    EXPECT_EQ(canvas().plot().view(), canvas().picture()->whole);
}

TEST(StripAxis, RatesAreRoundAndCpuIsInCores) {
    const auto labels = [](const char* name, const char* unit, double highest) {
        QStringList texts;
        const query::Chart chart{.shows = query::Chart::Shows::Rate, .unit = unit, .name = name};
        for (const auto& tick : views::valueTicks(chart, 0, highest))
            texts.append(tick.label);
        return texts.join(", ");
    };
    EXPECT_EQ(labels("alloc_space", "bytes", 2.2 * 0x1p30), "0, 1 GiB/s, 2 GiB/s");
    EXPECT_EQ(labels("alloc_space", "bytes", 1.2 * 0x1p30), "0, 512 MiB/s, 1 GiB/s");
    EXPECT_EQ(labels("cpu", "nanoseconds", 1.2e9), "0, 0.5 cores, 1 core");
    EXPECT_EQ(labels("process.cpu.time", "s", 11), "0, 5 cores, 10 cores");
    EXPECT_EQ(labels("wall", "nanoseconds", 11e9), "0, 5 threads, 10 threads");
    EXPECT_EQ(labels("delay", "nanoseconds", 11e9), "0, 5 threads, 10 threads");
}

TEST_F(TimeStrip, ADeployMarkerStartsAComparison) {
    openDemo();
    const auto labels = canvas().marks().deployLabels();
    ASSERT_EQ(labels.size(), 1U);
    click(canvas(), labels[0].center());
    ASSERT_TRUE(state().comparison());
    EXPECT_THAT(state().comparison()->nextLabel, testing::HasSubstr("4.2.0"));
}

TEST_F(TimeStrip, NewDataMovesTheViewOnlyWhileFollowing) {
    receive(requests(0, 10).batch());
    state().setFollows(true);
    receive(requests(10, 20).batch());
    const auto followed = canvas().plot().view();
    EXPECT_GE(followed.lastNs, kEpochNs + 19 * kSecondNs);

    trigger(views::ActionId::StripFollow);
    receive(requests(20, 30).batch());
    EXPECT_EQ(canvas().plot().view(), followed);
    trigger(views::ActionId::StripFollow);
    EXPECT_GE(canvas().plot().view().lastNs, kEpochNs + 29 * kSecondNs);
}

TEST_F(TimeStrip, AnExemplarLeadsToItsSpanAndSamples) {
    auto story = requests(0, 10);
    story.metric(kSecondNs, "queue <b>depth", 1);
    story.metric(6 * kSecondNs, "queue <b>depth", 9).exemplars = {
        {kEpochNs + 5 * kSecondNs, data::Value::ofInt(4), {0, 6}, SpanId{6}}};
    receive(story.batch());
    choose("queue <b>depth");
    const auto& chart = std::get<query::Chart>(canvas().picture()->content);
    click(canvas(), canvas().marks().placeOf(chart.exemplars.at(0)));
    EXPECT_EQ(state().selection().span, SpanId{6});
    EXPECT_THAT(textIn(view("flame")), testing::HasSubstr("100 ns"));
}

} // namespace
} // namespace spanfire::test
