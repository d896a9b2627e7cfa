// The field numbers and names here are those of the opentelemetry-proto releases.
#include "support/loaded.h"
#include "support/wire.h"

#include "model/data/attributes.h"
#include "model/formats/compression.h"
#include "model/formats/otlp/request.h"
#include "support/results.h"

#include <gmock/gmock.h>
#include <otlp_profiles.pb.h>

namespace spanfire::test {
namespace {

using formats::otlp::Revision;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<std::int64_t>;

constexpr std::string_view kLinkedSpan = "00000000000000a1";

struct TestSample {
    int stack = 1; ///< 1 is "a;b", and 2 is "a;c".
    Numbers values;
    Numbers times;
    bool linked = false;
    bool labelled = false;
};

/// Writes one profile in the layout of release 1.minor.
class Revised {
public:
    explicit Revised(int minor) : minor_(minor) {}

    Wire sample(const TestSample& s) const {
        Wire out;
        const Numbers label = s.labelled ? Numbers{1} : Numbers{};
        if (minor_ == 3) {
            out.varint({7, "locationsStartIndex"}, 2 * s.stack - 2)
                .varint({8, "locationsLength"}, 2);
            out.packed({2, "value"}, s.values).packed({10, "attributes"}, label);
            out.packed({13, "timestampsUnixNano"}, s.times);
            return s.linked ? out.varint({12, "link"}, 1) : out;
        }
        if (minor_ <= 7) {
            out.varint({1, "locationsStartIndex"}, 2 * s.stack - 2)
                .varint({2, "locationsLength"}, 2);
            out.packed({3, "value"}, s.values).packed({4, "attributeIndices"}, label);
            out.packed({6, "timestampsUnixNano"}, s.times);
            return s.linked ? out.varint({5, "linkIndex"}, 1) : out;
        }
        const bool old = minor_ < 10;
        out.varint({1, "stackIndex"}, s.stack).packed({old ? 2 : 4, "values"}, s.values);
        out.packed({old ? 3 : 2, "attributeIndices"}, label);
        out.packedFixed({5, "timestampsUnixNano"}, s.times);
        return s.linked ? out.varint({old ? 4 : 3, "linkIndex"}, 1) : out;
    }

    Wire profile(const std::vector<Wire>& samples) const {
        auto type = Wire().varint(string(1, "type"), 1).varint(string(2, "unit"), 2);
        if (minor_ <= 8)
            type.varint({3, "aggregationTemporality"}, 1);
        auto out = Wire().message({1, minor_ <= 7 ? "sampleType[]" : "sampleType"}, type);
        out.messages({2, minor_ <= 8 ? "sample[]" : "samples[]"}, samples);
        if (minor_ <= 7) {
            out.packed({pick(15, 5, 3), "locationIndices"}, {2, 1, 3, 1});
            out.varint({pick(9, 11, 4), "timeNanos"}, kTodayNs);
            out.varint({pick(10, 12, 5), "durationNanos"}, 1000);
            out.varint({pick(12, 14, 7), "period"}, 50);
        } else {
            out.fixed({3, "timeUnixNano"}, kTodayNs).varint({4, "durationNano"}, 1000);
            out.varint({6, "period"}, 50);
        }
        if (minor_ <= 5)
            addTables(out);
        if (minor_ == 3)
            return Wire().id({1, "profileId"}, kTraceHex).message({8, "profile"}, out);
        return out.id({minor_ <= 5   ? 17
                       : minor_ <= 7 ? 10
                       : minor_ == 8 ? 8
                                     : 7,
                       "profileId"},
                      kTraceHex);
    }

    Wire requestOf(const std::vector<Wire>& profiles, const Wire& scope = {}) const {
        auto out = otlpRequest("Profiles", "profiles[]", profiles, scope);
        Wire dictionary;
        if (minor_ >= 6)
            addTables(minor_ == 6 ? out : dictionary);
        return minor_ >= 7 ? out.message({2, "dictionary"}, dictionary) : out;
    }

    Wire request(const std::vector<TestSample>& samples) const {
        std::vector<Wire> written;
        written.reserve(samples.size());
        for (const auto& each : samples)
            written.push_back(sample(each));
        return requestOf({profile(written)});
    }

private:
    int pick(int v3, int v5, int v6, int later = 0) const {
        return minor_ == 3 ? v3 : minor_ <= 5 ? v5 : minor_ == 6 || later == 0 ? v6 : later;
    }

