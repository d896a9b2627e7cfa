#include "model/data/fingerprints.h"
#include "model/store/replay.h"
#include "model/store/sqlite.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <random>

#include <unistd.h>

namespace spanfire::test {
namespace {

namespace fs = std::filesystem;
using store::Access;
using store::Workspace;
using testing::HasSubstr;

/// Every signal, with every nested member in use. `round` makes it new data.
data::Batch everySignal(int round = 0, int rows = 3) {
    std::mt19937_64 random(round);
    Story story;
    story.service("shop");
    auto& span = story.span({.id = random() | 1, .name = "checkout", .attributes = {{"k", "v"}}});
    span.events.push_back(
        {kEpochNs, story.builder().intern("retry"), story.attributes({{"n", "2"}})});
    span.links.push_back({.trace = {random(), random()}, .span = SpanId{random()}, .flags = 256});
    story.log(round, "started").severity = 9;
    auto& point = story.metric(round, "latency", -0.25);
    point.bounds = {0.5, 1e300};
    point.bucketCounts = {1, 0, ~std::uint64_t{0}};
    point.negative = {-3, {4, 5}};
    point.exemplars.push_back({kEpochNs, data::Value::ofInt(-7), {1, 2}, SpanId{3}});
    std::vector<SampleSpec> samples;
    samples.reserve(rows);
    for (int row = 0; row < rows; ++row)
        samples.push_back({fmt::format("main;f{}+inlined", random() % 50),
                           static_cast<std::int64_t>(random()), random() % 20, 0, 0,
                           static_cast<std::int64_t>(random() % kMs)});
    story.profile(samples, {.startNs = round}).payload = std::string("\0raw", 4);
    return story.batch();
}

std::vector<std::uint64_t> contentOf(const data::Batch& batch) {
    const data::Fingerprints hash(batch.dictionary);
    return {hash.of(batch.spans[0]), hash.of(batch.logs[0]), hash.of(batch.metrics[0]),
            hash.of<data::ProfileHeader>(batch.profiles[0]), hash.ofProfile(batch.profiles[0])};
}

std::vector<std::uint64_t> contentOf(const store::Snapshot& snapshot, std::size_t at) {
    return contentOf({.dictionary = snapshot.dictionary,
                      .profiles = {*snapshot.profiles[at].profile},
                      .spans = {snapshot.spans[at]},
                      .logs = {snapshot.logs[at]},
                      .metrics = {snapshot.metrics[at]}});
}

void receiveBatch(ingest::Ingest& ingest, data::Batch batch) {
    Result<store::Receipt> receipt;
    must(ingest.offer(std::move(batch), [&](const auto& outcome) { receipt = outcome; }));
    ingest.drain();
    must(receipt);
}

class WorkspaceFile : public testing::Test {
protected:
    std::shared_ptr<Workspace> open(Access access) const {
        return must(Workspace::open(path, access));
    }
    void alter(const std::string& sql) const {
        const auto database = must(store::Database::open(path, store::Database::Mode::Create));
        database->script(sql);
        must(database->status());
    }

