#include "model/store/outbox.h"

#include "model/store/dictionary_blocks.h"
#include "model/store/packing.h"
#include "model/store/profile_rows.h"
#include "model/store/record_blocks.h"
#include "model/store/schema.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace spanfire::store {
namespace {

/// How much is copied while commits wait; a single row may be larger.
constexpr std::int64_t kCopyBytes = 512 << 10;
constexpr std::int64_t kCopyRows = 1024;
constexpr std::int64_t kCopySamples = 100'000;

/// Copies the rows of the next batch.
class ForwardBatchRows {
public:
    ForwardBatchRows(Database& database, ForwardBatch& pending) {
        const auto settled = settledId(database, pending.kind);
        const bool isProfiles = pending.kind == RecordKind::Profiles;
        pending.isLast = true;
        for (auto id = following(database, pending.kind, settled); id != 0;
             id = following(database, pending.kind, id)) {
            const auto segment =
                database.integer(isProfiles ? "SELECT segment FROM profile WHERE id = ?"
                                            : "SELECT segment FROM block WHERE id = ?",
                                 {id});
            if (pending.lastId != 0 && (segment != pending.segment || isFull(pending))) {
                pending.isLast = false;
                break;
            }
            pending.segment = segment;
            pending.lastId = id;
            isProfiles ? copyProfile(database, pending) : copyBlock(database, pending);
        }
    }

    /// The batch gets a dictionary with the entries that its records use.
    Result<void> decodeInto(data::Batch& batch, RecordKind kind,
                            const data::Dictionary& segment) const {
        data::DictionaryBuilder own;
        data::Translator toOwn(segment, own);
        for (const auto& stored : profiles_) {
            auto profile = decodeProfile(stored, segment);
            SPANFIRE_TRY(profile);
            batch.profiles.push_back(std::move(*profile).renumbered(toOwn));
        }
        SPANFIRE_TRY(kind == RecordKind::Spans  ? decodeBlocks(batch.spans, segment, toOwn)
                     : kind == RecordKind::Logs ? decodeBlocks(batch.logs, segment, toOwn)
                                                : decodeBlocks(batch.metrics, segment, toOwn));
        batch.dictionary = own.dictionary();
        return {};
    }

private:
    /// One look into an index for each segment, however many other rows lie between.
    static std::int64_t following(Database& database, RecordKind kind, std::int64_t id) {
        if (kind == RecordKind::Profiles)
            return database.integer("SELECT min((SELECT min(id) FROM profile WHERE segment = "
                                    "segment.id AND id > ?)) FROM segment WHERE received",
                                    {id});
        return database.integer("SELECT min((SELECT min(id) FROM block WHERE segment = segment.id "
                                "AND kind = ? AND id > ?)) FROM segment WHERE received",
                                {raw(kind), id});
    }

    bool isFull(const ForwardBatch& pending) const {
        return bytes_ >= kCopyBytes || pending.records >= kCopySamples ||
               std::ssize(blocks_) + std::ssize(profiles_) >= kCopyRows;
    }

    void copyBlock(Database& database, ForwardBatch& pending) {
        pending.records += database.integer(
            fmt::format("SELECT {} FROM block WHERE id = ?", kRecordsInBlock), {pending.lastId});
        const auto& block = blocks_.emplace_back(readBlock(database, pending.lastId));
        bytes_ += std::ssize(block.data) + std::ssize(block.dictionary);
    }

    void copyProfile(Database& database, ForwardBatch& pending) {
        database.run("SELECT samples, after_block FROM profile WHERE id = ?", {pending.lastId},
                     [&](const Row& row) {
                         pending.records += row.integer(0);
                         pending.lastBlock = row.integer(1);
                     });
        if (profiles_.empty())
            pending.firstBlock = pending.lastBlock;
        const auto& rows = profiles_.emplace_back(readProfileRows(database, pending.lastId));
        bytes_ += std::ssize(rows.header) + std::ssize(rows.links) + std::ssize(rows.labels);
    }

    template <class Record>
    Result<void> decodeBlocks(std::vector<Record>& all, const data::Dictionary& segment,
                              data::Translator& fromSegment) const {
        for (const auto& block : blocks_) {
            auto decoded = decodeBlock<Record>(block, segment);
            SPANFIRE_TRY(decoded);
            std::ranges::move(std::move(*decoded).renumbered(fromSegment), std::back_inserter(all));
        }
        return {};
    }

    std::vector<StoredBlock> blocks_;
    std::vector<ProfileRows> profiles_;
    std::int64_t bytes_ = 0;
};

/// The blocks of spans from `first` to `last`, and some more on either side.
std::vector<std::int64_t> spanBlocksAround(Database& database, std::int64_t first,
                                           std::int64_t last) {
    constexpr std::int64_t kBlocksEachWay = 4096;
    constexpr std::int64_t kSpansEachWay = 50'000;
    std::vector<std::int64_t> ids;
    const auto collect = [&](std::string_view range, std::int64_t from, std::int64_t to,
                             std::int64_t room) {
        database.run(
            fmt::format("SELECT id, {} FROM block WHERE kind = ? AND {}", kRecordsInBlock, range),
            {raw(BlockKind::Spans), from, to}, [&](const Row& row) {
                if (room > 0)
                    ids.push_back(row.integer(0));
                room -= row.integer(1);
            });
    };
    constexpr std::string_view kRising = "id > ? AND id <= ? ORDER BY id";
    collect("id > ? AND id <= ? ORDER BY id DESC", first - kBlocksEachWay, first, kSpansEachWay);
    collect(kRising, first, last, std::numeric_limits<std::int64_t>::max());
    collect(kRising, last, last + kBlocksEachWay, kSpansEachWay);
    return ids;
}

} // namespace

