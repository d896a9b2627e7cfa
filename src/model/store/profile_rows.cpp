#include "model/store/profile_rows.h"

#include "model/data/fingerprints.h"
#include "model/store/dictionary_blocks.h"
#include "model/store/packing.h"
#include "model/store/record_blocks.h"

namespace spanfire::store {

ProfileRows readProfileRows(Database& database, std::int64_t id, std::int64_t format) {
    ProfileRows stored;
    database.run(format >= kFirstIndexedFormat
                     ? "SELECT header, links, labels FROM profile WHERE id = ?"
                     : "SELECT header, links, NULL FROM profile WHERE id = ?",
                 {id}, [&](const Row& row) { stored = {row.copy(0), row.copy(1), row.copy(2)}; });
    database.run(
        R"(SELECT stacks, attributes, times, "values" FROM chunk WHERE profile = ? ORDER BY id)",
        {id}, [&](const Row& row) {
            stored.chunks.push_back({{}, row.copy(0), row.copy(1), row.copy(2), row.copy(3)});
        });
    return stored;
}

Result<data::ProfileHeader> decodeHeader(std::string_view stored, const data::Dictionary& segment) {
    auto headers = decodeRecords<data::ProfileHeader>(stored);
    SPANFIRE_TRY(headers);
    if (headers->size() != 1)
        return damaged("a profile is incomplete");
    if (!idsExist(segment, headers->front()))
        return damaged("a profile names entries that its dictionary lacks");
    return std::move(headers->front());
}

data::Profile DecodedProfile::renumbered(data::Translator& fromSegment) && {
    fromSegment.apply(static_cast<data::ProfileHeader&>(profile));
    fromSegment.apply(profile.samples.stack);
    if (labels)
        data::Translator(*labels, fromSegment.target()).apply(profile.samples.attributes);
    else
        fromSegment.apply(profile.samples.attributes);
    return std::move(profile);
}

Result<DecodedProfile> decodeProfile(const ProfileRows& stored, const data::Dictionary& segment) {
    auto header = decodeHeader(stored.header, segment);
    SPANFIRE_TRY(header);
    auto links = decodeLinks(stored.links);
    SPANFIRE_TRY(links);
    auto labels = decodeOwnDictionary(stored.labels);
    SPANFIRE_TRY(labels);
    const std::size_t rows = links->rows.back();
    if (chunkCount(rows) != stored.chunks.size())
        return damaged("a profile is incomplete");

    data::Profile profile{*std::move(header), std::move(links->links)};
    auto& samples = profile.samples;
    samples.values.resize(profile.types.size());
    for (const auto& chunk : stored.chunks)
        SPANFIRE_TRY(appendChunk(chunk, std::min(kChunkRows, rows - samples.size()), samples));
    for (std::uint32_t link = 0; link < profile.links.size(); ++link)
        samples.link.resize(links->rows[link + 1], link);
    if (!samples.timeNs.empty() && samples.timeNs.size() != rows)
        return damaged("a profile is incomplete");
    if (!idsExist(segment, samples.stack) ||
        !idsExist(*labels ? **labels : segment, samples.attributes))
        return damaged("a profile names entries that its dictionary lacks");
    return DecodedProfile{std::move(profile), *std::move(labels)};
}

std::uint64_t shapeOf(const data::Dictionary& dictionary, const data::ProfileHeader& header,
                      const data::ProfileSummary& summary) {
    using data::Fingerprints;
    std::vector<std::uint64_t> words{Fingerprints::ofText(dictionary[header.defaultType]),
                                     static_cast<std::uint64_t>(header.period), raw(summary.lock)};
    for (const bool trait : {header.durationNs > 0, summary.holdsDiffBase, summary.hasTimeColumn,
                             summary.hasUntimedRows, summary.links > 1})
        words.push_back(trait ? 1 : 0);
    const auto addType = [&](const data::ValueType& type) {
        words.insert(words.end(), {Fingerprints::ofText(dictionary[type.type]),
                                   Fingerprints::ofText(dictionary[type.unit]),
                                   std::uint64_t{raw(type.temporality)}});
    };
    addType(header.periodType);
    std::ranges::for_each(header.types, addType);
    for (const auto& values : summary.values)
        words.push_back(values.hasNegative ? 1 : 0);
    return Fingerprints::ofWords(words);
}

void writeSummary(Database& database, std::int64_t profile, const data::Dictionary& dictionary,
                  const data::ProfileHeader& header, const data::ProfileSummary& summary) {
    auto time = data::statedWindowOf(header);
    time.include(summary.rowTime);
    database.run("INSERT OR REPLACE INTO profile_summary VALUES (?, ?, ?, ?, ?)",
                 {profile, static_cast<std::int64_t>(shapeOf(dictionary, header, summary)),
                  time.firstNs, time.lastNs, Blob{encodeRecords(std::span(&summary, 1))}});
}

} // namespace spanfire::store
