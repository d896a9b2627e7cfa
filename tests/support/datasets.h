#pragma once

#include "model/ingest/import.h"
#include "model/query/dataset.h"
#include "support/files.h"
#include "support/results.h"

#include <memory>
#include <vector>

/// Inline, so that only the tests which use these need the layers behind them.
namespace spanfire::test {

/// Stores the batches through the real ingest path.
inline void storeBatches(const std::shared_ptr<store::Workspace>& workspace,
                         std::vector<data::Batch> batches) {
    Result<void> outcome;
    ingest::Ingest ingest(workspace);
    for (auto& batch : batches)
        must(ingest.push(std::move(batch), [&](const Result<store::Receipt>& receipt) {
            if (!receipt)
                outcome = fail(receipt.error());
        }));
    ingest.drain();
    must(outcome);
}

inline std::shared_ptr<const query::Dataset> datasetOf(std::vector<data::Batch> batches) {
    const auto workspace = must(store::Workspace::temporary());
    storeBatches(workspace, std::move(batches));
    return std::make_shared<const query::Dataset>(must(workspace->snapshot()));
}

inline std::shared_ptr<const query::Dataset> datasetOfFile(const std::filesystem::path& path) {
    const auto workspace = must(store::Workspace::temporary());
    ingest::Ingest ingest(workspace);
    const ingest::Input input{path};
    for (const auto& error : ingest::importInputs(ingest, {&input, 1}).errors)
        must(Result<void>(fail(error)));
    return std::make_shared<const query::Dataset>(must(workspace->snapshot()));
}

inline const query::Dataset& demoDataset() {
    static const auto demo = datasetOfFile(demoDir());
    return *demo;
}

} // namespace spanfire::test
