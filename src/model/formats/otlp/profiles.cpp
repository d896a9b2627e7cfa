#include "model/base/text.h"
#include "model/formats/io/building.h"
#include "model/formats/otlp/detect.h"
#include "model/formats/otlp/pprof_attributes.h"
#include "model/formats/otlp/profile_samples.h"
#include "model/formats/pprof/pprof.h"

namespace spanfire::formats::otlp {
namespace {

using namespace data;

// clang-format off
//                                   1.3  .5  .6  .7  .8  .9 .10
constexpr Numbers kLocationIndices  {{15,  5,  3,  3,  0,  0,  0}};
constexpr Numbers kTime             {{ 9, 11,  4,  4,  3,  3,  3}};
constexpr Numbers kDuration         {{10, 12,  5,  5,  4,  4,  4}};
constexpr Numbers kPeriodType       {{11, 13,  6,  6,  5,  5,  5}};
constexpr Numbers kPeriod           {{12, 14,  7,  7,  6,  6,  6}};
constexpr Numbers kComments         {{13, 15,  8,  8,  7,  0,  0}};
constexpr Numbers kDefaultTypeName  {{14, 16,  0,  0,  0,  0,  0}};
constexpr Numbers kDefaultTypeIndex {{ 0,  0,  9,  9,  0,  0,  0}};
constexpr Numbers kDropFrames       {{ 7,  0,  0,  0,  0,  0,  0}};
constexpr Numbers kKeepFrames       {{ 8,  0,  0,  0,  0,  0,  0}};

// In 1.3 these belong to a container around the profile.
constexpr Numbers kProfileId        {{ 1, 17, 10, 10,  8,  7,  7}};
constexpr Numbers kOwnAttributes    {{ 4, 18,  0,  0,  0,  0,  0}};
constexpr Numbers kDroppedAttributes{{ 5, 19, 11, 11,  9,  8,  8}};
constexpr Numbers kPayloadFormat    {{ 6, 20, 12, 12, 10,  9,  9}};
constexpr Numbers kPayload          {{ 7, 21, 13, 13, 11, 10, 10}};
constexpr Numbers kProfileAttributes{{ 0, 22, 14, 14, 12, 11, 11}};
constexpr Numbers kContainerStart   {{ 2,  0,  0,  0,  0,  0,  0}};
constexpr Numbers kContainerEnd     {{ 3,  0,  0,  0,  0,  0,  0}};
// clang-format on

/// The last field with this number or name; else the empty message.
Message childOf(const Message& message, std::uint32_t number, std::string_view name) {
    Message child;
    for (Fields f(message); f.next();)
        if (f.is(number, name))
            child = f.message();
    return child;
}

class OneProfile {
public:
    OneProfile(Decoder& decoder, ProfileTables& tables, Revision revision)
        : decoder_(decoder), tables_(tables), revision_(revision) {}

    /// `body` is `record`, except in 1.3.
    Profile decode(const Message& record, const Message& body) {
        for (Fields f(body); f.next();)
            readBodyField(f);
        for (Fields f(record); f.next();)
            readRecordField(f);
        completeHeader();
        if (samples_.empty() && carriesPprof())
            return fromPayload();
        const auto types = profile_.types.size();
        if ((types == 0 && !samples_.empty()) || types > kMaxSampleTypes)
            invalidRecord("it has {} sample types; expected 1 to {}", types, kMaxSampleTypes);
        decodeSamples(decoder_, tables_, revision_, samples_, locationIndices_, profile_);
        return std::move(profile_);
    }

private:
    ValueType valueType(const Message& message) {
        ValueType type;
        for (Fields f(message); f.next();) {
            if (f.is(1, "typeStrindex", "type"))
                type.type = tables_.string(f.integer());
            else if (f.is(2, "unitStrindex", "unit"))
                type.unit = tables_.string(f.integer());
            else if (f.is(3, "aggregationTemporality"))
                type.temporality = decoder_.temporality(f);
        }
        return type;
    }

