#pragma once

#include "model/store/backlog.h"
#include "model/store/workspace.h"

#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace spanfire::store {

/// Received records of one kind that are next in line, all from one segment.
struct ForwardBatch {
    RecordKind kind = RecordKind::Spans;
    data::Batch batch;
    bool isLast = false; ///< No more records were waiting after these.

    std::int64_t segment = 0;
    std::int64_t lastId = 0;
    std::int64_t records = 0;
    /// For profiles: the newest blocks when the first and the last of them arrived.
    std::int64_t firstBlock = 0;
    std::int64_t lastBlock = 0;
};

/// Reads what a workspace has received in the order of arrival, from where forwarding left off.
/// Unlike a snapshot it keeps no records, and it holds up a commit only while it copies a few
/// compressed rows. Each kind may have a thread of its own.
class Outbox {
public:
    /// The workspace must be writable, and outlive the outbox.
    static Result<std::unique_ptr<Outbox>> open(Workspace& workspace);
    ~Outbox();

    /// The same records again, until they are settled. Nothing if none wait.
    Result<std::optional<ForwardBatch>> next(RecordKind kind);
    /// Notes in the workspace that the batch needs no more sending.
    Result<void> settle(const ForwardBatch& pending);

    Result<Backlogs> backlogs();

    /// The wanted spans among those that arrived around a batch's profiles, with only their ids and
    /// resource. The batch's dictionary is extended to hold the resources, but a resource from
    /// another segment is lost.
    Result<std::vector<data::Span>> spansAround(ForwardBatch& pending,
                                                const std::function<bool(SpanId)>& wanted);

private:
    class Dictionaries;
    explicit Outbox(Workspace& workspace);

    Workspace& workspace_;
    std::unique_ptr<Dictionaries> dictionaries_;
};

} // namespace spanfire::store
