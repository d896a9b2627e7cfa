#include "model/store/profile_loader.h"

#include "model/base/parallel.h"
#include "model/data/fingerprints.h"
#include "model/store/packing.h"
#include "model/store/profile_rows.h"
#include "model/store/record_blocks.h"

#include <ranges>

namespace spanfire::store {
namespace {

/// The links of many profiles, side by side.
struct LinkStorage {
    std::vector<data::Link> links;
    std::vector<std::uint32_t> rows;
};

/// One profile on its way from the file to a snapshot.
struct LoadingProfile {
    const NewRows::Profile* listed = nullptr;
    MergedDictionary::Segment* segment = nullptr;
    ProfileRows stored;
    bool takesLinks = false;

    std::shared_ptr<ProfileOutline> outline;
    DecodedLinks links;
    std::optional<data::Dictionary> labels;
};

class ProfileLoader {
public:
    ProfileLoader(Database& database, std::int64_t format, const Extent& extent,
                  MergedDictionary& dictionary, ChunkCache& chunks)
        : database_(database), format_(format), extent_(extent), dictionary_(dictionary),
          chunks_(chunks) {}

    /// Takes some megabytes of the profiles, and returns how many those were.
    Result<std::size_t> loadSome(std::span<const NewRows::Profile> listed,
                                 std::vector<StoredProfile>& loaded) {
        constexpr std::size_t kMostBytes = 8 << 20;
        constexpr std::size_t kMostProfiles = 8192;
        std::vector<LoadingProfile> group;
        for (std::size_t bytes = 0;
             group.size() < std::min(listed.size(), kMostProfiles) && bytes < kMostBytes;) {
            auto fetched = fetch(listed[group.size()]);
            SPANFIRE_TRY(fetched);
            const auto& stored = group.emplace_back(*std::move(fetched)).stored;
            bytes += stored.links.size() + stored.labels.size() + stored.chunks.size() * kChunkRows;
        }
        SPANFIRE_TRY(tryInParallel(group.size(), [&](auto at) { return decode(group[at]); }));

        const auto storage = gatherLinks(group);
        std::span<const data::Link> links = storage->links;
        std::span<const std::uint32_t> rows = storage->rows;
        for (auto& each : group) {
            const auto count = each.links.links.size();
            each.segment->toMerged.value().apply(static_cast<data::ProfileHeader&>(*each.outline));
            loaded.push_back({.profile = each.outline,
                              .links = links.first(count),
                              .linkRows = rows.first(count + 1),
                              .linkStorage = storage,
                              .firstChunk = chunks_.add(originOf(each)),
                              .isWithinBounds = each.listed->isWithinBounds});
            links = links.subspan(count);
            rows = rows.subspan(count + 1);
        }
        return group.size();
    }

private:
    Result<LoadingProfile> fetch(const NewRows::Profile& listed) {
        const auto segment = dictionary_.segment(listed.segment);
        SPANFIRE_TRY(segment);
        LoadingProfile loading{&listed, *segment, {}, extent_.spans && listed.isWithinBounds};
        if (format_ < kFirstIndexedFormat) {
            loading.stored = readProfileRows(database_, listed.id, format_);
            if (!stackFingerprints_.contains(*segment))
                stackFingerprints_[*segment] =
                    data::Fingerprints((*segment)->stored.dictionary()).take<data::StackId>();
            return loading;
        }
        if (loading.takesLinks)
            loading.stored.links =
                database_.bytes("SELECT links FROM profile WHERE id = ?", {listed.id});
        if (extent_.labels)
            loading.stored.labels =
                database_.bytes("SELECT labels FROM profile WHERE id = ?", {listed.id});
        return loading;
    }

    Result<data::ProfileSummary> summaryOf(const LoadingProfile& loading) const {
        const auto& dictionary = loading.segment->stored.dictionary();
        if (format_ < kFirstIndexedFormat)
            return decodeProfile(loading.stored, dictionary).map([&](const auto& decoded) {
                return data::summarize(dictionary, decoded.profile,
                                       stackFingerprints_.at(loading.segment));
            });
        auto summaries = decodeRecords<data::ProfileSummary>(loading.listed->summary);
        SPANFIRE_TRY(summaries);
        if (summaries->size() != 1)
            return damaged("a profile is incomplete");
        return std::move(summaries->front());
    }

    Result<void> decode(LoadingProfile& loading) const {
        auto header = decodeHeader(loading.listed->header, loading.segment->stored.dictionary());
        SPANFIRE_TRY(header);
        auto summary = summaryOf(loading);
        SPANFIRE_TRY(summary);
        auto links = loading.takesLinks ? decodeLinks(loading.stored.links)
                                        : DecodedLinks{{data::Link{}}, {0, summary->rows}};
        SPANFIRE_TRY(links);
        auto labels = decodeOwnDictionary(loading.stored.labels);
        SPANFIRE_TRY(labels);
        if (summary->values.size() != header->types.size() || links->rows.back() != summary->rows)
            return damaged("a profile differs from its summary");
        loading.outline = std::make_shared<ProfileOutline>(
            ProfileOutline{*std::move(header), *std::move(summary)});
        loading.links = *std::move(links);
        loading.labels = *std::move(labels);
        loading.stored = {};
        return {};
    }

    static std::shared_ptr<const LinkStorage> gatherLinks(std::span<const LoadingProfile> group) {
        std::size_t count = 0;
        for (const auto& each : group)
            count += each.links.links.size();
        auto storage = std::make_shared<LinkStorage>();
        storage->links.reserve(count);
        storage->rows.reserve(count + group.size());
        for (const auto& [links, rows] : group | std::views::transform(&LoadingProfile::links)) {
            storage->links.insert(storage->links.end(), links.begin(), links.end());
            storage->rows.insert(storage->rows.end(), rows.begin(), rows.end());
        }
        return storage;
    }

    ChunkOrigin originOf(const LoadingProfile& loading) {
        ChunkOrigin origin{loading.listed->id,
                           loading.listed->key,
                           loading.outline->summary.rows,
                           static_cast<std::uint32_t>(loading.outline->types.size()),
                           loading.segment->stacks,
                           loading.labels ? IdMap{} : loading.segment->attributes};
        if (loading.labels) {
            data::Translator translate(*loading.labels, dictionary_.builder());
            for (std::uint32_t id = 1; auto& merged : origin.labels.others.extend(
                                           loading.labels->count<data::AttributesId>() - 1))
                merged = raw(translate(data::AttributesId{id++}));
        }
        return origin;
    }

    Database& database_;
    std::int64_t format_;
    const Extent& extent_;
    MergedDictionary& dictionary_;
    ChunkCache& chunks_;
    /// For an earlier format, which stores no summaries.
    std::map<const MergedDictionary::Segment*, std::vector<std::uint64_t>> stackFingerprints_;
};

} // namespace

Result<std::vector<StoredProfile>>
loadProfiles(Database& database, std::int64_t format, const NewRows& rows,
             MergedDictionary& dictionary, ChunkCache& chunks,
             const std::function<Result<void>(std::size_t)>& advance) {
    ProfileLoader loader(database, format, rows.extent, dictionary, chunks);
    std::vector<StoredProfile> loaded;
    loaded.reserve(rows.profiles.size());
    while (loaded.size() < rows.profiles.size())
        SPANFIRE_TRY(loader.loadSome(std::span(rows.profiles).subspan(loaded.size()), loaded)
                         .and_then(advance));
    return loaded;
}

} // namespace spanfire::store