    /// 1.3 has pprof's names.
    Wire::Key string(int number, const std::string& name) const {
        return {number, *names_.insert(minor_ == 3 ? name : name + "Strindex").first};
    }

    void addTables(Wire& to) const {
        const int shift = minor_ == 3 ? 1 : 0;
        std::vector<Wire> locations{{}};
        std::vector<Wire> functions{{}};
        for (int at = 1; at <= 3; ++at) {
            const auto line = Wire().varint({1, "functionIndex"}, at).varint({2, "line"}, 10 * at);
            locations.push_back(
                Wire()
                    .varint({1 + shift, "mappingIndex"}, 1)
                    .message({3 + shift, minor_ <= 8 ? "line[]" : "lines[]"}, line));
            functions.push_back(Wire().varint(string(1 + shift, "name"), 2 + at));
        }
        to.messages({pick(3, 3, 2, 1), shift ? "mapping[]" : "mappingTable[]"},
                    {{}, Wire().varint(string(4 + shift, "filename"), 8)});
        to.messages({pick(4, 4, 3, 2), shift ? "location[]" : "locationTable[]"}, locations);
        to.messages({pick(5, 6, 4, 3), shift ? "function[]" : "functionTable[]"}, functions);
        to.messages({pick(18, 9, 5, 4), "linkTable[]"},
                    {{}, Wire().id({1, "traceId"}, kTraceHex).id({2, "spanId"}, kLinkedSpan)});
        to.texts({pick(6, 10, 6, 5), "stringTable[]"},
                 {"", "samples", "count", "a", "b", "c", "size", "bytes", "libc.so"});
        auto attribute = minor_ <= 7
                             ? Wire().text({1, "key"}, "size")
                             : Wire().varint({1, "keyStrindex"}, 6).varint({3, "unitStrindex"}, 7);
        attribute.message({2, "value"}, Wire().varint({3, "intValue"}, 64));
        to.messages({pick(16, 7, 7, 6), "attributeTable[]"}, {{}, attribute});
        if (minor_ <= 7)
            to.message({pick(17, 8, 8, 7), "attributeUnits[]"},
                       Wire().varint(string(1, "attributeKey"), 6).varint(string(2, "unit"), 7));
        else
            to.messages({7, "stackTable[]"}, {{},
                                              Wire().packed({1, "locationIndices"}, {2, 1}),
                                              Wire().packed({1, "locationIndices"}, {3, 1})});
    }

