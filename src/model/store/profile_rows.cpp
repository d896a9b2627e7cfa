#include "model/store/profile_rows.h"

#include "model/store/dictionary_blocks.h"
#include "model/store/packing.h"
#include "model/store/record_blocks.h"

namespace spanfire::store {

void readChunks(Database& database, NewRows::Profile& stored) {
    database.run(
        R"(SELECT stacks, attributes, times, "values" FROM chunk WHERE profile = ? ORDER BY id)",
        {stored.id}, [&](const Row& row) {
            stored.chunks.push_back({{}, row.copy(0), row.copy(1), row.copy(2), row.copy(3)});
        });
}

Result<void> decodeOutline(const NewRows::Profile& stored, data::Profile& profile,
                           std::vector<std::uint32_t>& linkRows) {
    auto headers = decodeRecords<data::ProfileHeader>(stored.header);
    SPANFIRE_TRY(headers);
    auto starts = decodeLinks(stored.links, profile);
    SPANFIRE_TRY(starts);
    linkRows = std::move(*starts);
    const std::size_t rows = linkRows.back();
    if (headers->size() != 1 || chunkCount(rows) != stored.chunks.size())
        return damaged("a profile is incomplete");
    static_cast<data::ProfileHeader&>(profile) = std::move(headers->front());

    auto& samples = profile.samples;
    samples.stack.resize(rows);
    samples.attributes.resize(rows);
    samples.timeNs.resize(rows == 0 || stored.chunks[0].times.empty() ? 0 : rows);
    samples.values.resize(profile.types.size());
    for (auto& column : samples.values)
        column.resize(rows);
    samples.link.reserve(rows);
    for (std::uint32_t link = 0; link < profile.links.size(); ++link)
        samples.link.resize(linkRows[link + 1], link);
    return {};
}

Result<data::Profile> decodeProfile(const NewRows::Profile& stored,
                                    const data::Dictionary& dictionary) {
    data::Profile profile;
    std::vector<std::uint32_t> linkRows;
    SPANFIRE_TRY(decodeOutline(stored, profile, linkRows));
    for (std::size_t chunk = 0; chunk < stored.chunks.size(); ++chunk)
        SPANFIRE_TRY(decodeChunk(stored.chunks[chunk], chunk, profile.samples));
    if (!idsExist<data::ProfileHeader>(dictionary, profile) ||
        !idsExist(dictionary, profile.samples.stack) ||
        !idsExist(dictionary, profile.samples.attributes))
        return damaged("a profile names entries that its dictionary lacks");
    return profile;
}

} // namespace spanfire::store
