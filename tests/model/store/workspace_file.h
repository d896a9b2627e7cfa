#pragma once

#include "model/data/fingerprints.h"
#include "model/store/sqlite.h"
#include "support/datasets.h"
#include "support/story.h"

#include <gmock/gmock.h>

#include <random>

namespace spanfire::test {

namespace fs = std::filesystem;
using store::Access;
using store::Workspace;
using testing::HasSubstr;

/// Every signal, with every nested member in use. `round` makes it new data.
inline data::Batch everySignal(int round = 0, int rows = 3) {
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

inline std::vector<std::uint64_t> contentOf(const data::Batch& batch) {
    const data::Fingerprints hash(batch.dictionary);
    return {hash.of(batch.spans[0]), hash.of(batch.logs[0]), hash.of(batch.metrics[0]),
            hash.of<data::ProfileHeader>(batch.profiles[0]), hash.ofProfile(batch.profiles[0])};
}

inline std::vector<std::uint64_t> contentOf(const store::Snapshot& snapshot, std::size_t at) {
    return contentOf({.dictionary = snapshot.dictionary,
                      .profiles = {store::readProfile(snapshot, static_cast<std::uint32_t>(at))},
                      .spans = {snapshot.spans[at]},
                      .logs = {snapshot.logs[at]},
                      .metrics = {snapshot.metrics[at]}});
}

inline void receiveBatch(ingest::Ingest& ingest, data::Batch batch) {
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

} // namespace spanfire::test
