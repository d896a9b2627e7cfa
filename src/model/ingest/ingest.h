#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"
#include "model/store/workspace.h"

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>

namespace spanfire::ingest {

/// The one way into a workspace: a queue, bounded in bytes, that one thread commits in groups.
/// Any thread may call it. Destroying it first commits what was accepted.
class Ingest {
public:
    static constexpr std::size_t kDefaultQueueBytes = std::size_t{128} << 20;

    /// Called once on the writer's thread, after the batch's commit or its failure. `Errc::Io`
    /// means the disk failed or is full: nothing of the batch is stored, and it may be sent again.
    using Done = std::function<void(const Result<store::Receipt>&)>;

    explicit Ingest(std::shared_ptr<store::Workspace> workspace,
                    std::size_t queueBytes = kDefaultQueueBytes);
    ~Ingest();

    /// For received data, which retention may drop. Never waits: a full queue is `Errc::Busy`.
    /// `done` is called only if this succeeds.
    Result<void> offer(data::Batch batch, Done done);

    /// For imported data: waits for room. `done` is called only if this succeeds. `givenResource`
    /// is the one that the caller gave to the records that stated none.
    Result<void> push(data::Batch batch, Done done, std::stop_token stop = {},
                      data::ResourceId givenResource = {});

    /// Waits until `done` has been called for every batch accepted so far.
    void drain();

    store::Workspace& workspace() const { return *workspace_; }

private:
    struct Pending {
        store::Entry entry;
        Done done;
        std::size_t bytes = 0;
        bool isPrepared = true; ///< Otherwise the entry has no keys yet.
    };

    Result<void> enqueue(Pending pending, std::stop_token stop);
    void commitUntil(std::stop_token stop);

    std::shared_ptr<store::Workspace> workspace_;
    std::size_t queueBytes_;
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<Pending> queue_;
    std::size_t heldBytes_ = 0; ///< Of batches that are queued or being committed.
    std::uint64_t accepted_ = 0;
    std::uint64_t finished_ = 0;
    std::jthread writer_;
};

} // namespace spanfire::ingest
