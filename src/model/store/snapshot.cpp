#include "model/store/snapshot.h"

#include "model/store/chunk_cache.h"
#include "model/store/sample_chunks.h"

namespace spanfire::store {

std::shared_ptr<const Snapshot> snapshotOfProfile(const data::Dictionary& dictionary,
                                                  data::Profile profile,
                                                  std::vector<data::Source> sources) {
    auto snapshot = std::make_shared<Snapshot>();
    snapshot->dictionary = snapshot->storedDictionary = dictionary;
    snapshot->sources = std::move(sources);
    snapshot->chunks = std::make_shared<ChunkCache>(profile.samples);

    // Fingerprints only tell whether two profiles have the same stacks, and this one is alone.
    auto summary = data::summarize(dictionary, profile, {});
    auto linkRows = linkRowsOf(profile);
    const auto links =
        std::make_shared<const std::pair<std::vector<data::Link>, std::vector<std::uint32_t>>>(
            std::move(profile.links), std::move(linkRows));
    snapshot->profiles.push_back({.profile = std::make_shared<const ProfileOutline>(
                                      ProfileOutline{std::move(profile), std::move(summary)}),
                                  .sources = std::vector<SourceId>(snapshot->sources.size()),
                                  .links = links->first,
                                  .linkRows = links->second,
                                  .linkStorage = links});
    return snapshot;
}

} // namespace spanfire::store