    void readBodyField(const Fields& f) {
        const auto r = revision_;
        if (f.is(2, "samples", "sample"))
            samples_.push_back(f.message());
        else if (f.is(kLocationIndices[r], "locationIndices"))
            f.appendVarints(locationIndices_);
        else if (f.is(1, "sampleType"))
            profile_.types.push_back(valueType(f.message()));
        else if (f.is(kTime[r], "timeUnixNano", "timeNanos"))
            profile_.timeNs = f.integer();
        else if (f.is(kDuration[r], "durationNano", "durationNanos"))
            profile_.durationNs = f.integer();
        else if (f.is(kPeriodType[r], "periodType"))
            profile_.periodType = valueType(f.message());
        else if (f.is(kPeriod[r], "period"))
            profile_.period = f.integer();
        else if (f.is(kComments[r], "commentStrindices", "comment"))
            f.appendVarints(comments_);
        else if (f.is(kDefaultTypeName[r], "defaultSampleTypeStrindex", "defaultSampleType"))
            profile_.defaultType = tables_.string(f.integer());
        else if (f.is(kDefaultTypeIndex[r], "defaultSampleTypeIndex"))
            defaultTypeIndex_ = f.unsigned64();
        else if (f.is(kDropFrames[r], "dropFrames"))
            profile_.dropFrames = tables_.string(f.integer());
        else if (f.is(kKeepFrames[r], "keepFrames"))
            profile_.keepFrames = tables_.string(f.integer());
    }

    void readRecordField(const Fields& f) {
        const auto r = revision_;
        if (f.is(kProfileId[r], "profileId"))
            profile_.profileId = f.bytes(16);
        else if (f.is(kOwnAttributes[r], "attributes"))
            attributes_.push_back(decoder_.keyValue(f.message()));
        else if (f.is(kProfileAttributes[r], "attributeIndices"))
            f.appendVarints(attributeIndices_);
        else if (f.is(kDroppedAttributes[r], "droppedAttributesCount"))
            profile_.droppedAttributes = f.unsigned32();
        else if (f.is(kPayloadFormat[r], "originalPayloadFormat"))
            profile_.payloadFormat = decoder_.string(f);
        else if (f.is(kPayload[r], "originalPayload"))
            profile_.payload = f.bytes();
        else if (f.is(kContainerStart[r], "startTimeUnixNano"))
            containerStartNs_ = f.integer();
        else if (f.is(kContainerEnd[r], "endTimeUnixNano"))
            containerEndNs_ = f.integer();
        else if (f.number() > kProfileAttributes[r]) // The last field, from 1.5 on.
            tables_.noteUnknownField();
    }

    void completeHeader() {
        auto& types = profile_.types;
        if (revision_ >= Revision::V8 && types.size() > 1)
            invalidRecord("it has {} sample types, and revision {} allows one", types.size(),
                          nameOf(revision_));
        if (defaultTypeIndex_ > 0 && defaultTypeIndex_ < types.size())
            profile_.defaultType = types[defaultTypeIndex_].type;
        if (profile_.timeNs == 0)
            profile_.timeNs = containerStartNs_;
        if (profile_.durationNs == 0 && containerStartNs_ > 0 &&
            containerEndNs_ > containerStartNs_)
            profile_.durationNs = containerEndNs_ - containerStartNs_;
        if (profile_.profileId.find_first_not_of('\0') == std::string::npos)
            profile_.profileId.clear();
        for (const auto index : comments_)
            profile_.comments.push_back(tables_.string(index));
        tables_.appendAttributes(attributeIndices_, attributes_);
        absorbPprofAttributes(decoder_.builder.dictionary(), attributes_, profile_);
        profile_.attributes = decoder_.builder.attributes(attributes_);
    }

    bool carriesPprof() const {
        const auto format = lowerCase(decoder_.builder.dictionary()[profile_.payloadFormat]);
        return format.starts_with("pprof") && !profile_.payload.empty();
    }

