#include "model/ingest/demos.h"
#include "support/process.h"
#include "support/story.h"
#include "views/compare/analysis_window.h"
#include "views/findings/card_list.h"
#include "views/time_strip/strip_canvas.h"
#include "views/widgets/labels.h"
#include "views/widgets/theme.h"

#include <QAccessible>
#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>
#include <QTest>

namespace spanfire::views {
namespace {

using test::kEpochNs;
using test::kMs;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class FindingCards : public test::AnalysisWindow {
protected:
    CardList& list() { return find<CardList>(view("findings")); }
    StripCanvas& strip() { return find<StripCanvas>(view("strip")); }

    FindingCard& card(const QString& title) {
        for (auto* each : list().cards())
            if (each->text().contains(title))
                return *each;
        throw std::runtime_error("no such card among: " + textIn(view("findings")));
    }

    void clickCard(FindingCard& which) {
        list().ensureVisible(0, which.y());
        click(which, {20, 20});
    }

    void dragOverStrip(std::int64_t fromNs, std::int64_t toNs) {
        const auto& plot = strip().plot();
        const auto at = [&](std::int64_t timeNs) {
            return QPointF(plot.xOf(timeNs), plot.area().center().y()).toPoint();
        };
        QTest::mousePress(&strip(), Qt::LeftButton, {}, at(fromNs));
        QTest::mouseMove(&strip(), at(toNs));
        QTest::mouseRelease(&strip(), Qt::LeftButton, {}, at(toNs));
        settle();
    }

    /// A minute of requests, which take four times as long from the 40th second on.
    void receiveSlowdown() {
        test::Story story;
        story.service("shop");
        for (std::int64_t at = 0; at < 600; ++at) {
            const auto id = static_cast<std::uint64_t>(at + 1);
            story.span({id, 0, "GET /cart", at * 100 * kMs, ((at < 400 ? 20 : 80) + at % 7) * kMs,
                        id, data::SpanKind::Server});
        }
        receive(story.batch());
    }

    bool tellsOfAChange() {
        return std::ranges::any_of(list().cards(), [](const FindingCard* each) {
            return each->finding().sinceNs.has_value();
        });
    }
};

std::string spokenText(QWidget& widget, QAccessible::Text part) {
    return QAccessible::queryAccessibleInterface(&widget)->text(part).toStdString();
}

TEST_F(FindingCards, AClickShowsTheSameFiguresAndKeepsTheCardsAndTheTimeBefore) {
    openDemo();
    const auto cards = list().cards().size();
    auto& first = card("checkout");
    EXPECT_EQ(first.text(), "checkout uses more CPU since 4.2.0");
    EXPECT_THAT(
        spokenText(first, QAccessible::Description),
        testing::StartsWith("2.7×\nCPU per request: 12.3 ms to 33.4 ms\nCause: matchPromo"));
    clickCard(first);
    EXPECT_EQ(state().frame().name, "matchPromo");
    EXPECT_THAT(wordsIn("compare"),
                AllOf(HasSubstr("12.3 ms to 33.4 ms (2.7×)"), HasSubstr("Cause: matchPromo")));
    EXPECT_TRUE(first.isMarked());
    EXPECT_EQ(list().cards().size(), cards);
    EXPECT_THAT(textIn(view("strip")), HasSubstr("760 requests")); // 600 of them before the deploy.

    state().setReceiverUrl("https://box:9999");
    settle();
    clickCard(card("inventory is silent"));
    EXPECT_FALSE(first.isMarked());
    EXPECT_FALSE(state().comparison());
    EXPECT_THAT(selectionWords(), ElementsAre("--where", "peer.service=inventory"));
    EXPECT_THAT(inspectedPage(), HasSubstr("OTEL_EXPORTER_OTLP_ENDPOINT=https://box:9999"));
}

TEST_F(FindingCards, ErrorsAfterADeployAreShownAmongAllCallsAndBothVersions) {
    test::Story story;
    for (std::int64_t at = 0; at < 400; ++at) {
        const auto id = static_cast<std::uint64_t>(at + 1);
        story.resource({{"service.name", "shop"}, {"service.version", at < 200 ? "1" : "2"}});
        story.span({id, 0, "GET /cart", at * 100 * kMs, (20 + at % 7) * kMs, id,
                    data::SpanKind::Server,
                    at >= 200 && at % 4 == 0 ? data::StatusCode::Error : data::StatusCode::Unset});
    }
    receive(story.batch());
    auto& first = *list().cards().at(0);
    EXPECT_THAT(spokenText(first, QAccessible::Description), HasSubstr("to 25.0%"));
    clickCard(first);
    EXPECT_TRUE(first.isMarked());
    EXPECT_THAT(textIn(view("strip")), HasSubstr("400 "));
    EXPECT_TRUE(isOnScreen(window(), ViewId::Operations));
    auto& operations = find<TableView>(view("operations"));
    std::vector<QString> row;
    for (int column = 0; column < operations.model()->columnCount(); ++column)
        row.push_back(cellText(operations, 0, column));
    EXPECT_THAT(row, testing::IsSupersetOf({"200", "50"}));
}

TEST_F(FindingCards, AButtonLeadsToTheCardsOutOfSight) {
    openDemo();
    ASSERT_TRUE(card("inventory").visibleRegion().isEmpty());
    clickButton("1 more finding below");
    EXPECT_FALSE(card("inventory").visibleRegion().isEmpty());
    EXPECT_THAT(textIn(view("findings")), Not(HasSubstr("below")));
}

TEST_F(FindingCards, CanKeepToTheSelection) {
    openDemo();
    clickButton("In selection");
    select({.where = {{"service.name", {}, "pricing"}}});
    EXPECT_THAT(textIn(view("findings")), HasSubstr("Nothing stands out"));
}

TEST_F(FindingCards, WorkFromTheKeyboard) {
    openDemo();
    view("findings").setFocus();
    ASSERT_TRUE(list().cards().at(0)->hasFocus());
    press("Down");
    auto& second = *list().cards().at(1);
    ASSERT_TRUE(second.hasFocus());
    EXPECT_FALSE(second.visibleRegion().isEmpty());
    press("Return");
    EXPECT_EQ(state().selection(), second.finding().selection);
    press("Up");
    press("Tab");
    EXPECT_TRUE(second.hasFocus());
}

TEST_F(FindingCards, ADragExplainsThatTimeAgainstTheTimeBefore) {
    receiveSlowdown();
    ASSERT_TRUE(tellsOfAChange());
    dragOverStrip(kEpochNs + 20 * kSecondNs, kEpochNs + 35 * kSecondNs);
    EXPECT_THAT(textIn(view("findings")), HasSubstr("against the time before"));
    EXPECT_FALSE(tellsOfAChange());

    dragOverStrip(kEpochNs + 39 * kSecondNs, kEpochNs + 55 * kSecondNs);
    const auto sinceNs = state().selection().fromNs;
    EXPECT_EQ(list().cards().at(0)->finding().sinceNs, sinceNs);
    clickCard(*list().cards().at(0));
    EXPECT_EQ(list().cards().at(0)->finding().sinceNs, sinceNs);
    clickButton("Copy report");
    EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(), HasSubstr("--since"));

