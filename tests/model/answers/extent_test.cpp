#include "model/answers/answering.h"
#include "model/base/memory_budget.h"
#include "model/query/extents.h"
#include "model/query/stored_overview.h"

#include <random>

namespace spanfire::test {
namespace {

constexpr std::uint64_t kTangledIds = 14;
constexpr std::uint64_t kTangledTraces = 5;

/// So few ids that traces share them, parents go missing or form cycles, and links mislead. Some
/// samples have no time, some profiles are readings, and some name no resource.
data::Batch tangledService(std::mt19937& random, const std::string& name) {
    const auto anyId = [&] { return random() % (kTangledIds + 1); };
    const auto anyTime = [&] { return static_cast<std::int64_t>(random() % 60'000) * kMs; };
    Story story(name);
    story.service(name);
    for (int count = 0; count < 5; ++count)
        story.span({.id = 1 + random() % kTangledIds,
                    .parent = anyId(),
                    .name = random() % 2 == 0 ? "get" : "put",
                    .startNs = anyTime(),
                    .trace = 1 + random() % kTangledTraces,
                    .attributes = {{"tenant", random() % 2 == 0 ? "x" : "y"}}});
    for (int count = 0; count < 8; ++count) {
        ProfileSpec profile{.startNs = anyTime()};
        if (count % 4 == 3)
            profile = {"inuse_space", "bytes", profile.startNs};
        if (count == 6)
            story.resource({});
        std::vector<SampleSpec> samples(3);
        for (auto& sample : samples)
            sample = {.stack = fmt::format("main;{};f{}", name, random() % 1000),
                      .value = static_cast<std::int64_t>(1 + random() % 1000),
                      .span = anyId(),
                      .trace = random() % 2 * (1 + random() % kTangledTraces),
                      .localRoot = random() % 2 * anyId(),
                      .timeNs = count % 3 == 0 ? -1 : profile.startNs + anyTime() / 6,
                      .labels = {{"thread", random() % 2 == 0 ? "1" : "2"}}};
        story.profile(samples, profile);
    }
    return story.batch();
}

std::vector<Words> narrowSelections() {
    const auto at = [](int seconds) { return formatTime(kEpochNs + seconds * kSecondNs); };
    std::vector<Words> all{{},
                           {"--where", "service.name=a"},
                           {"--where", "tenant=x"},
                           {"--where", "thread=1"},
                           {"--where", "nowhere=1"},
                           {"--operation", "get"},
                           {"--focus", "b"},
                           {"--type", "inuse_space"}};
    for (std::uint64_t trace = 1; trace <= kTangledTraces; ++trace) {
        all.push_back({"--trace", toHex(TraceId{0, trace})});
        all.push_back({"--trace", toHex(TraceId{0, trace}), "--span", hex(trace)});
    }
    for (std::uint64_t span = 1; span <= kTangledIds; ++span)
        for (const auto& more : std::vector<Words>{{}, {"--own"}, {"--type", "inuse_space"}}) {
            all.push_back({"--span", hex(span)});
            all.back().insert(all.back().end(), more.begin(), more.end());
        }
    all.push_back({"--span", hex(1), "--by-time"});
    for (int second = 0; second < 70; second += 7)
        for (const auto& more : std::vector<Words>{
                 {}, {"--type", "inuse_space"}, {"--operation", "put"}, {"--where", "tenant=y"}}) {
            all.push_back({"--from", at(second), "--to", at(second + 4)});
            all.back().insert(all.back().end(), more.begin(), more.end());
        }
    return all;
}

std::string textOf(const Result<answers::Reply>& reply) {
    return reply ? reply->text : "error: " + reply.error().message;
}

struct Asked {
    std::string text;
    store::Extent extent; ///< That gave the answer.
    std::size_t spans = 0;
};

Asked askedOf(store::Workspace& workspace, const Words& words) {
    const auto request = requestOf(words);
    Asked asked;
    must(query::askOf(workspace, request.extent(), {}, [&](const query::Dataset& data) {
        asked = {textOf(request.ask(data, {}, answers::Format::Json)), data.snapshot().extent,
                 data.snapshot().spans.size()};
        return Result<void>();
    }));
    return asked;
}

/// With no room, the cache drops each chunk when the next is read.
class TinyCache : public testing::TestWithParam<unsigned> {
protected:
    ~TinyCache() override { setMemoryBudget(kDefaultMemoryBudget); }
};

TEST_P(TinyCache, AnExtentAnswersAsTheWholeWorkspaceDoesHoweverTangledItsIds) {
    std::mt19937 random(GetParam());
    const auto workspace = must(store::Workspace::temporary());
    storeBatches(workspace, {tangledService(random, "a"), tangledService(random, "b")});
    if (GetParam() % 2 == 0) // Received data is a second segment.
        must(ingest::Ingest(workspace).offer(tangledService(random, "c"), [](const auto&) {}));
    const query::Dataset whole(must(workspace->snapshot()));
    int narrow = 0;
    for (const auto& selection : narrowSelections())
        for (auto words : std::vector<Words>{{"top"}, {"spans"}}) {
            words.insert(words.end(), selection.begin(), selection.end());
            setMemoryBudget(kDefaultMemoryBudget);
            const auto wanted = textOf(replyTo(whole, words));
            setMemoryBudget(0);
            const auto got = askedOf(*workspace, words);
            ASSERT_EQ(got.text, wanted) << testing::PrintToString(words);
            narrow += got.extent.isBounded() ? 1 : 0;
        }
    EXPECT_GT(narrow, 40);
}

INSTANTIATE_TEST_SUITE_P(Seeds, TinyCache, testing::Range(1U, 9U));

TEST(Extents, ANarrowQuestionReadsOnlyItsOwnSpans) {
    Story story;
    story.service("shop");
    for (std::uint64_t id = 1; id <= 10'000; ++id) {
        const auto startNs = static_cast<std::int64_t>(id) * kSecondNs;
        story.span({.id = id, .startNs = startNs, .trace = id});
        if (id % 100 == 0)
            story.profile({{"main;work", 5, id, 0, 0, startNs}}, {.startNs = startNs});
    }
    const auto workspace = must(store::Workspace::temporary());
    storeBatches(workspace, {story.batch()});
    const auto at = formatTime(kEpochNs + 500 * kSecondNs);
    for (const auto& words : std::vector<Words>{{"top", "--span", hex(500)},
                                                {"spans", "--trace", toHex(TraceId{0, 500})},
                                                {"spans", "--from", at, "--to", at}}) {
        const auto got = askedOf(*workspace, words);
        EXPECT_THAT(got.text, testing::HasSubstr("\"cpu\""));
        EXPECT_THAT(got.spans, testing::AllOf(testing::Gt(0U), testing::Lt(10U))) << words[1];
    }
    EXPECT_EQ(askedOf(*workspace, {"top"}).spans, 0U);
}

TEST(Extents, AStoredOverviewAnswersInfoUntilTheNextCommit) {
    std::mt19937 random(1);
    const auto workspace = must(store::Workspace::temporary());
    storeBatches(workspace, {tangledService(random, "a")});
    const auto before = askedOf(*workspace, {"info"});
    EXPECT_EQ(before.spans, 5U);

    must(query::storeOverview(*workspace));
    const auto stored = askedOf(*workspace, {"info"});
    EXPECT_EQ(stored.text, before.text);
    EXPECT_EQ(stored.spans, 0U);

    storeBatches(workspace, {tangledService(random, "b")});
    const auto after = askedOf(*workspace, {"info"});
    EXPECT_EQ(after.spans, 10U);
    EXPECT_NE(after.text, before.text);
}

} // namespace
} // namespace spanfire::test
