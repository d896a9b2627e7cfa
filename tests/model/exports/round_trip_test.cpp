#include "model/data/fingerprints.h"
#include "model/exports/exporting.h"
#include "model/query/overview.h"

#include <gmock/gmock.h>

#include <random>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

/// Uses all that pprof can say, with the odd cases often.
class RandomPprof {
public:
    explicit RandomPprof(int seed) : random_(seed) {}

    data::Batch make() {
        data::Profile profile;
        for (auto count = 1 + below(3); count > 0; --count)
            profile.types.push_back(
                {builder_.intern(fmt::format("type{}", count * 7 % 4)), word()});
        if (below(2) == 0)
            profile.defaultType = profile.types[below(profile.types.size())].type;
        profile.timeNs = below(2) == 0 ? 0 : kEpochNs;
        profile.durationNs = number(1000);
        profile.periodType = {word(), word()};
        profile.period = number(1000);
        profile.comments = {builder_.intern("first"), word(), builder_.intern("first")};
        profile.dropFrames = word();
        profile.keepFrames = word();
        profile.docUrl = word();
        for (auto count = below(4); count > 0; --count)
            profile.mappings.push_back(builder_.intern(data::Mapping{
                count, random_(), below(9), word(), word(), {}, flag(), flag(), flag(), flag()}));
        profile.samples.values.resize(profile.types.size());
        for (auto count = 1 + below(30); count > 0; --count)
            addRow(profile);
        return {.source = {"random"}, .dictionary = builder_.dictionary(), .profiles = {profile}};
    }

private:
    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
    std::int64_t number(std::uint64_t limit) { return static_cast<std::int64_t>(below(limit)); }
    bool flag() { return below(2) == 0; }
    data::StringId word() {
        constexpr const char* kWords[] = {"", "a", "größe", "<b>&\"", "two words", "x;y"};
        return builder_.intern(kWords[below(std::size(kWords))]);
    }

    data::LocationId location(const data::Profile& profile) {
        std::vector<data::Line> lines(below(3));
        for (auto& line : lines)
            line = {builder_.intern(data::Function{word(), word(), word(), number(3)}), number(3),
                    number(2)};
        const auto at = below(profile.mappings.size() + 1);
        return builder_.intern(
            data::Location{at == 0 ? data::MappingId{} : profile.mappings[at - 1],
                           below(3),
                           builder_.intern(lines),
                           {},
                           flag()});
    }

    void addRow(data::Profile& profile) {
        std::vector<data::LocationId> stack(below(4));
        for (auto& each : stack)
            each = location(profile);
        std::vector<data::Attribute> labels;
        for (auto count = below(3); count > 0; --count) // A key may repeat.
            labels.push_back(builder_.attribute("thread", fmt::format("t{}", below(2))));
        if (flag())
            labels.push_back(
                {builder_.intern("size"), data::Value::ofInt(2 * number(4) - 3), word()});
        auto& rows = profile.samples;
        rows.stack.push_back(builder_.stack(stack));
        rows.attributes.push_back(builder_.attributes(labels));
        rows.link.push_back(0);
        for (auto& column : rows.values)
            column.push_back(flag() ? number(3) - 1 : static_cast<std::int64_t>(random_()) / 1000);
    }

    std::mt19937_64 random_;
    data::DictionaryBuilder builder_;
};

std::pair<std::uint64_t, std::uint64_t> headerAndRows(const query::Dataset& data) {
    const data::Fingerprints hash(data.dictionary());
    return {hash.of<data::ProfileHeader>(data.profile(0)),
            hash.ofProfile(store::readProfile(data.snapshot(), 0))};
}

TEST(RoundTrip, PprofThroughOtlpLosesNothing) {
    for (int seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        const auto original = datasetOf({RandomPprof(seed).make()});
        const auto between = reread(*original, seed % 2 == 0 ? "otlp" : "otlp-json");
        EXPECT_THAT(must(exported(*between, "pprof")).dropped, testing::IsEmpty());
        const auto back = reread(*between, "pprof");
        ASSERT_EQ(back->snapshot().profiles.size(), 1U);
        EXPECT_EQ(headerAndRows(*back), headerAndRows(*original));
    }
}

/// A label names a file only while another function has the name, which an export may not hold.
std::multimap<std::string, std::pair<std::int64_t, std::int64_t>>
withoutFiles(const Functions& functions) {
    std::multiset<std::pair<std::string, std::pair<std::int64_t, std::int64_t>>> sorted;
    for (const auto& [label, costs] : functions)
        sorted.emplace(label.substr(0, label.find(" (")), costs);
    return {sorted.begin(), sorted.end()};
}

