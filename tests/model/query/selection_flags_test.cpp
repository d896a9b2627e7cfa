#include "model/query/selection/selection_flags.h"

#include "model/query/asking.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

TEST(Matchers, AMatcherAndItsOppositeShareOutEveryValue) {
    Story story;
    story.profile({{.stack = "a", .value = 1, .labels = {{"n", "1"}}},
                   {.stack = "a", .value = 10, .labels = {{"n", "2"}}},
                   {.stack = "a", .value = 100, .labels = {{"n", "3"}}}});
    const auto data = datasetOf({story.batch()});
    const std::pair<const char*, int> cases[] = {{"n>2", 100},   {"n>=2", 110}, {"n<2", 1},
                                                 {"n <= 2", 11}, {"n=2", 10},   {"n!~[12]", 100}};
    for (const auto& [text, total] : cases) {
        EXPECT_EQ(totalOf(*data, {"--where", text}), total) << text;
        const auto other = toText(opposite(must(query::parseMatcher(text))));
        EXPECT_EQ(totalOf(*data, {"--where", other}), 111 - total) << other;
    }
}

TEST(SelectionParts, ASideReplacesWholePartsAndAddsToLists) {
    const auto shared = flags({"--from", "1790000000", "--to", "1790000009", "--own", "--where",
                               "v=1", "--where", "n>1", "--focus", "a", "--operation", "GET"});
    const auto side =
        flags({"--to", "1790000005", "--where", "v=2", "--focus", "a", "--focus", "b"});
    EXPECT_EQ(narrowed(shared, side),
              flags({"--to", "1790000005", "--own", "--where", "n>1", "--where", "v=2", "--focus",
                     "a", "--focus", "b", "--operation", "GET"}));
}

TEST(SelectionParts, EachIsListedOnceAndRemovedAlone) {
    const auto selection = flags({"--hide", "h", "--from", "1790000000", "--to", "1790000009",
                                  "--where", "a=1", "--where", "b=2"});
    const auto parts = partsOf(selection);
    ASSERT_EQ(parts.size(), 4U);
    EXPECT_EQ(without(selection, parts[0]).where, flags({"--where", "b=2"}).where);
    EXPECT_EQ(without(selection, parts[2]),
              flags({"--hide", "h", "--where", "a=1", "--where", "b=2"}));
    EXPECT_EQ(parts[3].flag->name, "--hide");
}

} // namespace
} // namespace spanfire::test
