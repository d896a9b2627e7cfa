#include "model/ingest/workspace_source.h"

#include "model/store/notes.h"

namespace spanfire::ingest {

Result<formats::ReadReport> readWorkspace(const std::filesystem::path& path,
                                          const formats::BatchSink& sink,
                                          store::Workspace& target) {
    const auto opened = store::Workspace::open(path, store::Access::Read);
    SPANFIRE_TRY(opened);
    const auto loaded = (*opened)->snapshot();
    SPANFIRE_TRY(loaded);
    const auto& snapshot = **loaded;

    std::vector<data::Batch> batches;
    batches.reserve(snapshot.sources.size());
    for (const auto& source : snapshot.sources)
        batches.push_back({.source = source, .dictionary = snapshot.storedDictionary});
    for (const auto& stored : snapshot.profiles)
        for (const auto source : stored.sources)
            batches[raw(source)].profiles.push_back(*stored.profile);
    const auto distribute = [&](const auto& stored, auto member) {
        for (std::size_t at = 0; at < stored.size(); ++at)
            (batches[raw(stored.sources[at])].*member).push_back(stored[at]);
    };
    distribute(snapshot.spans, &data::Batch::spans);
    distribute(snapshot.logs, &data::Batch::logs);
    distribute(snapshot.metrics, &data::Batch::metrics);
    distribute(snapshot.symbols, &data::Batch::symbols);
    if (!batches.empty())
        batches.back().coverage = snapshot.coverage;
    for (auto& batch : batches)
        SPANFIRE_TRY(sink(std::move(batch)));
    SPANFIRE_TRY(store::copyNotes(**opened, target));
    return {};
}

} // namespace spanfire::ingest