/// The dictionaries of the segments that are being forwarded, each read incrementally.
class Outbox::Dictionaries {
public:
    explicit Dictionaries(Workspace& workspace) : workspace_(workspace) {}

    /// The segment's dictionary as of the latest commit. Nothing if retention has dropped it.
    Result<std::optional<data::Dictionary>> of(std::int64_t segment, RecordKind user) {
        const std::scoped_lock lock(mutex_);
        inUse_[raw(user)] = segment;
        std::erase_if(read_, [&](const auto& each) { return !isInUse(each.first); });
        auto& stored = read_.try_emplace(segment, segment).first->second;
        const auto current = catchUp(segment, stored);
        if (current && *current)
            return stored.dictionary();
        read_.erase(segment);
        return current.map([](bool) { return std::optional<data::Dictionary>(); });
    }

    /// The newest segment's dictionary is always kept, since more records will arrive for it.
    void release(RecordKind user) {
        const std::scoped_lock lock(mutex_);
        inUse_[raw(user)] = 0;
        while (read_.size() > 1 && !isInUse(read_.begin()->first))
            read_.erase(read_.begin());
    }

private:
    bool isInUse(std::int64_t segment) const { return std::ranges::count(inUse_, segment) > 0; }

    /// False if the segment is gone.
    Result<bool> catchUp(std::int64_t segment, SegmentDictionary& stored) {
        bool exists = false;
        SPANFIRE_TRY(workspace_.transact(Purpose::Read, [&](Database& database) {
            exists = database.integer("SELECT 1 FROM segment WHERE id = ?", {segment}) != 0;
            stored.fetchEntries(database);
            stored.fetchStacks(database);
            return Result<void>();
        }));
        return stored.decode().map([&] { return exists; });
    }

    Workspace& workspace_;
    std::mutex mutex_;
    std::map<std::int64_t, SegmentDictionary> read_;
    std::array<std::int64_t, std::tuple_size_v<Backlogs>> inUse_{};
};

Outbox::Outbox(Workspace& workspace)
    : workspace_(workspace), dictionaries_(std::make_unique<Dictionaries>(workspace)) {}

Outbox::~Outbox() = default;

Result<std::unique_ptr<Outbox>> Outbox::open(Workspace& workspace) {
    const auto opened = workspace.transact(Purpose::Bookkeeping, [](Database& database) {
        openBacklog(database);
        return Result<void>();
    });
    return opened.map([&] { return std::unique_ptr<Outbox>(new Outbox(workspace)); });
}

Result<std::optional<ForwardBatch>> Outbox::next(RecordKind kind) {
    for (;;) {
        ForwardBatch pending{.kind = kind};
        std::optional<ForwardBatchRows> rows;
        const auto copied = workspace_.transact(Purpose::Read, [&](Database& database) {
            rows.emplace(database, pending);
            return Result<void>();
        });
        SPANFIRE_TRY(copied);
        if (pending.lastId == 0) {
            dictionaries_->release(kind);
            return std::nullopt;
        }
        const auto dictionary = dictionaries_->of(pending.segment, kind);
        SPANFIRE_TRY(dictionary);
        if (!*dictionary)
            continue;
        SPANFIRE_TRY(rows->decodeInto(pending.batch, kind, **dictionary));
        return pending;
    }
}

Result<void> Outbox::settle(const ForwardBatch& pending) {
    return workspace_.transact(Purpose::Bookkeeping, [&](Database& database) {
        settleBacklog(database, pending.kind, pending.segment, pending.lastId, pending.records);
        return Result<void>();
    });
}

Result<Backlogs> Outbox::backlogs() {
    Backlogs all;
    const auto read = workspace_.transact(Purpose::Read, [&](Database& database) {
        all = readBacklogs(database);
        return Result<void>();
    });
    return read.map([&] { return all; });
}

Result<std::vector<data::Span>> Outbox::spansAround(ForwardBatch& pending,
                                                    const std::function<bool(SpanId)>& wanted) {
    std::vector<std::int64_t> ids;
    const auto listed = workspace_.transact(Purpose::Read, [&](Database& database) {
        ids = spanBlocksAround(database, pending.firstBlock, pending.lastBlock);
        return Result<void>();
    });
    SPANFIRE_TRY(listed);
    const auto dictionary = dictionaries_->of(pending.segment, pending.kind);
    SPANFIRE_TRY(dictionary);
    const auto home = dictionary->value_or(data::Dictionary());
    data::DictionaryBuilder extended(pending.batch.dictionary);
    data::Translator fromHome(home, extended);

    std::vector<data::Span> found;
    for (const auto id : ids) {
        std::string block;
        bool isHome = false;
        const auto copied = workspace_.transact(Purpose::Read, [&](Database& database) {
            database.run("SELECT segment, data FROM block WHERE id = ?", {id}, [&](const Row& row) {
                isHome = row.integer(0) == pending.segment;
                block = row.copy(1);
            });
            return Result<void>();
        });
        SPANFIRE_TRY(copied);
        if (block.empty()) // Dropped meanwhile.
            continue;
        const auto spans = decodeRecords<data::Span>(block);
        SPANFIRE_TRY(spans);
        for (const auto& span : *spans) {
            if (!wanted(span.id))
                continue;
            const bool known = isHome && idsExist(home, span.resource);
            found.push_back({.trace = span.trace,
                             .id = span.id,
                             .resource = known ? fromHome(span.resource) : data::ResourceId{}});
        }
    }
    pending.batch.dictionary = extended.dictionary();
    return found;
}

} // namespace spanfire::store
