#include "support/story.h"
#include "views/flame/flame_canvas.h"
#include "views/harness/window_test.h"

namespace spanfire::test {
namespace {

using testing::HasSubstr;

TEST_F(WindowTest, AnEmptyGraphSaysWhyAndTheOldOneIsGone) {
    Story story;
    story.service("shop");
    story.span({.id = 1, .name = "busy"});
    story.span({.id = 2, .name = "brief", .durationNs = 2 * kMs, .trace = 2});
    story.profile({{.stack = "main;work", .value = 30 * kMs, .span = 1}});
    receive(story.batch());
    select({.span = SpanId{1}});
    auto& canvas = find<views::FlameCanvas>(view("flame"), "flame");
    EXPECT_EQ(canvas.picture().layout->totalOf(0).value, 30 * kMs);

    select({.span = SpanId{2}});
    EXPECT_FALSE(canvas.isVisible());
    EXPECT_FALSE(canvas.picture().layout);
    EXPECT_THAT(textIn(view("flame")), HasSubstr("too short"));
}

} // namespace
} // namespace spanfire::test