    while (state().selection().fromNs > kEpochNs + 30 * kSecondNs)
        trigger(ActionId::GoBack);
    EXPECT_FALSE(tellsOfAChange());
    clickButton("All time");
    EXPECT_FALSE(state().selection().hasTimeRange());
    EXPECT_THAT(textIn(view("findings")), Not(HasSubstr("against the time before")));
    EXPECT_TRUE(tellsOfAChange());
}

TEST_F(FindingCards, ACardHoldsAllItsWordsAsText) {
    FindingCard alone;
    analysis::Finding finding{.title = "<b>R&D is slow", .text = "Short."};
    alone.setFinding(finding);
    const int shortHeight = alone.heightForWidth(200);
    finding.text = std::string(2000, 'x');
    finding.symptoms = {{.text = "GET /cart is slower too."}};
    alone.setFinding(finding);
    const auto metrics = alone.fontMetrics();
    EXPECT_GT(alone.heightForWidth(200) - shortHeight,
              metrics.horizontalAdvance(qs(finding.text)) / 200 * metrics.height());
    EXPECT_EQ(spokenText(alone, QAccessible::Name), finding.title);
    EXPECT_EQ(spokenText(alone, QAccessible::Description),
              finding.text + "\nSymptoms\nGET /cart is slower too.");
}

TEST_F(FindingCards, ThePictureShowsBeforeAndAfterInBothThemes) {
    FindingCard alone;
    alone.setFinding({.figure = analysis::Figure{.label = "calls", .before = 1, .after = 4}});
    alone.resize(250, alone.heightForWidth(250));
    for (const auto choice : {ThemeChoice::Dark, ThemeChoice::Light}) {
        Themes::instance().choose(choice);
        const auto image = alone.grab().toImage();
        const auto areaOf = [&](const QColor& colour) {
            double pixels = 0;
            for (int y = 0; y < image.height(); ++y)
                for (int x = 0; x < image.width(); ++x)
                    pixels += image.pixel(x, y) == colour.rgb();
            return pixels;
        };
        EXPECT_NEAR(areaOf(theme().more) / areaOf(blend(theme().surface, theme().muted, 0.6)), 4,
                    0.6);
    }
}

TEST_F(FindingCards, ACutListOffersTheRest) {
    int asked = 0;
    CardList alone({.showMore = [&] { ++asked; }});
    alone.show();
    alone.setExplanation({.findings = {{.title = "one"}, {.title = "two"}}, .omitted = 3});
    EXPECT_THAT(textIn(alone), HasSubstr("Show more (3 left)"));
    find<QPushButton>(*alone.widget()).click();
    EXPECT_EQ(asked, 1);
    alone.setExplanation({.findings = {{.title = "three"}}});
    settle();
    EXPECT_EQ(textIn(alone), "three\n");
}

TEST_F(FindingCards, EachDemoOpensOnItsCause) {
    using analysis::Mechanism;
    const std::map<std::string_view, std::pair<Mechanism, std::string>> causes{
        {"deploy", {Mechanism::Cpu, "matchPromo"}},
        {"n-plus-one", {Mechanism::RepeatedCalls, "labels"}},
        {"lock", {Mechanism::Waiting, "aclCache"}},
        {"leak", {Mechanism::Leak, "rememberPreview"}},
        {"retries", {Mechanism::Retries, "mail.outbound"}}};
    for (const auto& demo : ingest::kDemos) {
        SCOPED_TRACE(demo.name);
        window().session().openDemo(demo);
        settle();
        const auto finding = list().cards().at(0)->finding();
        EXPECT_EQ(finding.mechanism, causes.at(demo.name).first);
        EXPECT_THAT(finding.cause, HasSubstr(causes.at(demo.name).second));
    }
}

TEST_F(FindingCards, InEachDemoTheComparisonOpensOnTheFigureOfTheCard) {
    int compared = 0;
    for (const auto& demo : ingest::kDemos) {
        window().session().openDemo(demo);
        settle();
        for (auto* each : list().cards()) {
            const auto finding = each->finding();
            if (!finding.sides || !finding.figure)
                continue;
            SCOPED_TRACE(finding.title);
            clickCard(*each);
            EXPECT_THAT(statementsIn("compare").statements().at(0).title.toStdString(),
                        HasSubstr(formatFigure(*finding.figure)));
            ++compared;
        }
    }
    EXPECT_GE(compared, std::ssize(ingest::kDemos));
}

TEST_F(FindingCards, TheStartPageAndTheCommandLineOfferEachDemo) {
    clickButton("Lock contention");
    EXPECT_EQ(window().session().title(), "Demo: Lock contention");
    trigger(ActionId::EditCopyCommand);
    EXPECT_EQ(QGuiApplication::clipboard()->text(), "spanfire demo lock");
    clickButton("Copy report");
    EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(),
                HasSubstr("spanfire explain resources/demos/lock"));

    const auto refused = test::run(test::spanfireCommand({"demo", "flood"}));
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("'flood' is not one of deploy, n-plus-one, lock"));
}

} // namespace
} // namespace spanfire::views
