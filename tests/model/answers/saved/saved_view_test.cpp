#include "model/answers/saved/saved_view.h"
#include "support/files.h"
#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using answers::SavedView;
using answers::viewFromArguments;
using testing::HasSubstr;

TEST(SavedView, ComesBackFromItsFlagsWhole) {
    const query::Selection shared{.type = "wall",
                                  .operation = "GET /cart",
                                  .fromNs = 1'790'000'000'123'456'789,
                                  .where = {{"tier", {}, "--gold"}},
                                  .hide = {"(?i)a|b"}};
    const SavedView views[] = {
        {},
        {.selection = shared, .frame = "-[View draw:]", .search = "a b", .tabs = {"spans"}},
        {.selection = {.fromNs = 1'500'000'001, .toNs = 86'400'000'000'123}},
        {.frame = "leaf", .callPath = {"main", "leaf"}},
        // A side that is everything, and sides that differ in what `diff` takes only for both.
        {.comparison = analysis::Sides{{}, {.where = {{"pod", {}, "a"}}}, "all", "pod a"}},
        {.comparison =
             analysis::Sides{
                 {.span = SpanId{1}, .own = true}, {.span = SpanId{2}}, "fast", "slow"}},
        // The basis and the counts decide the verdict.
        {.comparison =
             analysis::Sides{{}, shared, "a", "b", {analysis::Basis::Work, {4022, 3.0663}, {0.1}}}},
        {.shape = {true, true, "thread.name"}, .isSandwich = true, .breakdownKey = "tenant"},
    };
    for (const auto& view : views) {
        const auto words = toArguments(view);
        EXPECT_TRUE(must(viewFromArguments(words)) == view) << testing::PrintToString(words);
    }
}

TEST(SavedView, ASideThatIsLeftOutIsAllButTheOther) {
    const auto sides = must(viewFromArguments({"--new", "pod=a"})).comparison;
    ASSERT_TRUE(sides);
    EXPECT_THAT(toArguments(sides->base), testing::ElementsAre("--where", "pod!=a"));
    EXPECT_THAT(sides->nextLabel, HasSubstr("pod"));
}

TEST(SavedView, BadFlagsAreNamed) {
    EXPECT_THAT(errorOf(viewFromArguments({"--later", "1"})), HasSubstr("'--later'"));
    EXPECT_THAT(errorOf(viewFromArguments({"--frame"})), HasSubstr("--frame needs a value"));
    EXPECT_THAT(errorOf(viewFromArguments({"--base-span", "x"})), HasSubstr("--base-span: "));
    EXPECT_THAT(errorOf(viewFromArguments({"--new-count", "bench.txt"})),
                HasSubstr("not a number"));
}

TEST(SavedView, ItsCommandOverridesAWorkspacesLastView) {
    const std::vector<std::string> workspace{sourceDir() / "tests/data/format-3.spanfire"};
    EXPECT_THAT(answers::windowCommand(workspace, {}), testing::EndsWith(" --no-restore"));
    const std::vector<std::string> file{"my shop.pprof"};
    EXPECT_EQ(answers::windowCommand(file, {}), "spanfire 'my shop.pprof'");
    EXPECT_EQ(answers::windowCommand({}, {.frame = "f", .callPath = {"main", "f"}}),
              "spanfire demo --frame f");
}

} // namespace
} // namespace spanfire::test
