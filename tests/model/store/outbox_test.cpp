#include "model/ingest/prepare.h"
#include "model/store/outbox.h"
#include "model/store/replay.h"
#include "support/results.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <random>

namespace spanfire::test {
namespace {

using store::RecordKind;

class Outbox : public testing::Test {
protected:
    void receive(data::Batch batch) {
        auto entry = ingest::prepare(std::move(batch), store::Arrival::Received);
        must(workspace->append({&entry, 1}));
    }

    /// Each hardly compresses.
    void receiveSpans(std::uint64_t first, std::uint64_t last) {
        for (auto id = first; id <= last; ++id) {
            std::mt19937_64 random(id);
            std::string name;
            while (name.size() < 40'000)
                name += std::to_string(random());
            Story story;
            story.span({.id = id, .name = name});
            receive(story.batch());
        }
    }

    store::Backlog backlogOf(RecordKind kind) const { return must(outbox->backlogs())[raw(kind)]; }

    std::shared_ptr<store::Workspace> workspace = must(store::Workspace::temporary());
    std::unique_ptr<store::Outbox> outbox = must(store::Outbox::open(*workspace));
};

TEST_F(Outbox, EachRecordIsEitherHandedOutInOrderOrCountedAsDropped) {
    constexpr std::int64_t kSpans = 100;
    workspace->setRetention({.maxBytes = 600'000});
    receiveSpans(1, 2);
    const auto held = must(outbox->next(RecordKind::Spans)).value();
    receiveSpans(3, kSpans);
    receiveSpans(kSpans, kSpans); // A repeat.
    const auto dropped = backlogOf(RecordKind::Spans).dropped;
    ASSERT_GT(dropped, 2);
    EXPECT_EQ(backlogOf(RecordKind::Spans).waiting, kSpans - dropped);

    must(outbox->settle(held));
    EXPECT_EQ(backlogOf(RecordKind::Spans).dropped, dropped - 2) << "they were sent after all";
    auto last = static_cast<std::uint64_t>(dropped);
    while (const auto pending = must(outbox->next(RecordKind::Spans))) {
        for (const auto& span : pending->batch.spans) {
            ASSERT_EQ(span.id, SpanId{++last});
            const auto start = std::to_string(std::mt19937_64(last)());
            EXPECT_TRUE(pending->batch.dictionary[span.name].starts_with(start));
        }
        must(outbox->settle(*pending));
    }
    EXPECT_EQ(last, kSpans);
    EXPECT_EQ(backlogOf(RecordKind::Spans).waiting, 0);
}

TEST_F(Outbox, OnlyTheProfilesThatARebuildChangesWaitAgain) {
    const auto withValues = [](std::int64_t first, std::int64_t second) {
        Story story;
        story.profile({{"main", first}});
        story.profile({{"main", second}, {"other"}});
        auto batch = story.batch();
        batch.original = "as it arrived";
        return batch;
    };
    receive(withValues(1, 2));
    must(outbox->settle(must(outbox->next(RecordKind::Profiles)).value()));
    ASSERT_FALSE(must(outbox->next(RecordKind::Profiles)));

    must(store::replayOriginals(*workspace, [&](const store::Original&) {
        return std::optional(ingest::prepare(withValues(1, 7), store::Arrival::Imported));
    }));
    EXPECT_EQ(backlogOf(RecordKind::Profiles).waiting, 2);
    const auto again = must(outbox->next(RecordKind::Profiles)).value().batch.profiles;
    ASSERT_EQ(again.size(), 1U);
    EXPECT_THAT(again[0].samples.values[0], testing::ElementsAre(7, 1));
}

} // namespace
} // namespace spanfire::test