    TempDir folder;
    fs::path path = folder / "work.spanfire";
};

TEST_F(WorkspaceFile, EveryMemberComesBackAfterReopening) {
    constexpr int kSeveralChunks = 20'000;
    storeBatches(open(Access::Write), {everySignal(0, kSeveralChunks)});
    storeBatches(open(Access::Write), {everySignal(1)});
    const auto snapshot = must(open(Access::Read)->snapshot());
    ASSERT_EQ(snapshot->profiles.size(), 2U);
    EXPECT_EQ(contentOf(*snapshot, 0), contentOf(everySignal(0, kSeveralChunks)));
    EXPECT_EQ(contentOf(*snapshot, 1), contentOf(everySignal(1)));
}

TEST_F(WorkspaceFile, AtRestItIsOneFileThatReadingAndRepeatsDoNotGrow) {
    storeBatches(open(Access::Write), {everySignal()});
    const auto bytes = readAll(path);
    const auto commit = must(open(Access::Read)->snapshot())->commit;
    EXPECT_EQ(readAll(path), bytes);
    storeBatches(open(Access::Write), {everySignal()});
    EXPECT_EQ(must(open(Access::Read)->snapshot())->commit, commit);
    EXPECT_EQ(fs::file_size(path), bytes.size());
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST_F(WorkspaceFile, AReaderFollowsTheWriterAndOldSnapshotsStay) {
    storeBatches(open(Access::Write), {everySignal(0)});
    const auto reader = open(Access::Read);
    const auto first = must(reader->snapshot());
    EXPECT_EQ(must(reader->snapshot()), first);

    ingest::Ingest ingest(open(Access::Write));
    for (int round = 1; round < 4; ++round) {
        receiveBatch(ingest, everySignal(round)); // Received data starts a second segment.
        const auto latest = must(reader->snapshot());
        ASSERT_EQ(latest->spans.size(), round + 1U);
        for (int each = 0; each <= round; ++each)
            EXPECT_EQ(contentOf(*latest, each), contentOf(everySignal(each)));
    }
    EXPECT_EQ(first->spans.size(), 1U);
    EXPECT_EQ(contentOf(*first, 0), contentOf(everySignal(0)));
}

TEST_F(WorkspaceFile, ASecondWriterIsToldWhoHoldsIt) {
    auto first = open(Access::Write);
    const auto second = Workspace::open(path, Access::Write);
    ASSERT_FALSE(second);
    EXPECT_EQ(second.error().code, Errc::Busy);
    EXPECT_THAT(second.error().message, HasSubstr(fmt::format("process {}", getpid())));
    EXPECT_THAT(errorOf(must(Workspace::temporary())->saveAs(path)), HasSubstr("being written"));
    first.reset();
    EXPECT_TRUE(Workspace::open(path, Access::Write));
}

TEST_F(WorkspaceFile, ForeignAndNewerFilesAreRefusedUntouched) {
    const auto expectRefused = [&](const std::string& reason) {
        const auto bytes = readAll(path);
        for (const auto access : {Access::Read, Access::Write})
            EXPECT_THAT(errorOf(Workspace::open(path, access)),
                        testing::AllOf(HasSubstr("work.spanfire"), HasSubstr(reason)));
        EXPECT_EQ(readAll(path), bytes);
        fs::remove(path);
        EXPECT_TRUE(fs::is_empty(folder.path()));
    };
    folder.write("work.spanfire", "notes");
    expectRefused("not a Spanfire workspace");
    alter("PRAGMA journal_mode = WAL; CREATE TABLE theirs (x)");
    expectRefused("not a Spanfire workspace");
    open(Access::Write);
    alter("PRAGMA user_version = 99");
    expectRefused("newer Spanfire (format 99");
}

TEST_F(WorkspaceFile, DamageIsReportedAndNeverFollowed) {
    for (const auto* damage :
         {"DELETE FROM block WHERE kind = 0", "DELETE FROM chunk", "UPDATE block SET kind = 9",
          "UPDATE block SET data = substr(data, 1, 20)", "UPDATE chunk SET stacks = times",
          "UPDATE profile SET links = header", "UPDATE block SET source = 77", "DELETE FROM state",
          "UPDATE block SET kind = 4 - kind WHERE kind > 0", "UPDATE profile SET segment = 5"}) {
        fs::remove(path);
        storeBatches(open(Access::Write), {everySignal()});
        alter(damage);
        EXPECT_THAT(errorOf(open(Access::Read)->snapshot()), HasSubstr("is damaged")) << damage;
    }
}

TEST_F(WorkspaceFile, SavingKeepsEverythingOfATemporaryWorkspace) {
    auto batch = everySignal();
    batch.original = "as it arrived";
    const auto temporary = must(Workspace::temporary());
    storeBatches(temporary, {batch, batch});
    folder.write("work.spanfire", "replaced");
    must(temporary->saveAs(path));

    const auto saved = open(Access::Write);
    storeBatches(saved, {batch});
    const auto snapshot = must(saved->snapshot());
    ASSERT_EQ(snapshot->spans.size(), 1U);
    EXPECT_EQ(contentOf(*snapshot, 0), contentOf(batch));
    std::vector<std::string> originals;
    must(store::replayOriginals(*saved, [&](const store::Original& original) {
        originals.push_back(original.bytes);
        return std::optional<store::Entry>();
    }));
    EXPECT_THAT(originals, testing::ElementsAre("as it arrived"));
}

TEST_F(WorkspaceFile, RetentionDropsTheOldestReceivedDataOnly) {
    constexpr std::uint64_t kLimit = 600'000;
    constexpr int kRounds = 120;
    const auto workspace = open(Access::Write);
    storeBatches(workspace, {everySignal(0)});
    workspace->setMaxSize(kLimit);
    ingest::Ingest ingest(workspace);
    for (int round = 1; round <= kRounds; ++round) {
        receiveBatch(ingest, everySignal(round, 1000));
        ASSERT_LE(fs::file_size(path), kLimit);
        if (round % 10 == 0)
            must(workspace->snapshot());
    }
    const auto snapshot = must(workspace->snapshot());
    const auto kept = snapshot->profiles.size();
    EXPECT_THAT(kept, testing::AllOf(testing::Gt(15U), testing::Lt(kRounds / 2U)));
    EXPECT_EQ(contentOf(*snapshot, 0), contentOf(everySignal(0)));
    for (std::size_t at = 1; at < kept; ++at)
        EXPECT_EQ(contentOf(*snapshot, at), contentOf(everySignal(kRounds + 1 - kept + at, 1000)));
    EXPECT_GT(snapshot->dropped.bytes, 0);
    EXPECT_EQ(workspace->dropped(), snapshot->dropped);

    receiveBatch(ingest, everySignal(1, 1000)); // Its keys went with its segment.
    const auto after = must(workspace->snapshot());
    EXPECT_EQ(contentOf(*after, after->spans.size() - 1), contentOf(everySignal(1, 1000)));
}

} // namespace
} // namespace spanfire::test
