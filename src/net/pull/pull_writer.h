#pragma once

#include "model/coverage/records.h"
#include "model/ingest/import.h"

#include <mutex>

namespace spanfire::net {

/// Stores what one pull brings, and keeps its report. Any thread may call it.
class PullWriter {
public:
    /// `began` is stored with the first data. Without a `sourceName`, each backend is a source.
    PullWriter(ingest::Ingest& ingest, coverage::Record began, std::string sourceName,
               const ingest::ImportOptions& options)
        : ingest_(ingest), began_(std::move(began)), sourceName_(std::move(sourceName)),
          options_(options) {}

    /// Returns after the commit. The records are stored only if all of the batches are.
    Result<void> store(const data::Source& backend, std::vector<data::Batch> batches,
                       const std::vector<coverage::Record>& records);
    /// Records that nothing of the pull is missing.
    Result<void> finish();

    void warn(std::string warning);
    void showProgress(std::string_view what, std::size_t done, std::size_t total);
    /// Call it once all threads are done.
    ingest::ImportReport& report() { return report_; }

private:
    Result<void> commit(std::span<data::Batch> batches);

    ingest::Ingest& ingest_;
    coverage::Record began_;
    std::string sourceName_;
    const ingest::ImportOptions& options_;
    std::mutex mutex_;
    std::optional<data::Source> lastSource_;
    ingest::ImportReport report_;
};

/// Calls `work` for 0 to count - 1 on a few threads, which is all that a backend is asked at once.
/// After a failure, no more is begun.
Result<void> forEachRequest(std::size_t count,
                            const std::function<Result<void>(std::size_t)>& work);

} // namespace spanfire::net
