#include "model/store/new_rows.h"

#include "model/store/packing.h"

namespace spanfire::store {
namespace {

class RowLister {
public:
    RowLister(Database& database, std::int64_t format, NewRows& rows)
        : database_(database), format_(format), rows_(rows) {}

    void listSources() {
        database_.run("SELECT id, name, format, revision FROM source WHERE id > ? ORDER BY id",
                      {rows_.end.source}, [&](const Row& row) {
                          rows_.end.source = row.integer(0);
                          rows_.sources.push_back(
                              {row.integer(0), {row.copy(1), row.copy(2), row.copy(3)}});
                      });
    }

    Result<void> listBlocks() {
        if (rows_.extent.hasAllSpans() || rows_.extent.logsAndMetrics) {
            addBlocks("id > ? AND kind != 0 ORDER BY id", rows_.end.block);
        } else {
            for (const auto block : within().blocks)
                addBlocks("id = ?", block);
            addBlocks("segment IN (SELECT id FROM segment) AND kind = ? ORDER BY id",
                      raw(BlockKind::Symbols));
        }
        for (const auto& block : rows_.blocks)
            if (block.kind < BlockKind::Spans || block.kind > BlockKind::Symbols)
                return damaged("a block is of no known kind");
        std::erase_if(rows_.blocks, [&](const NewRows::Block& block) { return !takes(block); });
        return {};
    }

    void listProfiles() {
        if (rows_.extent.allProfiles) {
            addProfiles("profile.id > ? ORDER BY profile.id", rows_.end.profile);
            addDeliveries("id > ?", rows_.end.profileSource);
            return;
        }
        auto wanted = within().profiles;
        for (const auto profile : profilesOfEachShape(database_))
            wanted.insert(profile);
        for (const auto profile : wanted) {
            addProfiles("profile.id = ?", profile);
            addDeliveries("profile = ?", profile);
        }
    }

private:
    const IdHolders& within() const {
        static const IdHolders kNone;
        return rows_.bounded ? rows_.bounded->rows : kNone;
    }

    bool takes(const NewRows::Block& block) const {
        if (block.kind == BlockKind::Spans)
            return rows_.extent.hasAllSpans() || within().blocks.contains(block.id);
        return block.kind == BlockKind::Symbols || rows_.extent.logsAndMetrics;
    }

    void addBlocks(std::string_view condition, std::int64_t parameter) {
        const std::int64_t checksums = format_ == 1 ? 0 : 1;
        database_.run(
            fmt::format("SELECT id, segment, kind, source, length(keys) / 8 FROM block WHERE {}",
                        condition),
            {parameter}, [&](const Row& row) {
                rows_.end.block = row.integer(0);
                rows_.blocks.push_back(
                    {row.integer(0), row.integer(1), BlockKind{row.integer(2)}, row.integer(3),
                     static_cast<std::size_t>(std::max(row.integer(4), checksums) - checksums)});
            });
    }

    void addProfiles(std::string_view condition, std::int64_t parameter) {
        const bool takesAll = rows_.extent.allProfiles && !rows_.bounded;
        database_.run(fmt::format("SELECT id, segment, key, header, {} FROM profile WHERE {}",
                                  format_ >= kFirstIndexedFormat
                                      ? "(SELECT data FROM profile_summary WHERE id = profile.id)"
                                      : "NULL",
                                  condition),
                      {parameter}, [&](const Row& row) {
                          const auto id = rows_.end.profile = row.integer(0);
                          rows_.profiles.push_back(
                              {id, row.integer(1), static_cast<Key>(row.integer(2)), row.copy(3),
                               row.copy(4), takesAll || within().profiles.contains(id)});
                      });
    }

    void addDeliveries(std::string_view condition, std::int64_t parameter) {
        database_.run(
            fmt::format("SELECT id, profile, source FROM profile_source WHERE {} ORDER BY id",
                        condition),
            {parameter}, [&](const Row& row) {
                rows_.end.profileSource = row.integer(0);
                rows_.profileSources.emplace_back(row.integer(1), row.integer(2));
            });
    }

    Database& database_;
    std::int64_t format_;
    NewRows& rows_;
};

/// An earlier format has no index to find a part by, and its profiles' summaries are made from
/// their stacks and labels.
Extent withoutIndexes(const Extent& extent) {
    return {.spans = extent.spans, .logsAndMetrics = extent.logsAndMetrics};
}

} // namespace

Result<CommitState> readCommitState(Database& database) {
    CommitState state{.format = database.integer("PRAGMA user_version")};
    SPANFIRE_TRY(checkVersion(state.format));
    database.run(
        "SELECT commit_number, epoch, dropped_segments, dropped_bytes, dropped_until_ns FROM state",
        {}, [&](const Row& row) {
            state = {state.format,
                     row.integer(0),
                     row.integer(1),
                     {row.integer(2), row.integer(3), row.integer(4)}};
        });
    if (state.commit < 0)
        return damaged("it has no commit number");
    return state;
}

Result<NewRows> listNewRows(Database& database, std::int64_t format, const Extent& extent,
                            Position after) {
    NewRows rows{.extent = format >= kFirstIndexedFormat ? extent : withoutIndexes(extent),
                 .end = after,
                 .segments = database.integers("SELECT id FROM segment ORDER BY id")};
    if (rows.extent.isBounded()) {
        auto found = findWithinBounds(database, rows.extent);
        SPANFIRE_TRY(found);
        rows.bounded = *std::move(found);
    }
    if (rows.extent.spans && !rows.bounded)
        rows.extent = rows.extent.unbounded();
    RowLister lister(database, format, rows);
    lister.listSources();
    lister.listProfiles();
    SPANFIRE_TRY(lister.listBlocks());
    return rows;
}

} // namespace spanfire::store
