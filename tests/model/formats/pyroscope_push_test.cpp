#include "model/formats/pyroscope/push.h"

#include "model/formats/compression.h"
#include "support/loaded.h"
#include "support/results.h"
#include "support/wire.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using formats::otlp::Encoding;
using PushLabels = std::vector<std::pair<std::string, std::string>>;

Wire pushedSeries(const PushLabels& labels, const std::vector<std::string>& profiles) {
    Wire series;
    for (const auto& [name, value] : labels)
        series.message({1, "labels[]"}, Wire().text({1, "name"}, name).text({2, "value"}, value));
    for (const auto& profile : profiles)
        series.message({2, "samples[]"}, Wire().text({1, "rawProfile"}, profile));
    return series;
}

Result<data::Batch> tryPush(const std::vector<Wire>& series, std::size_t limitBytes = 4096) {
    return formats::pyroscope::decodePush(
        Encoding::Protobuf, Wire().messages({1, "series[]"}, series).binary(), limitBytes);
}

/// One sample of 7, in a type that is counted in nanoseconds.
std::string pprofOfType(const std::string& type, std::int64_t durationNs = 0) {
    return Wire()
        .message(1, Wire().varint(1, 1).varint(2, 2))
        .message(2, Wire().packed(2, {7}))
        .texts(6, {"", type, "nanoseconds"})
        .varint(10, durationNs)
        .binary();
}

TEST(PyroscopePush, LabelsBecomeTheResourceAndSpanLabelsLink) {
    const auto label = Wire().message(3, Wire().varint(1, 5).varint(2, 6));
    const auto profile = smallPprof(label, {"span_id", "00000000000000a1"}).binary();
    const Loaded loaded{{must(tryPush({pushedSeries(
        {{"__name__", "process_cpu"}, {"service_name", "shop"}, {"otel.scope.name", "sdk"}},
        {compress(formats::Compression::Gzip, profile)})}))}};
    const auto& dictionary = loaded.batch().dictionary;
    EXPECT_EQ(loaded.stacks(), (Stacks{{"main;work", 3}, {"main", 5}}));
    EXPECT_EQ(loaded.bySpan().at("00000000000000a1"), 3);
    EXPECT_EQ(loaded.describe(dictionary[loaded.profile().resource].attributes),
              "service.name=shop");
    EXPECT_EQ(loaded.text(dictionary[loaded.profile().scope].name), "sdk");
}

TEST(PyroscopePush, JsonHasTheProfileInBase64) {
    const auto decode = [](std::string_view text) {
        return formats::pyroscope::decodePush(Encoding::Json, text, 4096);
    };
    // The type a:b, and a sample of 7.
    const Loaded loaded{{must(decode(R"({"series":[{"labels":[{"name":"service_name","value":"s"}],
        "samples":[{"ID":"1","rawProfile":"CgQIARACEgIQBzIAMgFhMgFi"}]}]})"))}};
    EXPECT_EQ(loaded.totals(), (Stacks{{"a:b", 7}}));
    EXPECT_TRUE(must(decode("{}")).profiles.empty());
    EXPECT_THAT(errorOf(decode(R"({"resourceSpans":[]})")), testing::HasSubstr("the key series"));
}

TEST(PyroscopePush, TheSeriesSaysWhatGosCountersMean) {
    using enum data::Temporality;
    const struct {
        PushLabels labels;
        std::string profile, type;
        data::Temporality temporality;
    } cases[] = {
        {{{"__name__", "mutex"}}, pprofOfType("delay"), "mutex_duration", Cumulative},
        {{{"__name__", "block"}, {"__delta__", "false"}},
         pprofOfType("contentions"),
         "block_count",
         Delta},
        {{{"__name__", "memory"}}, pprofOfType("alloc_space", 10), "alloc_space", Delta},
        {{{"__delta__", "false"}}, pprofOfType("inuse_space"), "inuse_space", Unspecified},
    };
    for (const auto& each : cases) {
        const Loaded loaded{{must(tryPush({pushedSeries(each.labels, {each.profile})}))}};
        EXPECT_EQ(loaded.text(loaded.profile().types[0].type), each.type);
        EXPECT_EQ(loaded.profile().types[0].temporality, each.temporality) << each.type;
    }
}

TEST(PyroscopePush, CpuTimeInWholePeriodsGetsItsCountOfSamples) {
    const auto totalsWithPeriod = [](int period) {
        const auto stated = Wire().message(11, Wire().varint(1, 1).varint(2, 2)).varint(12, period);
        const auto profile = pprofOfType("cpu") + stated.binary();
        return Loaded{{must(tryPush({pushedSeries({}, {profile})}))}}.totals();
    };
    EXPECT_EQ(totalsWithPeriod(7), (Stacks{{"samples:count", 1}, {"cpu:nanoseconds", 7}}));
    EXPECT_EQ(totalsWithPeriod(2), (Stacks{{"cpu:nanoseconds", 7}}));
    EXPECT_EQ(totalsWithPeriod(0), (Stacks{{"cpu:nanoseconds", 7}}));
}

TEST(PyroscopePush, ABadProfileIsRejectedAloneUnlessNoneIsGood) {
    const auto good = smallPprof().binary();
    const auto batch = must(tryPush({pushedSeries({}, {good.substr(0, 9), good})}));
    EXPECT_EQ(batch.profiles.size(), 1U);
    EXPECT_EQ(batch.rejected, 1);
    EXPECT_THAT(batch.warnings, testing::ElementsAre(testing::StartsWith("profile 1: ")));
    EXPECT_THAT(errorOf(tryPush({pushedSeries({}, {""})})), testing::HasSubstr("no bytes"));
}

TEST(PyroscopePush, TheLimitHoldsForAllProfilesTogether) {
    const auto good = smallPprof().binary();
    EXPECT_TRUE(tryPush({pushedSeries({}, {good, good})}, 2 * good.size()));
    EXPECT_EQ(tryPush({pushedSeries({}, {good, good})}, 2 * good.size() - 1).error().code,
              Errc::TooLarge);
}

} // namespace
} // namespace spanfire::test
