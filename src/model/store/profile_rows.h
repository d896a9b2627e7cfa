#pragma once

#include "model/data/profile_summary.h"
#include "model/data/translator.h"
#include "model/store/sample_chunks.h"
#include "model/store/schema.h"

#include <cstdint>
#include <optional>
#include <vector>

/// A whole profile from the rows that store it, and its row of `profile_summary`.
namespace spanfire::store {

struct ProfileRows {
    std::string header;
    std::string links;
    std::string labels; ///< Their dictionary; no bytes if they are in the segment's.
    std::vector<Chunk> chunks;
};

/// `format` is the workspace's.
ProfileRows readProfileRows(Database& database, std::int64_t id,
                            std::int64_t format = kFormatVersion);

Result<data::ProfileHeader> decodeHeader(std::string_view stored, const data::Dictionary& segment);

struct DecodedProfile {
    data::Profile profile;
    std::optional<data::Dictionary> labels;

    /// Changes all ids to those of the dictionary that the segment's are translated to.
    data::Profile renumbered(data::Translator& fromSegment) &&;
};

/// Every id is checked.
Result<DecodedProfile> decodeProfile(const ProfileRows& stored, const data::Dictionary& segment);

/// Profiles have one shape if they agree in all that decides a workspace's list of sample types. A
/// snapshot with two profiles of each shape therefore offers the same types as one with all.
std::uint64_t shapeOf(const data::Dictionary& dictionary, const data::ProfileHeader& header,
                      const data::ProfileSummary& summary);

void writeSummary(Database& database, std::int64_t profile, const data::Dictionary& dictionary,
                  const data::ProfileHeader& header, const data::ProfileSummary& summary);

} // namespace spanfire::store
