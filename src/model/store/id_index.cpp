#include "model/store/id_index.h"

#include "model/data/fingerprints.h"
#include "model/store/packing.h"
#include "model/store/record_blocks.h"
#include "model/store/sample_chunks.h"
#include "model/store/varint.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace spanfire::store {
namespace {

constexpr std::int64_t kMostUnindexed = 8192;
/// Reading a row takes about as long as decoding this many ids.
constexpr std::int64_t kIdsPerRow = 32;
constexpr std::int64_t kMostRunEntries = 1 << 20;
constexpr std::size_t kRunsPerMerge = 8;
constexpr std::size_t kPageEntries = 600; ///< They fit one page of the file.

struct IndexEntry {
    IdHash hash{};
    std::uint64_t holder = 0; ///< Twice a block's id, or twice a profile's plus one.

    auto operator<=>(const IndexEntry&) const = default;
};
using IndexEntries = std::vector<IndexEntry>;

std::string encodePage(std::span<const IndexEntry> entries) {
    ByteWriter hashes;
    ByteWriter holders;
    for (const auto& entry : entries) {
        hashes.delta(raw(entry.hash));
        holders.delta(entry.holder);
    }
    ByteWriter page;
    page.text(hashes.bytes());
    page.text(holders.bytes());
    return pack(page.bytes());
}

Result<void> decodePage(std::string_view stored, IndexEntries& entries) {
    const auto bytes = unpack(stored);
    SPANFIRE_TRY(bytes);
    ByteReader page(*bytes);
    ByteReader hashes(page.text());
    ByteReader holders(page.text());
    while (hashes.ok() && hashes.remaining() > 0) {
        auto& entry = entries.emplace_back();
        entry.hash = IdHash{hashes.delta()};
        entry.holder = holders.delta();
    }
    if (!page.ok() || !hashes.ok() || !holders.ok())
        return damaged("a page of the index is cut short");
    return {};
}

/// The entries are sorted. Those of one hash share a page.
void writeRun(Database& database, std::int64_t segment, std::span<const IndexEntry> entries) {
    const auto run = database.integer("INSERT INTO id_run VALUES (NULL, ?, ?) RETURNING id",
                                      {segment, std::ssize(entries)});
    while (!entries.empty()) {
        const auto lastHash = entries[std::min(kPageEntries, entries.size()) - 1].hash;
        const auto end = std::ranges::upper_bound(entries, lastHash, {}, &IndexEntry::hash);
        database.run(
            "INSERT INTO id_page VALUES (NULL, ?, ?, ?)",
            {run, static_cast<std::int64_t>(lastHash), Blob{encodePage({entries.begin(), end})}});
        entries = {end, entries.end()};
    }
}

/// The newest runs, if there are enough with none much larger than the newest.
std::vector<std::int64_t> runsToMerge(Database& database, std::int64_t segment) {
    std::vector<std::int64_t> runs;
    std::int64_t newest = 0;
    std::int64_t total = 0;
    bool areAlike = true;
    database.run("SELECT id, entries FROM id_run WHERE segment = ? ORDER BY id DESC LIMIT ?",
                 {segment, std::int64_t{kRunsPerMerge}}, [&](const Row& row) {
                     newest = runs.empty() ? row.integer(1) : newest;
                     areAlike &= row.integer(1) <= 4 * std::max(newest, kMostUnindexed);
                     total += row.integer(1);
                     runs.push_back(row.integer(0));
                 });
    const bool merges = runs.size() == kRunsPerMerge && areAlike && total <= 2 * kMostRunEntries;
    return merges ? runs : std::vector<std::int64_t>();
}

Result<void> mergeRuns(Database& database, std::int64_t segment) {
    for (auto runs = runsToMerge(database, segment); !runs.empty();
         runs = runsToMerge(database, segment)) {
        IndexEntries merged;
        for (const auto run : runs) {
            const auto before = std::ssize(merged);
            Result<void> read;
            database.run("SELECT data FROM id_page WHERE run = ? ORDER BY last_hash", {run},
                         [&](const Row& row) {
                             read = read.and_then([&] { return decodePage(row.bytes(0), merged); });
                         });
            SPANFIRE_TRY(read);
            std::ranges::inplace_merge(merged, merged.begin() + before);
            database.run("DELETE FROM id_run WHERE id = ?", {run});
        }
        writeRun(database, segment, merged);
    }
    return {};
}

/// Collects the ids of rows, and writes them as runs.
class RunWriter {
public:
    RunWriter(Database& database, std::int64_t segment) : database_(database), segment_(segment) {}

    Result<void> addBlock(std::int64_t block) {
        const auto spans = decodeRecords<data::Span>(
            database_.bytes("SELECT data FROM block WHERE id = ?", {block}));
        SPANFIRE_TRY(spans);
        for (const auto& span : *spans) {
            add(span.trace, 2 * block);
            add(span.id, 2 * block);
            add(span.parent, 2 * block);
        }
        return endRow();
    }

