#include "model/answers/source_listing.h"

#include "model/answers/answering.h"

namespace spanfire::test {
namespace {

TEST(SourceListing, HoldsEveryFunctionOfTheFileAndCountsARecursiveLineOnce) {
    Story story;
    auto& builder = story.builder();
    const auto at = [&](const char* name, const char* file, int line) {
        return builder.frame(name, file, line);
    };
    auto& rows = story.profile({{"", 5}, {"", 3}}).samples;
    rows.stack[0] = builder.stack(std::vector{at("fib", "src/a.c", 2), at("fib", "src/a.c", 3),
                                              at("fib", "src/a.c", 3), at("run", "src/a.c", 7)});
    rows.stack[1] = builder.stack(std::vector{at("put", "lib/a.c", 1), at("run", "src/a.c", 8)});
    const auto listing = must(
        answers::ask(*datasetOf({story.batch()}), answers::SourceQuestion{.function = "run"}, {}));
    std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> costs;
    for (const auto& [number, line] : listing.lines)
        costs[number] = {line.self.value, line.total.value};
    EXPECT_EQ(costs, (decltype(costs){{2, {5, 5}}, {3, {0, 5}}, {7, {0, 5}}, {8, {0, 3}}}));
    EXPECT_EQ(listing.hottestLine, 7);
}

TEST(SourceListing, InAComparisonTheCausesLinesAddUpToItsChange) {
    const auto& data = demoDataset();
    const auto sides = analysis::versionSides(query::deploys(data).at(0));
    const auto listing = must(answers::ask(data, answers::SourceQuestion{.comparison = sides}, {}));
    EXPECT_EQ(listing.function, "matchPromo");
    double change = 0;
    for (const auto& [number, line] : listing.lines)
        if (line.function == listing.function)
            change += line.change.next - line.change.base;
    const auto cause = must(analysis::diff(data, sides)).cause->cost;
    EXPECT_NEAR(change, cause.next - cause.base, 1e-6 * change);
    EXPECT_TRUE(listing.lines.at(listing.hottestLine).change.significant);
}

TEST(SourceListing, TheBasesLinesMoveWithTheirFunction) {
    const auto batchOf = [](const std::string& source, std::int64_t start) {
        Story story(source);
        auto& builder = story.builder();
        const auto function = builder.intern(data::Function{
            .name = builder.intern("work"), .file = builder.intern("a.go"), .startLine = start});
        auto& rows = story.profile({{"", 10 * kMs}, {"", 30 * kMs}}).samples;
        for (const int at : {0, 1}) {
            const data::Line line{.function = function, .line = start + 1 + at};
            rows.stack[at] = builder.stack(std::vector{
                builder.intern(data::Location{.lines = builder.intern(std::span(&line, 1))})});
        }
        return story.batch();
    };
    const auto listing = must(
        answers::ask(*datasetOf({batchOf("old", 10), batchOf("new", 11)}),
                     answers::SourceQuestion{{}, analysis::sourceSides("old", "new"), "work"}, {}));
    ASSERT_THAT(listing.lines, testing::ElementsAre(testing::Key(12), testing::Key(13)));
    for (const auto& [number, line] : listing.lines)
        EXPECT_DOUBLE_EQ(line.change.base, line.change.next);
}

TEST(SourceListing, AFunctionThatHasOnlyItsFirstLineKeepsItsBaseWhenItMoves) {
    const auto& data = demoDataset();
    const auto sides = analysis::versionSides(query::deploys(data).at(0));
    const auto listing = must(answers::ask(data, answers::SourceQuestion{.comparison = sides}, {}));
    EXPECT_FALSE(listing.lines.contains(4)) << "where computeDiscounts was";
    EXPECT_EQ(listing.lines.at(19).function, "computeDiscounts");
    EXPECT_GT(listing.lines.at(19).change.base, 0);
}

TEST(SourceListing, SaysWhenItMixesVersionsOfAFile) {
    const auto notesOn = [](const Words& words) {
        return must(answers::ask(demoDataset(),
                                 answers::SourceQuestion{flags(words), {}, "computeDiscounts"}, {}))
            .notes;
    };
    EXPECT_THAT(notesOn({}), testing::ElementsAre(testing::HasSubstr("several versions")));
    EXPECT_THAT(notesOn({"--where", "service.version=4.2.0"}), testing::IsEmpty());
}

TEST(SourceListing, AJavaMethodIsFoundByItsPackageAndNotByItsClassAlone) {
    const auto fileOf = [](std::string_view name) {
        return answers::impliedSourceFile({.name = name, .kind = query::FrameKind::Runtime});
    };
    EXPECT_EQ(fileOf("com.shop.Cart$Item.add"), "com/shop/Cart.java");
    EXPECT_EQ(fileOf("shop.CartKt.total"), "shop/Cart.kt");
    EXPECT_EQ(fileOf("os.path.join"), "");
    const TempDir folder;
    std::filesystem::create_directories(folder / "src/com/shop");
    folder.write("src/com/shop/List.java", "class List {}\n");
    const auto isFound = [&](std::string_view name) {
        const query::Frame method{.name = name, .kind = query::FrameKind::Runtime};
        return answers::readSourceOf(method, "", folder.path()).has_value();
    };
    EXPECT_TRUE(isFound("com.shop.List.add"));
    EXPECT_FALSE(isFound("java.util.List.add"));
}

TEST(Breakdown, AnotherTypeIsAColumnAndAddsTheValuesThatOnlyItHas) {
    Story story;
    story.profile({{.stack = "a", .value = 5, .labels = {{"thread", "busy"}}}});
    story.profile({{.stack = "a", .value = 6, .labels = {{"thread", "busy"}}},
                   {.stack = "b", .value = 9, .labels = {{"thread", "asleep"}}}},
                  {.type = "wall"});
    EXPECT_EQ(jsonAt(*datasetOf({story.batch()}),
                     {"breakdown", "--by", "thread", "--beside", "wall"}, "/rows/1"),
              R"({"values":{"thread":"asleep"},"total":0,"samples":0,)"
              R"("beside":[{"type":"wall","unit":"nanoseconds","total":9,"samples":1}]})");
}

} // namespace
} // namespace spanfire::test
