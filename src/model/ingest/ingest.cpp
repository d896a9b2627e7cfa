#include "model/ingest/ingest.h"

#include "model/base/units.h"
#include "model/ingest/prepare.h"

namespace spanfire::ingest {

Ingest::Ingest(std::shared_ptr<store::Workspace> workspace, std::size_t queueBytes)
    : workspace_(std::move(workspace)), queueBytes_(queueBytes),
      writer_([this](std::stop_token stop) { commitUntil(stop); }) {}

Ingest::~Ingest() = default;

Result<void> Ingest::offer(data::Batch batch, Done done) {
    return enqueue(prepare(std::move(batch), store::Arrival::Received), std::move(done), {});
}

Result<void> Ingest::push(data::Batch batch, Done done, std::stop_token stop,
                          data::ResourceId givenResource) {
    auto entry = prepare(std::move(batch), store::Arrival::Imported);
    entry.givenResource = givenResource;
    return enqueue(std::move(entry), std::move(done), stop);
}

Result<void> Ingest::enqueue(store::Entry entry, Done done, std::stop_token stop) {
    const auto bytes = memoryBytes(entry);
    // One batch may be larger than the whole queue; it is taken when the queue is empty.
    const auto hasRoom = [&] { return heldBytes_ == 0 || heldBytes_ + bytes <= queueBytes_; };
    std::unique_lock lock(mutex_);
    if (entry.arrival == store::Arrival::Received && !hasRoom())
        return fail(Errc::Busy, "the queue is full: {} are waiting to be written",
                    formatBytes(static_cast<double>(heldBytes_)));
    if (!changed_.wait(lock, stop, hasRoom) || stop.stop_requested())
        return cancelled();
    heldBytes_ += bytes;
    ++accepted_;
    queue_.push_back({std::move(entry), std::move(done), bytes});
    changed_.notify_all();
    return {};
}

void Ingest::drain() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this, last = accepted_] { return finished_ >= last; });
}

void Ingest::commitUntil(std::stop_token stop) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [&] { return !queue_.empty(); })) {
        auto group = std::exchange(queue_, {});
        lock.unlock();

        std::vector<store::Entry> entries;
        std::size_t bytes = 0;
        for (auto& pending : group) {
            entries.push_back(std::move(pending.entry));
            bytes += pending.bytes;
        }
        const auto receipts = workspace_->append(entries);
        entries.clear();

        // Room is made before the senders hear, so that their next batch is not refused for it.
        lock.lock();
        heldBytes_ -= bytes;
        changed_.notify_all();
        lock.unlock();
        const auto count = group.size();
        for (std::size_t at = 0; at < count; ++at)
            if (group[at].done)
                group[at].done(receipts.map([&](const auto& all) { return all[at]; }));
        group.clear();

        lock.lock();
        finished_ += count;
        changed_.notify_all();
    }
}

} // namespace spanfire::ingest
