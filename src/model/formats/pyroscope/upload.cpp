#include "model/formats/pyroscope/upload.h"

#include "model/data/translator.h"
#include "model/formats/folded/folded.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/inflater.h"
#include "model/formats/io/sources.h"
#include "model/formats/jfr/jfr.h"
#include "model/formats/pprof/pprof.h"
#include "model/formats/pyroscope/java_labels.h"
#include "model/formats/pyroscope/jvm_warmup.h"
#include "model/formats/pyroscope/multipart.h"
#include "model/formats/pyroscope/origin.h"
#include "model/formats/pyroscope/parameters.h"
#include "model/formats/pyroscope/sample_types.h"

#include <algorithm>

namespace spanfire::formats::pyroscope {
namespace {

using namespace data;

/// The parts of a body, inflated. All but the profile may be missing.
struct Parts {
    std::string profile;
    std::string typeConfig;
    std::string javaLabels;
};

std::string inflatedPart(std::string_view bytes, std::size_t limitBytes) {
    // Folded stacks may start with the two bytes of a zlib header, and no SDK sends zlib.
    const auto compression = sniffCompression(bytes);
    return compression == Compression::None || compression == Compression::Zlib
               ? std::string(bytes)
               : inflateOrRefuse(compression, bytes, limitBytes);
}

Parts partsOf(std::string_view contentType, std::string_view body, std::size_t limitBytes) {
    if (!isForm(contentType))
        return {.profile = inflatedPart(body, limitBytes)};
    auto form = readForm(contentType, body);
    if (!form.contains("profile") && !form.contains("jfr"))
        malformed("the form has no part named 'profile' or 'jfr'");
    return {inflatedPart(form[form.contains("profile") ? "profile" : "jfr"], limitBytes),
            inflatedPart(form["sample_type_config"], limitBytes),
            inflatedPart(form["labels"], limitBytes)};
}

std::string formatOf(std::string_view named, std::string_view profile) {
    if (named == "pprof" || named == "jfr" || named == "folded")
        return std::string(named);
    if (!named.empty())
        refuse(Errc::Unsupported, "format is {}; expected pprof, jfr or folded", excerpt(named));
    if (jfr::recognize(profile))
        return "jfr";
    return looksBinary(profile) && !folded::recognize(profile.substr(0, 4096)) ? "pprof" : "folded";
}

/// Gathers what a reader gives in one dictionary; JFR gives a batch for each chunk.
std::vector<Profile> readProfiles(std::string_view format, const Parts& parts,
                                  DictionaryBuilder& builder) {
    std::vector<Profile> profiles;
    const ReadOptions options;
    const BatchSink sink = [&](Batch batch) {
        Translator translator(batch.dictionary, builder);
        for (auto& profile : batch.profiles) {
            translator.apply(profile);
            profiles.push_back(std::move(profile));
        }
        return Result<void>();
    };
    ReadContext context("", options, sink);
    context.emit(format, {}); // An idle program sends no samples, which in a file is an error.
    Input input(memorySource(parts.profile));
    if (format == "jfr")
        jfr::readWithContexts(input, context, readJavaLabels(parts.javaLabels));
    else if (format == "pprof")
        pprof::read(input, context);
    else
        folded::readCounts(input, context);
    // The SDKs do not read a reply that says 200, so a part that was left out would go unnoticed.
    if (const auto report = context.finish().value(); !report.errors.empty())
        throw Refusal(report.errors.front());
    return profiles;
}

/// A profile knows its time better than the URL, which some SDKs round. But Go's differences of
/// the heap and of locks state only when they ended.
void fillInTime(Profile& profile, const Parameters& parameters) {
    const auto lengthNs = std::max<std::int64_t>(parameters.untilNs - parameters.fromNs, 0);
    const bool lacksWindow =
        profile.durationNs == 0 && lengthNs > 0 &&
        std::ranges::count(profile.types, Temporality::Delta, &ValueType::temporality) > 0;
    if (profile.timeNs != 0 && !lacksWindow)
        return;
    profile.timeNs = parameters.fromNs;
    if (profile.durationNs == 0)
        profile.durationNs = lengthNs;
}

} // namespace

Result<Batch> decodeUpload(const Upload& upload, std::string_view body, std::size_t limitBytes) {
    return guarded([&] {
        auto parameters = readParameters(upload.query);
        const auto parts = partsOf(upload.contentType, body, limitBytes);
        Batch batch{.source = {.format = formatOf(parameters.format, parts.profile)}};
        DictionaryBuilder builder;
        batch.profiles = readProfiles(batch.source.format, parts, builder);
        if (batch.source.format == "folded" && !batch.profiles.empty())
            measureFolded(batch.profiles.front(), takeMeasure(parameters.application),
                          parameters.sampleRate, builder);
        if (batch.source.format == "pprof")
            applyTypeConfig(batch.profiles.front(), parts.typeConfig, builder);
        if (batch.source.format == "jfr" && parameters.warmupApart)
            setWarmupApart(batch.profiles, builder);
        parameters.labels.emplace(parameters.labels.begin(), "service.name",
                                  parameters.application);
        const auto [resource, scope] = originOf(parameters.labels, builder);
        for (auto& profile : batch.profiles) {
            fillInTime(profile, parameters);
            profile.resource = resource;
            profile.scope = scope;
        }
        batch.dictionary = builder.dictionary();
        return batch;
    });
}

} // namespace spanfire::formats::pyroscope