    Result<void> addProfile(std::int64_t profile) {
        const auto links =
            decodeLinks(database_.bytes("SELECT links FROM profile WHERE id = ?", {profile}));
        SPANFIRE_TRY(links);
        for (const auto& link : links->links) {
            add(link.trace, 2 * profile + 1);
            add(link.span, 2 * profile + 1);
            add(link.localRoot, 2 * profile + 1);
        }
        return endRow();
    }

    Result<void> flush() {
        if (entries_.empty())
            return {};
        std::ranges::sort(entries_);
        writeRun(database_, segment_, std::exchange(entries_, {}));
        return mergeRuns(database_, segment_);
    }

private:
    template <class Id>
    void add(Id id, std::int64_t holder) {
        if (id == Id{})
            return;
        if (const auto hash = hashOfId(id); inRow_.insert(hash).second)
            entries_.push_back({hash, static_cast<std::uint64_t>(holder)});
    }

    Result<void> endRow() {
        inRow_.clear();
        return std::ssize(entries_) < kMostRunEntries ? Result<void>() : flush();
    }

    Database& database_;
    std::int64_t segment_;
    absl::flat_hash_set<IdHash> inRow_;
    IndexEntries entries_;
};

void addUnindexedRows(Database& database, std::int64_t segment, IdHolders& holders) {
    database.run("SELECT id FROM block WHERE segment = ?1 AND kind = ?2 AND id > "
                 "(SELECT indexed_block FROM segment WHERE id = ?1)",
                 {segment, raw(BlockKind::Spans)},
                 [&](const Row& row) { holders.blocks.insert(row.integer(0)); });
    database.run("SELECT id FROM profile WHERE segment = ?1 AND id > "
                 "(SELECT indexed_profile FROM segment WHERE id = ?1)",
                 {segment}, [&](const Row& row) { holders.profiles.insert(row.integer(0)); });
}

/// The ids are sorted, so no page is read twice.
Result<void> searchRun(Database& database, std::int64_t run, std::span<const IdHash> ids,
                       IdHolders& holders) {
    IndexEntries page;
    for (const auto id : ids) {
        if (page.empty() || page.back().hash < id) {
            const auto stored = database.bytes(
                "SELECT data FROM id_page WHERE run = ? AND last_hash >= ? ORDER BY last_hash "
                "LIMIT 1",
                {run, static_cast<std::int64_t>(id)});
            if (stored.empty())
                break;
            page.clear();
            SPANFIRE_TRY(decodePage(stored, page));
        }
        for (const auto& entry : std::ranges::equal_range(page, id, {}, &IndexEntry::hash))
            (entry.holder % 2 == 0 ? holders.blocks : holders.profiles)
                .insert(static_cast<std::int64_t>(entry.holder / 2));
    }
    return {};
}

} // namespace

IdHash hashOfId(SpanId id) {
    return hashOfId(TraceId{~std::uint64_t{0}, raw(id)});
}

IdHash hashOfId(TraceId id) {
    return IdHash{data::Fingerprints::combine(id.high, id.low) >> 24};
}

void countUnindexed(Database& database, std::int64_t segment, std::size_t ids) {
    database.run("UPDATE segment SET unindexed = unindexed + ? WHERE id = ?",
                 {kIdsPerRow + static_cast<std::int64_t>(ids), segment});
}

Result<void> indexIdsIfDue(Database& database, std::int64_t segment) {
    const auto unindexed =
        database.integer("SELECT unindexed FROM segment WHERE id = ?", {segment});
    return unindexed < kMostUnindexed ? Result<void>() : indexIds(database, segment);
}

Result<void> indexIds(Database& database, std::int64_t segment) {
    IdHolders rows;
    addUnindexedRows(database, segment, rows);
    RunWriter writer(database, segment);
    for (const auto block : rows.blocks)
        SPANFIRE_TRY(writer.addBlock(block));
    for (const auto profile : rows.profiles)
        SPANFIRE_TRY(writer.addProfile(profile));
    SPANFIRE_TRY(writer.flush());
    database.run("UPDATE segment SET unindexed = 0,"
                 " indexed_block = (SELECT coalesce(max(id), 0) FROM block),"
                 " indexed_profile = (SELECT coalesce(max(id), 0) FROM profile) WHERE id = ?",
                 {segment});
    return {};
}

Result<IdHolders> holdersOf(Database& database, std::vector<IdHash> ids) {
    IdHolders holders;
    if (ids.empty())
        return holders;
    std::ranges::sort(ids);
    for (const auto segment : database.integers("SELECT id FROM segment"))
        addUnindexedRows(database, segment, holders);
    for (const auto run : database.integers("SELECT id FROM id_run"))
        SPANFIRE_TRY(searchRun(database, run, ids, holders));
    return holders;
}

} // namespace spanfire::store
