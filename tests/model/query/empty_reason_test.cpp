#include "model/query/selection/empty_reason.h"

#include "model/query/asking.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using Cause = query::EmptyReason::Cause;
using Action = query::Offer::Action;

/// request(1) holds busy(2), brief(3) and idle(4), which waits for call(5).
Story tracedShop() {
    Story story;
    story.service("shop").span({1, 0, "request", 0, 500 * kMs});
    story.span({2, 1, "busy", 0, 100 * kMs});
    story.span({3, 1, "brief", 100 * kMs, 3 * kMs});
    story.span({4, 1, "idle", 110 * kMs, 310 * kMs});
    story.span({5, 4, "call", 111 * kMs, 300 * kMs});
    return story;
}

void expectReason(const Story& story, const Words& words, Cause cause, const std::string& text,
                  const std::vector<Action>& actions) {
    SCOPED_TRACE(text);
    const auto data = datasetOf({story.batch()});
    ASSERT_EQ(totalOf(*data, words), 0);
    const auto reason = must(query::whyEmpty(*data, flags(words)));
    EXPECT_EQ(reason.cause, cause);
    EXPECT_THAT(reason.text, testing::HasSubstr(text));
    std::vector<Action> offered;
    for (const auto& offer : reason.offers) {
        offered.push_back(offer.action);
        if (offer.action == Action::RemoveFilter || offer.action == Action::OtherType) {
            EXPECT_NE(totalOf(*data, query::toArguments(offer.selection)), 0) << offer.label;
        }
    }
    EXPECT_EQ(offered, actions);
}

TEST(EmptyReason, WithoutProfiles) {
    auto story = tracedShop();
    expectReason(story, {}, Cause::NoProfiles, "no profiles", {Action::SetupHelp});
    story.profile({{"a", 1, 2}}, {"alloc_space", "bytes"});
    story.profile({{"a", 1}}, {.startNs = 60'000 * kMs});
    story.service("other").profile({{"a", 1}});
    expectReason(story, {"--span", hex(2)}, Cause::NotProfiled,
                 "No cpu profile for shop at this time", {Action::OtherType, Action::SetupHelp});
    story.service("quiet").span({9});
    expectReason(story, {"--where", "service.name=quiet"}, Cause::NotProfiled,
                 "No cpu profile for quiet", {Action::SetupHelp});
}

TEST(EmptyReason, WithoutLinks) {
    auto untagged = tracedShop();
    untagged.profile({{"a", 1}});
    expectReason(untagged, {"--span", hex(2)}, Cause::NotLinked, "no sample carries a span id",
                 {Action::SetupHelp, Action::TimeWindow});
    auto rootOnly = tracedShop();
    rootOnly.profile({{"a", 1, 1}});
    expectReason(rootOnly, {"--span", hex(3)}, Cause::RootOnly, "Only the request's root span",
                 {Action::GoToSpan, Action::TimeWindow});
}

TEST(EmptyReason, WithLinks) {
    auto story = tracedShop();
    story.span({6, 1, "brief", 450 * kMs, 4 * kMs});
    story.profile({{"a", 1, 2}, {"b", 1, 2}, {"c", 1, 6}});
    story.profile({{"sleep", 1, 5}}, {"wall"});
    expectReason(story, {"--span", hex(2), "--where", "x=1", "--focus", "a|b"}, Cause::Filtered,
                 "'x=1' removes all 2 samples", {Action::RemoveFilter});
    expectReason(story, {"--where", "x=1", "--focus", "z"}, Cause::Filtered,
                 "Together the filters remove all 3 samples", {Action::RemoveFilter});
    expectReason(story, {"--span", hex(77)}, Cause::UnknownSpan, "no span 000000000000004d",
                 {Action::RemoveFilter});
    expectReason(story, {"--span", hex(1), "--own"}, Cause::OnlyDescendants, "3 samples",
                 {Action::RemoveFilter});
    expectReason(story, {"--span", hex(3)}, Cause::TooShort,
                 "(3.00 ms) is too short for the sample period (10.0 ms)",
                 {Action::Pool, Action::TimeWindow});
    expectReason(story, {"--span", hex(4)}, Cause::Waiting, "No CPU in 310 ms: probably waiting",
                 {Action::GoToSpan, Action::OtherType, Action::TimeWindow});
}

} // namespace
} // namespace spanfire::test
