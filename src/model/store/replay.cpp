#include "model/store/replay.h"

#include "model/store/also_imported.h"
#include "model/store/backlog.h"
#include "model/store/packing.h"
#include "model/store/profile_rows.h"
#include "model/store/provenance.h"
#include "model/store/record_blocks.h"
#include "model/store/segment_writer.h"

#include <absl/container/flat_hash_set.h>

#include <set>

namespace spanfire::store {
namespace {

/// Writes what the originals yield now, and then sweeps away what they yielded only before.
class Replay {
public:
    Replay(Database& database, const Redecode& redecode)
        : database_(database), redecode_(redecode) {}

    Result<Replayed> run() {
        const auto changesBefore = database_.integer("SELECT total_changes()");
        std::vector<std::pair<std::int64_t, std::int64_t>> originals;
        database_.run(
            "SELECT segment, id FROM original ORDER BY segment, id", {},
            [&](const Row& row) { originals.emplace_back(row.integer(0), row.integer(1)); });
        std::unique_ptr<SegmentWriter> segment;
        for (const auto& [home, original] : originals) {
            if (!segment || segment->id() != home) {
                auto opened = SegmentWriter::open(database_, home);
                SPANFIRE_TRY(opened);
                segment = *std::move(opened);
            }
            SPANFIRE_TRY(replay(original, *segment));
        }
        sweep();
        if (database_.integer("SELECT total_changes()") != changesBefore) {
            recountBacklog(database_);
            database_.run("UPDATE state SET commit_number = commit_number + 1, epoch = epoch + 1");
        }
        return Replayed{
            std::ssize(replayed_), std::ssize(yielded_) - added_, added_, removed_,
            database_.integer("SELECT count(*) FROM (SELECT 1 FROM profile_source JOIN source ON "
                              "source.id = source WHERE revision != '' GROUP BY profile HAVING "
                              "count(original) = 0)")};
    }

private:
    Result<void> replay(std::int64_t id, SegmentWriter& segment) {
        Original original{.dictionary = segment.dictionary()};
        Result<std::string> bytes = damaged("a message belongs to a source that does not exist");
        std::int64_t formerSource = 0;
        std::uint64_t given = 0;
        database_.run("SELECT source, name, format, revision, given_resource, data FROM original "
                      "JOIN source ON source.id = original.source WHERE original.id = ?",
                      {id}, [&](const Row& row) {
                          formerSource = row.integer(0);
                          original.source = {row.copy(1), row.copy(2), row.copy(3)};
                          given = row.integer(4);
                          bytes = unpack(row.bytes(5));
                      });
        SPANFIRE_TRY(bytes);
        if (given >= original.dictionary.count<data::ResourceId>())
            return damaged("a message names a resource that its dictionary lacks");
        original.bytes = *std::move(bytes);
        original.givenResource = static_cast<data::ResourceId>(given);

        auto decoded = redecode_(original);
        SPANFIRE_TRY(decoded);
        if (!*decoded)
            return {};
        replayed_.insert(id);
        const auto source = sourceIdOf(database_, (*decoded)->batch.source);
        if (source != formerSource) {
            database_.run("UPDATE original SET source = ? WHERE id = ?", {source, id});
            formerSources_.insert(formerSource);
        }
        return write(**decoded, id, source, segment);
    }

    Result<void> write(Entry& entry, std::int64_t original, std::int64_t source,
                       SegmentWriter& segment) {
        segment.readFrom(entry.batch.dictionary, source);
        const bool isImported =
            database_.integer("SELECT received FROM segment WHERE id = ?", {segment.id()}) == 0;
        for (std::size_t at = 0; at < entry.batch.profiles.size(); ++at) {
            auto id = profileWithKey(database_, entry.profileKeys[at]);
            if (id == 0) {
                id = segment.writeProfile(entry, at, original);
                ++added_;
            } else if (!yielded_.contains(id) &&
                       database_.integer("SELECT original FROM profile WHERE id = ?", {id}) ==
                           original) {
                replaceHeader(id, entry.batch.profiles[at], entry.profileSummaries[at], segment);
            }
            if (isImported)
                imported_.emplace_back(id, source);
            yielded_.insert(id);
            confirm(id, source, original);
        }
        return segment.flush();
    }

    /// An equal key means equal samples, but it leaves out a part of the header.
    void replaceHeader(std::int64_t id, data::ProfileHeader& header,
                       const data::ProfileSummary& summary, SegmentWriter& segment) {
        segment.translator().apply(header);
        if (database_.integer(
                "UPDATE profile SET header = ?1 WHERE id = ?2 AND header != ?1 RETURNING 1",
                {Blob{encodeRecords<data::ProfileHeader>({&header, 1})}, id}) != 0)
            writeSummary(database_, id, segment.dictionary(), header, summary);
    }

    void confirm(std::int64_t profile, std::int64_t source, std::int64_t original) {
        if (deliveryOf(database_, profile, source) == 0)
            addDelivery(database_, profile, source, original);
        confirmed_.insert(deliveryOf(database_, profile, source));
    }

    void sweep() {
        std::vector<std::pair<std::int64_t, std::int64_t>> stale;
        database_.run("SELECT id, profile, original FROM profile_source", {}, [&](const Row& row) {
            if (replayed_.contains(row.integer(2)) && !confirmed_.contains(row.integer(0)))
                stale.emplace_back(row.integer(0), row.integer(1));
        });
        for (const auto& [delivery, profile] : stale) {
            database_.run(
                "DELETE FROM also_imported WHERE (key, source) IN (SELECT key, source FROM "
                "profile_source JOIN profile ON profile.id = profile WHERE profile_source.id = ?)",
                {delivery});
            database_.run("DELETE FROM profile_source WHERE id = ?", {delivery});
            removed_ +=
                database_.integer("DELETE FROM profile WHERE id = ?1 AND NOT EXISTS "
                                  "(SELECT 1 FROM profile_source WHERE profile = ?1) RETURNING 1",
                                  {profile});
        }
        for (const auto& [profile, source] : imported_)
            markProfileImported(database_, profile, source);
        for (const auto source : formerSources_)
            database_.run("DELETE FROM source WHERE id = ?1"
                          " AND NOT EXISTS (SELECT 1 FROM also_imported WHERE source = ?1)"
                          " AND NOT EXISTS (SELECT 1 FROM original WHERE source = ?1)"
                          " AND NOT EXISTS (SELECT 1 FROM profile_source WHERE source = ?1)"
                          " AND NOT EXISTS (SELECT 1 FROM block WHERE source = ?1)",
                          {source});
        if (removed_ > 0)
            database_.script("PRAGMA incremental_vacuum");
    }

    Database& database_;
    const Redecode& redecode_;
    absl::flat_hash_set<std::int64_t> replayed_;                  ///< Originals.
    absl::flat_hash_set<std::int64_t> yielded_;                   ///< Profiles.
    absl::flat_hash_set<std::int64_t> confirmed_;                 ///< Deliveries.
    std::vector<std::pair<std::int64_t, std::int64_t>> imported_; ///< Profiles and sources.
    std::set<std::int64_t> formerSources_;
    std::int64_t added_ = 0;
    std::int64_t removed_ = 0;
};

} // namespace

Result<Replayed> replayOriginals(Workspace& workspace, const Redecode& redecode) {
    Replayed replayed;
    const auto done = workspace.transact(Purpose::Rewrite, [&](Database& database) {
        return Replay(database, redecode).run().map([&](const auto& all) { replayed = all; });
    });
    return done.map([&] { return replayed; });
}

} // namespace spanfire::store
