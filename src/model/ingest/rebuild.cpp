#include "model/ingest/rebuild.h"

#include "model/base/text.h"
#include "model/data/translator.h"
#include "model/formats/otlp/detect.h"
#include "model/formats/read.h"
#include "model/ingest/prepare.h"

#include <algorithm>

namespace spanfire::ingest {
namespace {

namespace otlp = formats::otlp;

/// Reads the text as a file would be read, since JSON may be wrapped or hold other signals too.
Result<data::Batch> profilesInJson(std::string_view text) {
    data::Batch found;
    const auto read = formats::readBytes({}, text, {}, [&](data::Batch batch) {
        if (!batch.profiles.empty())
            found = std::move(batch);
        return Result<void>();
    });
    return read.map([&](const auto& /*report*/) { return std::move(found); });
}

Result<data::Batch> profilesInBinary(const store::Original& original,
                                     std::optional<otlp::Revision> revision) {
    // The user may have chosen the former revision, so only a certain detection replaces it.
    if (const auto former = otlp::parseRevision(original.source.revision);
        former && !revision && !otlp::tellsItsRevision(original.bytes))
        revision = *former;
    return otlp::decodeRequest(otlp::Signal::Profiles, otlp::Encoding::Protobuf, original.bytes,
                               revision);
}

Result<data::Batch> profilesIn(const store::Original& original, const RebuildOptions& options) {
    // A binary message can start with a line feed and a brace too.
    if (trim(original.bytes).starts_with('{'))
        if (auto batch = profilesInJson(original.bytes); batch || original.bytes[0] != '\n')
            return batch;
    return profilesInBinary(original, options.revision);
}

void restoreGivenResource(data::Batch& batch, const store::Original& original) {
    data::DictionaryBuilder builder(std::move(batch.dictionary));
    const auto given = data::Translator(original.dictionary, builder)(original.givenResource);
    batch.dictionary = builder.dictionary();
    for (auto& profile : batch.profiles)
        if (batch.dictionary[profile.resource].attributes == data::AttributesId{})
            profile.resource = given;
}

} // namespace

Result<RebuildReport> rebuild(store::Workspace& workspace, const RebuildOptions& options) {
    constexpr std::size_t kMostWarnings = 20;
    std::vector<std::string> warnings;
    const auto redecode =
        [&](const store::Original& original) -> Result<std::optional<store::Entry>> {
        const auto& source = original.source;
        if (options.only && nameOf(*options.only) != source.revision)
            return std::nullopt;
        auto batch = profilesIn(original, options);
        if (batch && batch->profiles.empty())
            batch = fail(Errc::Malformed, "it yields no profile (read as revision {})",
                         batch->source.revision);
        if (!batch)
            return fail(within(fmt::format("nothing was changed, since a message from {} (so far "
                                           "read as revision {}) fails",
                                           source.name, source.revision),
                               batch.error()));
        for (const auto& warning : batch->warnings)
            if (auto line = fmt::format("{}: {}", source.name, warning);
                warnings.size() < kMostWarnings && std::ranges::count(warnings, line) == 0)
                warnings.push_back(std::move(line));
        if (original.givenResource != data::ResourceId{})
            restoreGivenResource(*batch, original);
        batch->source = {source.name, source.format, batch->source.revision};
        batch->original.clear();
        return prepare(*std::move(batch), store::Arrival::Imported);
    };
    return store::replayOriginals(workspace, redecode).map([&](const store::Replayed& replayed) {
        return RebuildReport{replayed, std::move(warnings)};
    });
}

} // namespace spanfire::ingest
