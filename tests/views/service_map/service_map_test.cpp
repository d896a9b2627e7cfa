#include "model/query/spans/spans.h"
#include "support/results.h"
#include "support/story.h"
#include "views/entities/entity_model.h"
#include "views/harness/window_test.h"
#include "views/service_map/map_canvas.h"

#include <QAbstractItemModelTester>
#include <QScopeGuard>
#include <QTreeView>

namespace spanfire::test {
namespace {

using testing::HasSubstr;
using views::MapItem;

class ServiceMapView : public WindowTest {
protected:
    views::MapCanvas& canvas() { return find<views::MapCanvas>(view("map")); }

    MapItem item(const std::string& name) {
        const auto& picture = *canvas().picture();
        for (const auto& [kind, count] : {std::pair(MapItem::Kind::Node, picture.map.nodes.size()),
                                          {MapItem::Kind::Call, picture.map.calls.size()}})
            for (std::size_t at = 0; at < count; ++at)
                if (picture.nameOf({kind, at}) == name)
                    return {kind, at};
        throw std::runtime_error("not on the map: " + name);
    }

    void clickOn(const std::string& name) {
        click(*canvas().viewport(), canvas().placeOf(item(name)));
    }

    std::size_t selectedSpans() {
        return must(query::selectSpans(*state().data(), state().selection())).size();
    }

    /// Service N is called by service N / 2, and each name holds what Graphviz or Qt might read.
    void receiveServices(std::uint64_t count) {
        Story story;
        for (std::uint64_t id = 1; id <= count; ++id)
            story.service(serviceName(id)).span({.id = id, .parent = id / 2});
        receive(story.batch());
    }
    static std::string serviceName(std::uint64_t id) { return fmt::format("<b>\"{}\" -> }}", id); }
};

TEST_F(ServiceMapView, TheDemoRunsFromLeftToRightAndBlamesCheckout) {
    openDemo();
    ASSERT_TRUE(canvas().picture()) << textIn(view("map"));
    EXPECT_LT(canvas().placeOf(item("checkout")).x(), canvas().placeOf(item("pricing")).x());
    EXPECT_EQ(canvas().picture()->map.nodes[item("inventory").at].kind, query::Peer::Kind::Silent);
    EXPECT_EQ(canvas().blamedNode(), item("checkout"));
    clickButton("To blame: checkout");
    EXPECT_THAT(state().selection().where,
                testing::ElementsAre(query::Matcher{"service.name", {}, "checkout"}));
}

TEST_F(ServiceMapView, AClickSelectsAServiceOrACallAndMovesNothing) {
    receiveServices(3);
    const auto layout = canvas().picture()->layout;
    clickOn(serviceName(1));
    EXPECT_EQ(selectedSpans(), 1U);
    EXPECT_THAT(canvas().accessibleDescription().toStdString(),
                HasSubstr("1 request, none failed"));

    const auto call = serviceName(1) + " → " + serviceName(3);
    clickOn(call);
    EXPECT_THAT(state().selection().where,
                testing::ElementsAre(query::Matcher{"service.name", {}, serviceName(3)},
                                     query::Matcher{"request.caller", {}, serviceName(1)}));
    EXPECT_THAT(canvas().picture()->nodeIsSelected, testing::ElementsAre(true, false, true));
    EXPECT_EQ(canvas().picture()->layout, layout);

    click(*canvas().viewport(), {2, 2});
    EXPECT_EQ(selectedSpans(), 3U);
    press("Right");
    EXPECT_EQ(state().selection().where.at(0).value, serviceName(1));
}

TEST_F(ServiceMapView, TwoHundredServicesFitAndADoubleClickZoomsToOne) {
    receiveServices(200);
    const auto viewport = canvas().viewport()->rect();
    const auto& nodes = canvas().picture()->layout->nodes;
    for (std::size_t at = 0; at < 200; ++at) {
        EXPECT_TRUE(viewport.contains(canvas().placeOf({MapItem::Kind::Node, at}).toPoint()));
        EXPECT_EQ(
            std::ranges::count_if(nodes, [&](auto& box) { return box.intersects(nodes[at]); }), 1);
    }
    const auto last = item(serviceName(200));
    doubleClick(*canvas().viewport(), canvas().placeOf(last));
    EXPECT_TRUE(canvas().isZoomed());
    EXPECT_TRUE(viewport.contains(canvas().placeOf(last).toPoint()));
}

TEST(MapNames, LoseWhatMostOfThemShare) {
    using testing::ElementsAre;
    EXPECT_THAT(views::withoutSharedEnds({"ts-basic-service", "ts-order-service",
                                          "ts-order-other-service", "mysql", "ts-"}),
                ElementsAre("basic", "order", "order-other", "mysql", "ts-"));
    EXPECT_THAT(views::withoutSharedEnds({"adservice", "cartservice", "emailservice", "web"}),
                ElementsAre("ad", "cart", "email", "web"));
    EXPECT_THAT(views::withoutSharedEnds({"cart-api", "web-api", ""}),
                ElementsAre("cart-api", "web-api", ""));
}

TEST_F(ServiceMapView, WithoutGraphvizItSaysWhatToInstall) {
    const auto restore = qScopeGuard([path = qgetenv("PATH")] { qputenv("PATH", path); });
    qputenv("PATH", (folder.path() / "nothing").c_str());
    receiveServices(3);
    EXPECT_THAT(textIn(view("map")), HasSubstr("Install the package graphviz"));
}

TEST_F(ServiceMapView, EntitiesGiveTheRateErrorsAndP95OfTheSelectedTime) {
    auto& tree = find<QTreeView>(view("entities"));
    const QAbstractItemModelTester tester(tree.model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    Story story;
    story.service("shop");
    for (std::uint64_t id = 1; id <= 20; ++id)
        story.span({id, 0, "GET /", std::int64_t(id - 1) * 500 * kMs, std::int64_t(id) * 25 * kMs,
                    id, data::SpanKind::Server,
                    id == 1 ? data::StatusCode::Error : data::StatusCode::Unset});
    receive(story.batch());
    const auto described = [&] {
        view("entities");
        return tree.model()
            ->index(0, 0)
            .data(Qt::AccessibleDescriptionRole)
            .toString()
            .toStdString();
    };
    EXPECT_THAT(described(), HasSubstr("20 requests (2/s), 1 failed (5.0%), p95 475 ms"));
    select({.fromNs = kEpochNs + 5 * kSecondNs});
    EXPECT_THAT(described(), HasSubstr("10 requests (2/s), none failed, p95 500 ms"));
}

} // namespace
} // namespace spanfire::test