    Profile fromPayload() {
        auto carried = guarded([&] {
            return pprof::decodeEmbedded(profile_.payload, pprof::Dialect::ValuesOptional,
                                         decoder_.builder, decoder_.embeddedAllowance);
        });
        if (!carried)
            invalidRecord("its original payload: {}", carried.error().message);
        if (carried->timeNs == 0) {
            carried->timeNs = profile_.timeNs;
            carried->durationNs = std::max(carried->durationNs, profile_.durationNs);
        }
        carried->attributes = profile_.attributes;
        carried->profileId = std::move(profile_.profileId);
        carried->payloadFormat = profile_.payloadFormat;
        carried->payload = std::move(profile_.payload);
        return std::move(*carried);
    }

    Decoder& decoder_;
    ProfileTables& tables_;
    Revision revision_;
    Profile profile_;
    std::vector<Message> samples_;
    std::vector<std::int64_t> locationIndices_;
    std::vector<std::int64_t> comments_;
    std::vector<std::int64_t> attributeIndices_;
    std::vector<Attribute> attributes_;
    std::uint64_t defaultTypeIndex_ = 0;
    std::int64_t containerStartNs_ = 0;
    std::int64_t containerEndNs_ = 0;
};

Profile decodeProfile(Decoder& decoder, ProfileTables& shared, Revision revision,
                      const Message& record) {
    if (revision >= Revision::V6)
        return OneProfile(decoder, shared, revision).decode(record, record);
    const auto body = revision == Revision::V3 ? childOf(record, 8, "profile") : record;
    ProfileTables own(decoder, revision, body);
    return OneProfile(decoder, own, revision).decode(record, body);
}

Revision chooseRevision(Decoder& decoder, const Message& root, std::optional<Revision> wanted) {
    if (wanted && !root.json)
        return *wanted;
    const auto [revision, guessed] = detectRevision(root);
    if (guessed)
        addWarning(decoder.batch,
                   fmt::format("the profiles fit revisions 1.9 and 1.10 alike, and were read as "
                               "{}; --revision chooses",
                               nameOf(revision)));
    return revision;
}

} // namespace

void decodeProfiles(Decoder& decoder, const Message& root, std::optional<Revision> revision) {
    const auto chosen = chooseRevision(decoder, root, revision);
    auto& batch = decoder.batch;
    batch.source.revision = nameOf(chosen);
    ProfileTables shared(decoder, chosen,
                         chosen == Revision::V6  ? root
                         : chosen > Revision::V6 ? childOf(root, 2, "dictionary")
                                                 : Message{});
    decoder.stringAt = [&](std::int64_t index) { return shared.string(index); };
    shared.decodeInOrder();
    bool rejoined = false;
    decoder.forEachScope(Signal::Profiles, root, [&](const ScopeGroup& group) {
        std::vector<Profile> profiles;
        decoder.forEachRecord(group, "profile", [&](const Message& record) {
            auto profile = decodeProfile(decoder, shared, chosen, record);
            profile.resource = group.resource;
            profile.scope = group.scope;
            const bool named = !profile.types.empty() && profile.types[0].type != StringId{};
            if (named || profile.samples.size() > 0)
                profiles.push_back(std::move(profile));
        });
        rejoined |= rejoinPprofScope(decoder.builder, profiles);
        std::ranges::move(profiles, std::back_inserter(batch.profiles));
    });
    decoder.stringAt = nullptr;
    // A wrong revision looks like this, and must not pass for an empty message.
    if (batch.profiles.empty() && batch.rejected > 0)
        malformed("{} (read as revision {})", batch.warnings.back(), nameOf(chosen));
    batch.originalIsUnderstood = chosen >= Revision::V9 && !revision && !root.json &&
                                 !shared.hasUnknownFields() && batch.warnings.empty();
    // The table is the pprof file's own list only if nothing else shares it.
    if (rejoined && batch.profiles.size() == 1)
        batch.profiles[0].mappings = shared.allMappings();
}

} // namespace spanfire::formats::otlp
