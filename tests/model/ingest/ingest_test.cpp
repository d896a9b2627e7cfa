#include "model/data/attributes.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <future>

namespace spanfire::test {
namespace {

using ingest::Input;
using testing::ElementsAre;
using testing::HasSubstr;

class IngestPath : public testing::Test {
protected:
    store::Receipt store(const Story& story) {
        Result<store::Receipt> receipt;
        must(ingest.push(story.batch(), [&](const auto& outcome) { receipt = outcome; }));
        ingest.drain();
        return must(receipt);
    }
    ingest::ImportReport import(const std::vector<Input>& inputs,
                                const ingest::ImportOptions& options = {}) {
        return ingest::importInputs(ingest, inputs, options);
    }
    std::shared_ptr<const store::Snapshot> snapshot() { return must(workspace->snapshot()); }

    TempDir folder;
    std::shared_ptr<store::Workspace> workspace =
        must(store::Workspace::open(folder / "work.spanfire", store::Access::Write));
    ingest::Ingest ingest{workspace};
};

TEST_F(IngestPath, WhatComesAgainInAnotherBatchCountsOnce) {
    Story story;
    story.span({.id = 1});
    story.log(0, "same");
    story.log(0, "same"); // Two equal records in one batch are two events.
    story.metric(0, "m", 1);
    story.profile({{"a", 1}, {"b", 2}});
    const store::Counts all{.profiles = 1, .samples = 2, .spans = 1, .logs = 2, .metricPoints = 1};
    EXPECT_EQ(store(story).added, all);

    story.span({.id = 1, .trace = 2});
    const auto again = store(story);
    EXPECT_EQ(again.repeated, all);
    EXPECT_EQ(again.added, store::Counts{.spans = 1});
}

TEST_F(IngestPath, DifferentSpansWithOneIdAreAllKept) {
    Story story;
    story.service("web").span({.id = 1, .name = "GET", .kind = data::SpanKind::Client});
    story.span({.id = 1, .name = "GET", .kind = data::SpanKind::Server});
    story.span({.id = 1, .name = "GET", .startNs = kMs, .kind = data::SpanKind::Server});
    story.span({.id = 1, .name = "PUT", .kind = data::SpanKind::Server});
    story.service("api").span({.id = 1, .name = "GET", .kind = data::SpanKind::Server});
    EXPECT_EQ(store(story).added.spans, 5);
    EXPECT_EQ(store(story).added.spans, 0);
}

TEST_F(IngestPath, ASpanThatCameBackThroughAnotherSystemCountsOnce) {
    Story direct;
    direct.service("Shop").span({.id = 1, .name = "GET /", .startNs = 1'234'567});
    Story exported;
    exported.resource({{"service.name", "shop"}, {"added.by", "a collector"}});
    exported.span({.id = 1,
                   .name = "get /",
                   .startNs = 1'234'000,
                   .durationNs = 5,
                   .kind = data::SpanKind::Unspecified,
                   .attributes = {{"more", "tags"}}});
    store(direct);
    EXPECT_EQ(store(exported).repeated.spans, 1);
}

TEST_F(IngestPath, AProfileAndItsCopyAreOneWithTwoSources) {
    for (const auto* name : {"first", "copy", "copy"}) {
        Story story(name);
        story.profile({{"a", 1}});
        store(story);
    }
    ASSERT_EQ(snapshot()->profiles.size(), 1U);
    EXPECT_EQ(snapshot()->profiles[0].sources.size(), 2U);
}

TEST_F(IngestPath, RowsAreSortedBySpanAndThenTime) {
    Story story;
    story.profile({{.value = 1, .span = 9, .timeNs = 5},
                   {.value = 2, .timeNs = 7},
                   {.value = 3, .span = 9, .timeNs = 1},
                   {.value = 4, .span = 2, .timeNs = 8}});
    store(story);
    const auto stored = snapshot()->profiles[0];
    EXPECT_THAT(store::readProfile(*snapshot(), 0).samples.values[0], ElementsAre(2, 4, 3, 1));
    EXPECT_THAT(stored.linkRows, ElementsAre(0, 1, 2, 4));
}

TEST(LoneProfile, StaysInMemoryOnlyWhenItIsAllThatIsRead) {
    const auto storedOf = [](const std::vector<ingest::Input>& inputs) {
        ingest::Ingest queue(must(store::Workspace::temporary()));
        const auto report = ingest::importInputs(queue, inputs, {.mayStayInMemory = true});
        const auto stored = must(queue.workspace().snapshot())->profiles.size();
        EXPECT_EQ(report.added.profiles, std::ssize(inputs));
        EXPECT_EQ(report.unstored != nullptr, stored == 0);
        return stored;
    };
    const ingest::Input first{demoDir() / "checkout-4.1.9.cpu.2.pprof"};
    EXPECT_EQ(storedOf({first}), 0U);
    EXPECT_EQ(storedOf({first, {demoDir() / "checkout-4.2.0.cpu.2.pprof"}}), 2U);
}

TEST(IngestQueue, WhenFullItRefusesSendersAndStillCommitsWhatItTook) {
    const auto workspace = must(store::Workspace::temporary());
    const auto spanNumbered = [](std::uint64_t id) {
        Story story;
        story.span({.id = id});
        return story.batch();
    };
    std::promise<void> entered;
    std::promise<void> release;
    {
        ingest::Ingest ingest(workspace, 1);
        must(ingest.offer(spanNumbered(1), [&](const auto&) {
            entered.set_value();
            release.get_future().wait();
        }));
        entered.get_future().wait();
        must(ingest.offer(spanNumbered(2), {}));
        const auto refused = ingest.offer(spanNumbered(3), {});
        EXPECT_EQ(refused ? Errc::Io : refused.error().code, Errc::Busy);
        release.set_value();
    }
    EXPECT_EQ(must(workspace->snapshot())->spans.size(), 2U);
}

TEST_F(IngestPath, ABadFileIsNamedAndTheOthersLoad) {
    const auto good = readAll(demoDir() / "pricing.cpu.pprof");
    folder.write("in/a-cut.pprof", good.substr(0, 4000));
    folder.write("in/deeper/größe.pprof", good);
    folder.write("in/.hidden", "not data");
    const auto report = import({{folder.path()}, {folder / "missing"}});
    EXPECT_EQ(report.files, 1);
    ASSERT_EQ(report.errors.size(), 2U);
    EXPECT_THAT(report.errors[0].message, HasSubstr("a-cut.pprof: "));
    EXPECT_THAT(report.errors[1].message, HasSubstr("missing: "));
    EXPECT_EQ(snapshot()->profiles.size(), 1U);
    EXPECT_EQ(snapshot()->sources.size(), 1U);
}

TEST_F(IngestPath, AGivenResourceDescribesOnlyWhatHasNone) {
    import({{demoDir() / "pricing.cpu.pprof"}, {demoDir() / "pricing.traces.binpb"}},
           {.resource = {{"service.name", "first"}, {"service.name", "given"}}});
    const auto held = snapshot();
    EXPECT_EQ(data::serviceName(held->dictionary, held->profiles[0].profile->resource), "given");
    EXPECT_EQ(data::serviceName(held->dictionary, held->spans[0].resource), "pricing");
}

TEST_F(IngestPath, AWorkspaceIsASourceLikeItsFiles) {
    const auto other = folder / "other.spanfire";
    ingest::ImportReport direct;
    {
        ingest::Ingest writer(must(store::Workspace::open(other, store::Access::Write)));
        direct = ingest::importInputs(writer, std::vector<Input>{{demoDir()}});
    }
    EXPECT_EQ(import({{other}}).added, direct.added);
    EXPECT_EQ(import({{demoDir()}}).added, store::Counts{});
}

TEST_F(IngestPath, ACancelledImportCanBeRunAgain) {
    std::stop_source stop;
    const auto stopHalfWay = [&](const ingest::ImportProgress& progress) {
        if (progress.doneBytes > progress.totalBytes / 2)
            stop.request_stop();
    };
    auto first = import({{demoDir()}}, {.stop = stop.get_token(), .progress = stopHalfWay});
    EXPECT_TRUE(first.cancelled);
    EXPECT_THAT(first.errors, testing::IsEmpty());
    EXPECT_THAT(first.added.spans, testing::AllOf(testing::Gt(0), testing::Lt(6080)));
    EXPECT_EQ(first.added.spans + import({{demoDir()}}).added.spans, 6080);
}

} // namespace
} // namespace spanfire::test
