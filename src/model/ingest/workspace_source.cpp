#include "model/ingest/workspace_source.h"

#include "model/data/translator.h"
#include "model/store/notes.h"
#include "model/store/sample_cursor.h"

namespace spanfire::ingest {

namespace {

/// Positions of the records that one source brought.
struct SourceRecords {
    std::vector<std::uint32_t> profiles;
    std::vector<std::uint32_t> spans;
    std::vector<std::uint32_t> logs;
    std::vector<std::uint32_t> metrics;
    std::vector<std::uint32_t> symbols;
};

std::vector<SourceRecords> recordsBySource(const store::Snapshot& snapshot) {
    std::vector<SourceRecords> all(snapshot.sources.size());
    for (std::uint32_t at = 0; at < snapshot.profiles.size(); ++at)
        for (const auto source : snapshot.profiles[at].sources)
            all[raw(source)].profiles.push_back(at);
    const auto distribute = [&](const auto& stored, auto member) {
        for (std::uint32_t at = 0; at < stored.size(); ++at)
            (all[raw(stored.sources[at])].*member).push_back(at);
    };
    distribute(snapshot.spans, &SourceRecords::spans);
    distribute(snapshot.logs, &SourceRecords::logs);
    distribute(snapshot.metrics, &SourceRecords::metrics);
    distribute(snapshot.symbols, &SourceRecords::symbols);
    return all;
}

/// Gives the batch a dictionary of the entries that it uses.
data::Batch withOwnDictionary(data::Batch batch, const data::Dictionary& shared) {
    data::DictionaryBuilder own;
    data::Translator translate(shared, own);
    translate.apply(batch.spans);
    translate.apply(batch.logs);
    translate.apply(batch.metrics);
    translate.apply(batch.symbols);
    for (auto& profile : batch.profiles)
        translate.apply(profile);
    batch.dictionary = own.dictionary();
    return batch;
}

/// Identical log records count once unless they share a batch, so those of a source all do.
Result<void> yieldSource(const store::Snapshot& snapshot, const SourceRecords& records,
                         data::Batch batch, const formats::BatchSink& sink) {
    constexpr std::size_t kBatchSamples = 1 << 19;
    constexpr std::size_t kSamplesPerSpan = 16;
    for (const auto at : records.logs)
        batch.logs.push_back(snapshot.logs[at]);
    for (const auto at : records.metrics)
        batch.metrics.push_back(snapshot.metrics[at]);
    for (const auto at : records.symbols)
        batch.symbols.push_back(snapshot.symbols[at]);
    std::size_t size = 0;
    const auto yieldIfOver = [&](std::size_t most) {
        if (size < most)
            return Result<void>();
        size = 0;
        return sink(withOwnDictionary(std::exchange(batch, {.source = batch.source}),
                                      snapshot.storedDictionary));
    };
    for (const auto at : records.spans) {
        SPANFIRE_TRY(yieldIfOver(kBatchSamples));
        batch.spans.push_back(snapshot.spans[at]);
        size += kSamplesPerSpan;
    }
    for (const auto at : records.profiles) {
        SPANFIRE_TRY(yieldIfOver(kBatchSamples));
        size += batch.profiles.emplace_back(store::readProfile(snapshot, at)).samples.size();
    }
    return yieldIfOver(0);
}

} // namespace

Result<formats::ReadReport> readWorkspace(const std::filesystem::path& path,
                                          const formats::BatchSink& sink,
                                          store::Workspace& target) {
    const auto opened = store::Workspace::open(path, store::Access::Read);
    SPANFIRE_TRY(opened);
    const auto loaded = (*opened)->snapshot();
    SPANFIRE_TRY(loaded);
    const auto& snapshot = **loaded;

    const auto bySource = recordsBySource(snapshot);
    for (std::size_t at = 0; at < bySource.size(); ++at)
        SPANFIRE_TRY(yieldSource(snapshot, bySource[at], {.source = snapshot.sources[at]}, sink));
    // Last, since it says that all the rest is there.
    if (!snapshot.coverage.empty() && !snapshot.sources.empty())
        SPANFIRE_TRY(sink({.source = snapshot.sources.back(), .coverage = snapshot.coverage}));
    SPANFIRE_TRY(store::copyNotes(**opened, target));
    return {};
}

} // namespace spanfire::ingest