    int minor_;
    mutable std::set<std::string> names_;
};

class EveryRevision : public testing::TestWithParam<int> {
protected:
    Revised revised{GetParam()};
};

TEST_P(EveryRevision, ReadsAlikeInBothEncodings) {
    const auto request =
        revised.request({{.stack = 1, .values = {3}, .linked = true, .labelled = true},
                         {.stack = 2, .values = {5}}});
    for (const auto& bytes : request.both()) {
        const auto loaded = load(bytes);
        const auto& [batch, profile] = std::tie(loaded.batch(), loaded.profile());
        const auto& dictionary = batch.dictionary;
        EXPECT_EQ(loaded.stacks("samples:count"), (Stacks{{"a;b", 3}, {"a;c", 5}}));
        EXPECT_EQ(loaded.bySpan(), (Stacks{{std::string(kLinkedSpan), 3}, {"", 5}}));
        EXPECT_EQ(toHex(profile.links.back().trace), kTraceHex);
        EXPECT_EQ(loaded.describe(profile.samples.attributes[0]), "size=64 bytes");
        EXPECT_EQ(serviceName(dictionary, profile.resource), "shop");
        EXPECT_EQ(std::tuple(profile.timeNs, profile.durationNs, profile.period,
                             toHex(profile.profileId)),
                  std::tuple(kTodayNs, 1000, 50, kTraceHex));
        EXPECT_EQ(profile.types[0].temporality,
                  GetParam() <= 8 ? data::Temporality::Delta : data::Temporality::Unspecified);
        const auto& leaf = dictionary[dictionary[profile.samples.stack[0]].location];
        EXPECT_EQ(dictionary[dictionary[leaf.mapping].file], "libc.so");
        EXPECT_EQ(dictionary[leaf.lines][0].line, 20);
        EXPECT_EQ(batch.original, bytes);
        // JSON is the same from 1.9 on.
        const int named = GetParam() == 9 && bytes[0] == '{' ? 10 : GetParam();
        EXPECT_EQ(batch.source.revision, fmt::format("1.{}", named));
    }
}

TEST_P(EveryRevision, TimestampsWithoutValuesCountOneEach) {
    const Numbers times{kTodayNs, kTodayNs + 1, kTodayNs + 2, kTodayNs + 3};
    const auto request =
        revised.request({{.values = GetParam() <= 7 ? Numbers{1} : Numbers{}, .times = times}});
    for (const auto& bytes : request.both()) {
        const auto loaded = load(bytes);
        EXPECT_THAT(loaded.profile().samples.values[0], ElementsAre(1, 1, 1, 1));
        EXPECT_EQ(loaded.profile().samples.timeNs, times);
    }
}

TEST_P(EveryRevision, ValuesPairWithTheirTimestamps) {
    const auto loaded = load(
        revised.request({{.values = {9}}, {.values = {70, 80}, .times = {5, 6}}, {.values = {4}}})
            .binary());
    EXPECT_THAT(loaded.profile().samples.values[0], ElementsAre(9, 70, 80, 4));
    EXPECT_THAT(loaded.profile().samples.timeNs, ElementsAre(0, 5, 6, 0));
}

TEST_P(EveryRevision, ATimestampTooManyOrTooFewCostsNoValue) {
    for (const auto& times : {Numbers{kTodayNs, kTodayNs + 1, kTodayNs + 2}, Numbers{kTodayNs}}) {
        const auto loaded =
            must(tryLoad(Revised(GetParam()).request({{.values = {3, 5}, .times = times}}).json()));
        EXPECT_EQ(loaded.stacks(), (Stacks{{"a;b", 8}}));
        EXPECT_EQ(loaded.profile().samples.timeNs.size(), 2U);
        EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("sample 1: its timestamps")));
    }
}

TEST_P(EveryRevision, OneBadSampleCostsOnlyItself) {
    const auto request =
        Revised(GetParam())
            .request({{.values = {3}}, {.stack = 9, .values = {4}}, {.stack = 2, .values = {5}}});
    for (const auto& bytes : request.both()) {
        const auto loaded = must(tryLoad(bytes));
        EXPECT_EQ(loaded.stacks(), (Stacks{{"a;b", 3}, {"a;c", 5}}));
        EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("sample 2: left out")));
    }
}

TEST_P(EveryRevision, AnInvalidProfileIsRejectedAndNeverShownEmpty) {
    const auto good = revised.profile({revised.sample({.values = {3}})});
    for (const auto& bad : {TestSample{.stack = 9, .values = {3}}, TestSample{}}) {
        const auto broken = revised.profile({revised.sample(bad)});
        EXPECT_THAT(refusalOf(revised.requestOf({broken}).binary()), HasSubstr("profile 1: "));
        const auto loaded = must(tryLoad(revised.requestOf({good, broken}).binary()));
        EXPECT_EQ(loaded.stacks(), (Stacks{{"a;b", 3}}));
        EXPECT_EQ(loaded.batch().rejected, 1);
        EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("profile 2: ")));
    }
}

INSTANTIATE_TEST_SUITE_P(Otlp, EveryRevision, testing::Values(3, 5, 6, 7, 8, 9, 10),
                         testing::PrintToStringParamName());

TEST(OtlpProfiles, ATotalOverSeveralTimestampsStaysExact) {
    const auto loaded = load(Revised(7).request({{.values = {10}, .times = {1, 2, 3}}}).binary());
    EXPECT_THAT(loaded.profile().samples.values[0], ElementsAre(3, 3, 4));
}

TEST(OtlpProfiles, UnpackedSamplesAreToldByWhatIsValid) {
    // As async-profiler 4.3 to 4.5 write them: one value, and one attribute index.
    for (const auto& [minor, values, attributes] : {std::tuple(9, 2, 3), {10, 4, 2}}) {
        const Revised revised(minor);
        const auto sample = Wire().varint(1, 1).varint(values, 500).varint(attributes, 1);
        const auto loaded = load(revised.requestOf({revised.profile({sample})}).binary());
        EXPECT_EQ(loaded.byAttribute("size"), (Stacks{{"64", 500}}));
        EXPECT_EQ(loaded.batch().source.revision, fmt::format("1.{}", minor));
    }
}