TEST(RoundTrip, EveryFormatHoldsExactlyTheSelection) {
    const Words chosen{"--type",           "cpu",      "--operation", "applyPricing", "--hide",
                       "^compilePattern$", "--ignore", "^writev$"};
    const auto wanted = functionsOf(demoDataset(), chosen);
    ASSERT_TRUE(wanted.contains("matchPromo"));
    for (const auto* format : {"pprof", "otlp", "otlp-json", "workspace", "folded", "speedscope"})
        EXPECT_EQ(withoutFiles(functionsOf(*reread(demoDataset(), format, chosen))),
                  withoutFiles(wanted))
            << format;
}

TEST(RoundTrip, AdoptedResourcesAndLinksTravelInOtlpAndPprofSaysWhatItDrops) {
    const Words version{"--where", "service.version=4.2.0"};
    const auto viaOtlp = reread(demoDataset(), "otlp", version);
    EXPECT_EQ(totalOf(*viaOtlp, version), 6'980'495'058);
    EXPECT_EQ(viaOtlp->types().all().size(), 3U);

    Story story;
    story.service("shop").profile({{"a", 3, 7, 1, 9, kMs}, {"b", 4}});
    const auto linked = datasetOf({story.batch()});
    EXPECT_THAT(must(exported(*linked, "pprof")).dropped,
                testing::UnorderedElementsAre("resources", "sample timestamps"));
    for (const auto* format : {"pprof", "otlp"})
        EXPECT_TRUE(std::ranges::equal(reread(*linked, format)->linksOf(0), linked->linksOf(0)))
            << format;
}

TEST(RoundTrip, ReadingsMergedIntoOnePprofKeepTheirMeaning) {
    Story story;
    for (const std::int64_t at : {1, 2, 3}) {
        story.profile({{"main", 10 * at}}, {"alloc_space", "bytes", at * kSecondNs, 0});
        story.profile({{"main", 7 * at}}, {"inuse_space", "bytes", at * kSecondNs, 0});
    }
    const auto data = datasetOf({story.batch()});
    for (const auto* format : {"pprof", "otlp"}) {
        EXPECT_EQ(totalOf(*reread(*data, format), {"--type", "alloc_space"}), 20) << format;
        EXPECT_EQ(totalOf(*reread(*data, format), {"--type", "inuse_space"}), 21) << format;
    }
}

TEST(RoundTrip, SpansKeepEveryMember) {
    const auto hashesOf = [](const query::Dataset& data) {
        const data::Fingerprints hash(data.dictionary());
        std::vector<std::uint64_t> all;
        for (const auto span : data.spans().all())
            all.push_back(hash.of(data.spans()[span]));
        return all;
    };
    Story story;
    auto& builder = story.builder();
    auto& span = story.service("shop").span({.id = 2,
                                             .parent = 1,
                                             .status = data::StatusCode::Error,
                                             .attributes = {{"otel.span.type", "db.query"}}});
    span.statusMessage = span.traceState = builder.intern("k=v");
    span.scope = builder.intern(
        data::Scope{builder.intern("lib"), builder.intern("1"), {}, builder.intern("url")});
    span.events = {{kEpochNs, builder.intern("retry"), story.attributes({{"n", "2"}}), 1}};
    span.links = {{{1, 2}, SpanId{3}, {}, story.attributes({{"why", "batch"}}), 2, 256}};
    const auto rich = datasetOf({story.batch()});
    EXPECT_EQ(hashesOf(*reread(*rich, "otlp-traces")), hashesOf(*rich));
    EXPECT_EQ(hashesOf(*reread(demoDataset(), "otlp-traces")), hashesOf(demoDataset()));
}

TEST(RoundTrip, ASmallerWorkspaceHoldsEverySignalOfTheSelection) {
    const auto smaller =
        query::overview(*reread(demoDataset(), "workspace", {"--where", "service.name=pricing"}));
    EXPECT_THAT(smaller.services, testing::ElementsAre("pricing"));
    EXPECT_EQ(smaller.spans, 1520);
    EXPECT_EQ(smaller.profiles, 1);
    EXPECT_EQ(smaller.logRecords, 1);
    EXPECT_GT(smaller.metricPoints, 0);
}

TEST(Payload, IsWrittenWhenExactlyOneIsSelected) {
    Story story;
    story.service("a").profile({{"main", 1}}).payload = "first";
    story.service("b").profile({{"main", 1}}).payload = "second";
    const auto data = datasetOf({story.batch()});
    EXPECT_EQ(must(exported(*data, "payload", {"--where", "service.name=b"})).bytes, "second");
    EXPECT_THAT(errorOf(exported(*data, "payload")), HasSubstr("2 original payloads"));
    EXPECT_THAT(errorOf(exported(demoDataset(), "payload")), HasSubstr("No selected profile has"));
}

} // namespace
} // namespace spanfire::test
