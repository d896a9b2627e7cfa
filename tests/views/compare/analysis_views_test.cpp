#include "model/analysis/compare/diff.h"
#include "support/output.h"
#include "support/results.h"
#include "support/story.h"
#include "views/compare/analysis_window.h"
#include "views/findings/finding_page.h"
#include "views/flame/flame_canvas.h"
#include "views/widgets/theme.h"

#include <simdjson.h>

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLineEdit>

namespace spanfire::views {
namespace {

using test::kMs;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using CompareWindow = test::AnalysisWindow;
using EntitiesWindow = test::AnalysisWindow;

QColor fillOf(const FlamePicture& picture, std::string_view function) {
    for (const auto& box : picture.layout->boxes)
        if (picture.data->frames().name(picture.layout->tree->frame[box.node]) == function)
            return picture.fill(box.node);
    return {};
}

TEST_F(CompareWindow, ComparesTheLastDeployAndSwaps) {
    openDemo();
    press("C");
    auto& compare = view("compare");
    EXPECT_EQ(comparedSides(), "checkout 4.1.9 (600 requests) → checkout 4.2.0 (160 requests)");
    EXPECT_THAT(wordsIn("compare"), AllOf(HasSubstr("CPU per request rose from 12.3 ms to 33.4 ms"),
                                          HasSubstr("Cause: matchPromo (new)\n+19.9 ms"),
                                          HasSubstr("Differs in version, pod; same host")));
    const auto& picture = find<FlameCanvas>(compare, "compare").picture();
    EXPECT_EQ(fillOf(picture, "matchPromo"), theme().more);
    EXPECT_EQ(fillOf(picture, "validateCart"), theme().unchanged);

    press("X");
    EXPECT_THAT(wordsIn("compare"),
                AllOf(HasSubstr("fell from 33.4 ms"), HasSubstr("Saving: matchPromo (gone)"),
                      Not(HasSubstr("Cause"))));
    EXPECT_EQ(fillOf(picture, "computeDiscounts"), theme().less);
    EXPECT_EQ(fillOf(picture, "matchPromo"), theme().less) << "what vanished is drawn";
    auto& figure = find<QComboBox>(compare, "Figure");
    choose(figure, "Graph of new");
    EXPECT_FALSE(fillOf(picture, "matchPromo").isValid());
    choose(figure, "Side by side");
    EXPECT_TRUE(fillOf(picture, "matchPromo").isValid());
    EXPECT_FALSE(
        fillOf(find<FlameCanvas>(compare, "compare.new").picture(), "matchPromo").isValid());
    choose(figure, "Table");
    auto& table = find<TableView>(compare);
    auto& header = *table.horizontalHeader();
    for (int clicks = 0; clicks < 2; ++clicks) // The largest first, then the smallest.
        click(*header.viewport(),
              QPointF(header.sectionViewportPosition(5) + header.sectionSize(5) / 2.0, 5));
    EXPECT_EQ(cellText(table, 0, 5), "removed");
    clickRow(table, 0);
    EXPECT_EQ(QString::fromStdString(state().frame().name), cellText(table, 0, 0));
}

TEST_F(CompareWindow, TheBasisCanBeSwitchedForOneComparison) {
    openDemo();
    press("C");
    auto& basis = find<QComboBox>(view("compare"), "Basis");
    choose(basis, "In total");
    EXPECT_THAT(wordsIn("compare"), HasSubstr("CPU in total fell from 12.0 s to 6.98 s"));
    trigger(views::ActionId::CompareCopy);
    EXPECT_THAT(QGuiApplication::clipboard()->text().toStdString(),
                HasSubstr("--base service.version=4.1.9 --new service.version=4.2.0 --per total"));
    trigger(views::ActionId::CompareEnd);
    press("C");
    EXPECT_EQ(basis.currentText(), "Per request");
}

TEST_F(CompareWindow, ABandIsComparedWithTypicalRequests) {
    openDemo();
    select({.minDurationNs = 110 * kMs, .where = {{"service.version", {}, "4.2.0"}}});
    press("C");
    EXPECT_THAT(wordsIn("compare"),
                AllOf(HasSubstr("Cause: matchPromo\n"), HasSubstr("cart.has_promo=true\n0% → 85%"),
                      Not(HasSubstr("gift_wrap"))));
    // The band stays one of requests while an operation narrows the sides.
    clickStatement(statementsIn("compare"), "applyPricing");
    EXPECT_THAT(comparedSides(), HasSubstr("slow from 110 ms (54 requests)"));
    EXPECT_THAT(wordsIn("compare"), Not(HasSubstr("validateCart")));
    state().goBack();
    settle();

    clickStatement(statementsIn("compare"), "cart.has_promo=true");
    EXPECT_THAT(selectionWords(), Contains("cart.has_promo=true"));
    EXPECT_THAT(
        comparedSides(),
        HasSubstr("cart.has_promo!=true (104 requests) → cart.has_promo=true (56 requests)"));
    EXPECT_THAT(wordsIn("compare"), HasSubstr("Cause: matchPromo"));
}

TEST_F(CompareWindow, AnyTwoSelectionsCanBeSides) {
    openDemo();
    const auto currency = [](const std::string& code) {
        return query::Selection{
            .where = {{"service.version", {}, "4.1.9"}, {"cart.currency", {}, code}}};
    };
    select(currency("EUR"));
    trigger(views::ActionId::ComparePin);
    select(currency("GBP"));
    press("C");
    EXPECT_THAT(wordsIn("compare"), HasSubstr("No significant change"));

    select({.operation = "no such span"});
    EXPECT_THAT(textIn(view("compare")), HasSubstr("has no samples and no spans"));
    clickButton("Clear the selection");
    EXPECT_THAT(wordsIn("compare"), HasSubstr("No significant change"));
}

TEST_F(CompareWindow, TheCopiedCommandComparesTheSameSides) {
    open({test::demoDir()});
    const query::Matcher old{"service.version", {}, "4.1.9"};
    const query::Matcher euro{"cart.currency", {}, "EUR"};
    const query::Matcher notPricing{"service.name", query::Matcher::Op::NotEqual, "pricing"};
    const std::pair<query::Selection, query::Selection> cases[] = {
        {{.where = {old}}, {.where = {old, euro}}},
        {{.where = {euro}}, {}},
        {{.ignore = {"checksum"}}, {.focus = {"checksum"}}},
        {{.where = {{"service.name", {}, "checkout"}, old}},
         {.where = {{"service.name", {}, "checkout"}, notPricing}}},
        {{.minDurationNs = kMs, .maxDurationNs = 90 * kMs, .focus = {"a"}},
         {.minDurationNs = kMs, .maxDurationNs = 900 * kMs, .focus = {"a"}}}};
    for (const auto& [base, next] : cases) {
        state().compare(analysis::Sides{base, next});
        settle();
        trigger(views::ActionId::CompareCopy);
        const auto command = QGuiApplication::clipboard()->text().toStdString();
        SCOPED_TRACE(command);
        simdjson::dom::parser parser;
        const simdjson::dom::element answer = parser.parse(
            test::outputOf({"bash", "-c", R"(spanfire() { "$0" "$@" --json; }; )" + command,
                            test::spanfireCommand({})[0]}));
        const auto shown = test::must(analysis::diff(*state().data(), {base, next}));
        EXPECT_EQ(std::int64_t(answer["base"]["total"]),
                  shown.summary[analysis::kBase].total.value);
        EXPECT_EQ(std::int64_t(answer["new"]["total"]), shown.summary[analysis::kNext].total.value);
    }
}

TEST_F(CompareWindow, CopiesNoCommandForSidesThatFlagsCannotSay) {
    openDemo();
    state().compare(
        analysis::Sides{{.operation = "applyPricing"}, {.operation = "applyPricing", .own = true}});
    settle();
    QGuiApplication::clipboard()->setText("as it was");
    trigger(views::ActionId::CompareCopy);
    EXPECT_EQ(QGuiApplication::clipboard()->text(), "as it was");
}

TEST_F(CompareWindow, SaysWhenThereIsNothingToCompare) {
    test::Story story;
    story.service("shop").span({.id = 1});
    receive(story.batch());
    press("C");
    EXPECT_THAT(textIn(view("compare")), HasSubstr("no deploy to compare"));
}

TEST_F(EntitiesWindow, AClickFiltersAndTheNextReplacesIt) {
    openDemo();
    EXPECT_THAT(entityRows(), testing::IsSupersetOf({"checkout", " 4.1.9", " 4.2.0", " Pods",
                                                     "pricing", "inventory"}));
    clickEntity("checkout");
    EXPECT_THAT(
        inspectedPage(),
        AllOf(HasSubstr(
                  "Identified by\nservice.name: checkout\nDescribed by\nservice.version: 4.2.0"),
              HasSubstr("k8s.pod.name: checkout-5d9f-x2k → checkout-7c4d-m8q"),
              Not(HasSubstr("host.name"))));
    clickEntity("4.1.9");
    EXPECT_THAT(selectionWords(), ElementsAre("--where", "service.name=checkout", "--where",
                                              "service.version=4.1.9"));
    clickEntity("Scopes");
    clickEntity("@opentelemetry/instrumentation-http");
    EXPECT_THAT(selectionWords(), ElementsAre("--where", "service.name=checkout", "--where",
                                              "scope.name=@opentelemetry/instrumentation-http"));
    clickEntity("pricing");
    EXPECT_THAT(selectionWords(), ElementsAre("--where", "service.name=pricing"));
    select({});
    EXPECT_FALSE(entityTree().selectionModel()->hasSelection());
}

TEST_F(EntitiesWindow, SearchesAndGroupsByHost) {
    openDemo();
    auto& search = find<QLineEdit>(view("entities"));
    search.setText("M8Q");
    settle();
    EXPECT_THAT(entityRows(), ElementsAre("checkout", " Pods", "  checkout-7c4d-m8q"));
    clickButton("By host");
    EXPECT_THAT(entityRows(),
                ElementsAre("shop-node-03", " checkout", "  Pods", "   checkout-7c4d-m8q"));
    search.setText("nowhere");
    settle();
    clickButton("Show all");
    EXPECT_THAT(entityRows(), Contains("pricing-vm-01"));
}

TEST_F(EntitiesWindow, NewDataKeepsWhatTheUserOpened) {
    const auto pod = [](std::uint64_t id) {
        test::Story story;
        story.resource({{"service.name", "<b>shop"}, {"k8s.pod.name", std::to_string(id)}})
            .span({.id = id});
        return story.batch();
    };
    receive(pod(1));
    clickEntity("Pods");
    clickEntity("1");
    receive(pod(2));
    EXPECT_THAT(entityRows(), ElementsAre("<b>shop", " Pods", "  1", "  2"));
    EXPECT_EQ(entityTree().selectionModel()->selectedIndexes().at(0).data().toString(), "1");
}

} // namespace
} // namespace spanfire::views