TEST(OtlpProfiles, ARealAmbiguityIsSaidAndCanBeOverridden) {
    const auto bytes = Revised(9).request({{.values = {0}, .linked = true}}).binary();
    EXPECT_THAT(must(tryLoad(bytes)).warnings, ElementsAre(HasSubstr("read as 1.9")));
    EXPECT_EQ(load(bytes, {.revision = Revision::V9}).stacks(), (Stacks{{"a;b", 0}}));
    EXPECT_EQ(load(bytes, {.revision = Revision::V10}).stacks(), (Stacks{{"a;b", 1}}));
}

TEST(OtlpProfiles, SlicesThatOverrunByAThreadFrameAreClamped) {
    const auto slice = [](int start) {
        return Wire().varint(1, start).varint(2, 3).packed(3, {4});
    };
    const Revised revised(7);
    EXPECT_EQ(load(revised.requestOf({revised.profile({slice(0), slice(2)})}).binary()).stacks(),
              (Stacks{{"a;b", 4}, {"a;c", 4}}));
    // Slices that merely overlap are meant that way.
    EXPECT_EQ(load(revised.requestOf({revised.profile({slice(0), slice(1)})}).binary()).stacks(),
              (Stacks{{"c;a;b", 4}, {"a;c;a", 4}}));
}

TEST(OtlpProfiles, JoinedMessagesKeepTheirOwnDictionaries) {
    const auto loaded = load(Revised(10).request({{.values = {3}}}).binary() +
                             Revised(9).request({{.stack = 2, .values = {5}}}).binary());
    EXPECT_EQ(loaded.batches.size(), 2U);
    EXPECT_EQ(loaded.stacks(), (Stacks{{"a;b", 3}, {"a;c", 5}}));
}

TEST(OtlpProfiles, SamplesWithoutADictionaryAreRefused) {
    const Revised revised(10);
    const auto bytes =
        otlpRequest("Profiles", "profiles[]", {revised.profile({revised.sample({.values = {3}})})});
    using namespace formats::otlp;
    EXPECT_THAT(errorOf(decodeRequest(Signal::Profiles, Encoding::Protobuf, bytes.binary())),
                HasSubstr("no dictionary"));
}

TEST(OtlpProfiles, APayloadStandsInOnlyForMissingSamples) {
    const Revised revised(10);
    const auto payload = compress(formats::Compression::Gzip, smallPprof().binary());
    const auto with = [&](const std::vector<Wire>& samples) {
        return load(revised.requestOf({revised.profile(samples).text(9, "pprof").text(10, payload)})
                        .binary());
    };
    EXPECT_EQ(with({}).stacks("cpu:nanoseconds"), (Stacks{{"main;work", 3}, {"main", 5}}));
    EXPECT_EQ(with({}).profile().timeNs, kTodayNs);
    const auto both = with({revised.sample({.values = {2}})});
    EXPECT_EQ(both.totals(), (Stacks{{"samples:count", 2}}));
    EXPECT_EQ(both.profile().payload, payload);
}

/// A pprof file of two types, as the specification converts it.
class ConvertedPprof {
public:
    ConvertedPprof() {
        string("");
        tables_->add_attribute_table();
        tables_->add_mapping_table();
        tables_->add_location_table();
        tables_->add_stack_table();
        auto* mapping = tables_->add_mapping_table();
        attribute(*mapping, "process.executable.build_id.gnu")->set_string_value("beef");
        attribute(*mapping, "process.executable.build_id.htlhash")->set_string_value("cafe");
        attribute(*mapping, "pprof.mapping.has_functions")->set_bool_value(true);
        auto* location = tables_->add_location_table();
        location->set_mapping_index(1);
        location->set_address(0x10);
        attribute(*location, "pprof.location.is_folded")->set_bool_value(true);
        attribute(*location, "profile.frame.type")->set_string_value_strindex(string("kernel"));
        tables_->add_stack_table()->add_location_indices(1);

        auto* resource = data_.add_resource_profiles();
        auto* service = resource->mutable_resource()->add_attributes();
        service->set_key_strindex(string("service.name"));
        service->mutable_value()->set_string_value_strindex(string("shop"));
        auto* scope = resource->add_scope_profiles();
        auto* order = scope->mutable_scope()->add_attributes();
        order->set_key("pprof.scope.sample_type_order");
        auto* chosen = scope->mutable_scope()->add_attributes();
        chosen->set_key("pprof.scope.default_sample_type");
        chosen->mutable_value()->set_string_value("cpu");
        for (const int position : {1, 0}) {
            order->mutable_value()->mutable_array_value()->add_values()->set_int_value(position);
            addProfile(*scope->add_profiles(), position == 1);
        }
    }

