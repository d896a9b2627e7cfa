#include "model/layout/flame_layout.h"

#include "model/layout/flame_search.h"
#include "model/layout/frame_names.h"
#include "model/layout/shaped_flame.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <random>

namespace spanfire::layout {
namespace {

using test::must;
using testing::ElementsAre;

struct Graph {
    explicit Graph(const std::vector<test::SampleSpec>& specs) {
        test::Story story;
        story.profile(specs);
        data = test::datasetOf({story.batch()});
        samples = must(query::selectSamples(*data, {}, {.keepSamples = true}));
        layout = must(flameLayout(samples.tree, data->frames()));
    }

    /// "name from-to" in percent.
    std::vector<std::string> row(std::size_t at) const {
        std::vector<std::string> boxes;
        for (auto box = layout.rowStarts[at]; box < layout.rowStarts[at + 1]; ++box)
            boxes.push_back(fmt::format("{} {:.0f}-{:.0f}", layout.labelOf(box, data->frames()),
                                        layout.boxes[box].start * 100,
                                        layout.boxes[box].end * 100));
        return boxes;
    }

    std::shared_ptr<const query::Dataset> data;
    query::SampleSet samples;
    FlameLayout layout;
};

TEST(FlameLayout, HeaviestGoesLeftAndTiesGoByName) {
    const Graph graph({{"main;z", 20}, {"main;a", 20}, {"main;big", 50}, {"main", 10}});
    EXPECT_THAT(graph.row(2), ElementsAre("big 0-50", "a 50-70", "z 70-90"));
    EXPECT_EQ(graph.layout.selfOf(1).value, 10);
    EXPECT_FALSE(graph.layout.boxAt(2, 0.95));
    EXPECT_THAT(pathNames(graph.layout, graph.data->frames(), *graph.layout.boxAt(2, 0.6)),
                ElementsAre("main", "a"));
}

TEST(FlameLayout, InlinedFramesAreDrawnOutermostFirst) {
    const Graph graph({{"outer+mid+inner", 7}});
    const std::vector<std::string> path{"outer", "mid", "inner"};
    EXPECT_EQ(findPath(graph.layout, graph.data->frames(), path), 3U);
    EXPECT_EQ(graph.layout.totalOf(0).value, 7);
}

TEST(FlameLayout, NegativeValuesTakeRoomEvenIfTheTotalIsZero) {
    const Graph graph({{"main;grew", 30}, {"main;shrank", -30}});
    EXPECT_TRUE(graph.layout.hasNegatives);
    EXPECT_THAT(graph.row(2), ElementsAre("grew 0-50", "shrank 50-100"));
}

TEST(FlameLayout, ChildrenFitTheirParentAndNeighboursDoNotOverlap) {
    std::mt19937 random(1);
    std::vector<test::SampleSpec> specs(500);
    for (auto& spec : specs) {
        spec.stack = "main";
        for (auto depth = random() % 6; depth > 0; --depth)
            spec.stack += fmt::format(";f{}", random() % 4);
        spec.value = (static_cast<std::int64_t>(random() % 100) - 20) << (random() % 45);
    }
    const auto layout = Graph(specs).layout;
    ASSERT_GT(layout.boxes.size(), 100U);
    for (BoxIndex at = 1; at < layout.boxes.size(); ++at) {
        const auto& box = layout.boxes[at];
        EXPECT_GE(box.start, layout.boxes[box.parent].start);
        EXPECT_LE(box.end, layout.boxes[box.parent].end);
        EXPECT_TRUE(layout.rowOf(at) != layout.rowOf(at - 1) ||
                    layout.boxes[at - 1].end <= box.start);
    }
}

TEST(FlameLayout, ThinBoxesMergeButWideOnesNever) {
    std::vector<test::SampleSpec> specs{{"b;wide", 1000}};
    for (int at = 0; at < 3000; ++at)
        specs.push_back({fmt::format("a;f{}", at), 1});
    const Graph graph(specs);
    const auto pieces = visiblePieces(graph.layout, 2, 0, 1, 0.007);
    ASSERT_EQ(pieces.size(), 2U);
    EXPECT_TRUE(pieces[0].merged);
    EXPECT_DOUBLE_EQ(pieces[0].end, 0.75);
    EXPECT_FALSE(pieces[1].merged);
    EXPECT_EQ(visiblePieces(graph.layout, 2, 0.1001, 0.1099, 1e-5).size(), 40U);

    const auto matches =
        must(searchFlame(graph.layout, graph.data->frames(), query::Search("f2999")));
    EXPECT_TRUE(matches.touches(graph.layout, pieces[0]));
    EXPECT_FALSE(matches.touches(graph.layout, pieces[1]));
}

TEST(FlameSearch, RecursionCountsOnce) {
    const Graph graph({{"main;fib;fib;fib", 10}, {"main;fib", 5}, {"main;other", 5}});
    const auto matches =
        must(searchFlame(graph.layout, graph.data->frames(), query::Search("fi+b")));
    EXPECT_EQ(matches.cost.value, 15);
    EXPECT_DOUBLE_EQ(matches.share, 0.75);
}

TEST(ShapedFlame, AKeysValuesAreTheFirstRowInEitherDirection) {
    Graph graph({{.stack = "main;a", .value = 50, .labels = {{"tenant", "main"}}},
                 {.stack = "main;b", .value = 10, .labels = {{"tenant", "main"}}},
                 {.stack = "main;b", .value = 30, .labels = {{"tenant", "zed"}}},
                 {.stack = "gc", .value = 10}});
    const auto samples = std::make_shared<const query::SampleSet>(graph.samples);
    const auto& frames = graph.data->frames();
    graph.layout = must(shapedFlame(*graph.data, samples, {.firstRowKey = "tenant"}));
    EXPECT_THAT(graph.row(1), ElementsAre("main 0-60", "zed 60-90", "no tenant 90-100"));
    EXPECT_THAT(graph.row(3), ElementsAre("a 0-50", "b 50-60", "b 60-90"));
    const auto last = *graph.layout.boxAt(3, 0.7);
    EXPECT_THAT(callPath(graph.layout, frames, last), ElementsAre("main", "b"));
    EXPECT_EQ(findPath(graph.layout, frames, pathNames(graph.layout, frames, last)), last);
    EXPECT_EQ(findPath(graph.layout, frames, std::vector<std::string>{"gc"}),
              graph.layout.boxAt(2, 0.95));
    for (layout::BoxIndex box = 1; box <= 3; ++box)
        EXPECT_EQ(
            must(query::selectSamples(*graph.data, {.where = {*graph.layout.groupOf(box)->filter}}))
                .total(),
            graph.layout.totalOf(box));

    graph.layout =
        must(shapedFlame(*graph.data, samples, {.inverted = true, .firstRowKey = "tenant"}));
    EXPECT_THAT(graph.row(2), ElementsAre("a 0-50", "b 50-60", "b 60-90", "gc 90-100"));
}

TEST(ShapedFlame, ValuesBeyondAThousandShareABoxAndLoseNothing) {
    std::vector<test::SampleSpec> specs;
    specs.reserve(1200);
    for (int at = 0; at < 1200; ++at)
        specs.push_back({.stack = "main", .labels = {{"job", std::to_string(at)}}});
    Graph graph(specs);
    graph.layout =
        must(shapedFlame(*graph.data, std::make_shared<const query::SampleSet>(graph.samples),
                         {.firstRowKey = "job"}));
    EXPECT_EQ(graph.row(1).front(), "200 other values 0-17");
    EXPECT_EQ(graph.layout.totalOf(0).value, 1200);
}

TEST(FrameNames, LabelsDropThePackageAndKeepTheType) {
    const std::pair<std::string_view, std::string_view> cases[] = {
        {"net/http.(*Server).Serve", "(*Server).Serve"},
        {"github.com/shop/cart.Total", "Total"},
        {"runtime.mallocgc", "mallocgc"},
        {"main.run.func1", "run.func1"},
        {"java.util.HashMap.get", "HashMap.get"},
        {"java/util/HashMap.get", "HashMap.get"},
        {"shop::cart::Basket::add(std::string)", "Basket::add(std::string)"},
        {"std::vector<a::b>::at", "vector<a::b>::at"},
        {"libc.so.6+0x1234", "libc.so.6+0x1234"},
        {"lib/router/index.js:next:176", "index.js:next:176"},
        {"matchPromo", "matchPromo"},
        {"ends.", "ends."},
        {"::", "::"},
        {"", ""}};
    for (const auto& [name, label] : cases)
        EXPECT_EQ(withoutPackage(name), label);
}

} // namespace
} // namespace spanfire::layout