    std::string bytes() const { return data_.SerializeAsString(); }

private:
    int string(const char* text) {
        tables_->add_string_table(text);
        return tables_->string_table_size() - 1;
    }

    template <class Owner>
    wire::otlp::AnyValue* attribute(Owner& owner, const char* key) {
        owner.add_attribute_indices(tables_->attribute_table_size());
        auto* entry = tables_->add_attribute_table();
        entry->set_key_strindex(string(key));
        return entry->mutable_value();
    }

    void addProfile(wire::otlp::Profile& profile, bool isCpu) {
        profile.set_time_unix_nano(kTodayNs);
        profile.mutable_sample_type()->set_type_strindex(string(isCpu ? "cpu" : "samples"));
        attribute(profile, "pprof.profile.drop_frames")->set_string_value("drop");
        attribute(profile, "pprof.profile.comment.1")->set_string_value("two");
        attribute(profile, "pprof.profile.comment.0")->set_string_value("one");
        auto* sample = profile.add_samples();
        sample->set_stack_index(1);
        sample->add_values(isCpu ? 30 : 3);
        attribute(*sample, "process.context.label.span_id")->set_string_value("00000000000000a1");
        if (isCpu)
            profile.add_samples()->add_values(7);
    }

    wire::otlp::ProfilesData data_;
    wire::otlp::ProfilesDictionary* tables_ = data_.mutable_dictionary();
};

TEST(OtlpProfiles, AConvertedPprofFileBecomesOneProfileAgain) {
    const auto loaded = load(ConvertedPprof().bytes());
    const auto& profile = loaded.profile();
    const auto& dictionary = loaded.batch().dictionary;
    EXPECT_EQ(loaded.text(profile.types.at(0).type), "samples");
    EXPECT_THAT(profile.samples.values, ElementsAre(Numbers{3, 0}, Numbers{30, 7}));
    EXPECT_EQ(loaded.bySpan()["00000000000000a1"], 3);
    EXPECT_EQ(serviceName(dictionary, profile.resource), "shop");
    EXPECT_EQ(std::tuple(loaded.text(profile.defaultType), loaded.text(profile.dropFrames),
                         loaded.text(profile.comments.at(0)), loaded.describe(profile.attributes),
                         loaded.describe(dictionary[profile.scope].attributes)),
              std::tuple("cpu", "drop", "one", "", ""));
    const auto& leaf = dictionary[dictionary[profile.samples.stack[0]].location];
    EXPECT_TRUE(leaf.isFolded);
    EXPECT_EQ(loaded.describe(leaf.attributes), "profile.frame.type=kernel");
    EXPECT_THAT(profile.mappings, ElementsAre(leaf.mapping));
    const auto& mapping = dictionary[leaf.mapping];
    EXPECT_EQ(std::tuple(loaded.text(mapping.buildId), mapping.hasFunctions,
                         loaded.describe(mapping.attributes)),
              std::tuple("beef", true, "process.executable.build_id.htlhash=cafe"));
}

TEST(OtlpProfiles, RevisionsAreNamedAsTheirReleases) {
    using formats::otlp::parseRevision;
    EXPECT_EQ(must(parseRevision("1.4")), Revision::V5);
    EXPECT_EQ(must(parseRevision("v1.9.0")), Revision::V9);
    EXPECT_EQ(nameOf(must(parseRevision("1.11"))), "1.10");
    for (const auto* wrong : {"", "1.2", "1.1", "1.99", "2.9", "1.9.x", "9"})
        EXPECT_THAT(errorOf(parseRevision(wrong)), HasSubstr("expected 1.3 to"));
}

} // namespace
} // namespace spanfire::test
