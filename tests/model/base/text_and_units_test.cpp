#include "model/base/ids.h"
#include "model/base/json_writer.h"
#include "model/base/text.h"
#include "model/base/time.h"
#include "model/base/units.h"
#include "support/results.h"

#include <gmock/gmock.h>

#include <cmath>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

TEST(Ids, HexAndBytesAgree) {
    const auto id = spanIdFromHex("FFFFFFFFFFFFFF85");
    ASSERT_TRUE(id);
    EXPECT_EQ(static_cast<std::int64_t>(raw(*id)), -123);
    EXPECT_EQ(toHex(*id), "ffffffffffffff85");
    EXPECT_EQ(spanIdFromBytes(toBytes(*id)), id);
    EXPECT_EQ(toHex(toBytes(TraceId{1, 0xab})), "000000000000000100000000000000ab");
    for (const auto* wrong :
         {"", "239", "-00000000000000a", "0x0000000000000a", "00000000000000ag"})
        EXPECT_FALSE(spanIdFromHex(wrong)) << wrong;
}

TEST(Time, EverySpellingOfOneInstant) {
    constexpr std::int64_t kInstantNs = 1'790'000'000'500'000'000;
    for (const auto* text :
         {"2026-09-21T14:13:20.5Z", "2026-09-21T16:13:20.500+02:00", "2026-09-21 14:13:20.5Z",
          "1790000000.5", "1790000000500", "1790000000500000", "1790000000500000000", "-1h30m"})
        EXPECT_EQ(must(parseTime(text, kInstantNs + 5400 * kSecondNs)), kInstantNs) << text;
    EXPECT_EQ(formatTime(kInstantNs), "2026-09-21T14:13:20.5Z");
    EXPECT_THAT(errorOf(parseTime("yesterday", 0)), HasSubstr("'yesterday' is not a time"));
}

TEST(Time, DurationsReadBackExactly) {
    for (const std::int64_t durationNs : {0L, 1L, 1'500L, 123'456'789L, 86'400'000'000'001L})
        EXPECT_EQ(must(parseDuration(formatExactDuration(durationNs))), durationNs);
    EXPECT_EQ(must(parseDuration("2d")), 172'800 * kSecondNs);
    EXPECT_EQ(must(parseDuration("1.5 µs")), 1500);
    EXPECT_FALSE(parseDuration("100"));
    EXPECT_FALSE(parseDuration("-1s"));
}

TEST(Units, ValuesReadAsPeopleSayThem) {
    const struct {
        double value;
        std::string_view unit, text;
    } cases[] = {{0, "nanoseconds", "0"},
                 {999, "ns", "999 ns"},
                 {999'600, "ns", "1.00 ms"},
                 {12'321'833, "nanoseconds", "12.3 ms"},
                 {-8'980'000, "microseconds", "-8.98 s"},
                 {90, "seconds", "90.0 s"},
                 {1536, "bytes", "1.50 KiB"},
                 {1'234'567, "count", "1,234,567"},
                 {-123'456, "", "-123,456"},
                 {0.25, "count", "0.25"},
                 {7, "cycles", "7 cycles"}};
    for (const auto& each : cases)
        EXPECT_EQ(formatValue(each.value, each.unit), each.text);
}

TEST(Units, SizesTakeBothKindsOfPrefix) {
    EXPECT_EQ(must(parseBytes("1000000")), 1'000'000U);
    EXPECT_EQ(must(parseBytes("64MiB")), 64U << 20);
    EXPECT_EQ(must(parseBytes("1.5 gb")), 1'500'000'000U);
    for (const auto* wrong : {"", "MiB", "-1", "3 pages", "99999999TiB"})
        EXPECT_FALSE(parseBytes(wrong)) << wrong;
}

TEST(Text, NothingReachesATerminalAsAControlCode) {
    EXPECT_EQ(printable("größe\x1b[2J\n\xc2\x9b\xff"), "größe\\x1b[2J\\n\\x9b\uFFFD");
    EXPECT_EQ(validUtf8("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");
    EXPECT_EQ(shellWord("service.name=a"), "service.name=a");
    EXPECT_EQ(shellWord("it's $x"), "'it'\\''s $x'");
}

TEST(Json, KeepsIntegersExactAndTextQuoted) {
    JsonWriter json;
    json.beginObject()
        .field("big", std::int64_t{9'007'199'254'740'993})
        .field("a\"b", "\\\n\xff")
        .field("nan", std::nan(""))
        .field("list", std::vector{1, 2})
        .fieldOrNull("none", "")
        .endObject();
    EXPECT_EQ(json.text(), R"({"big":9007199254740993,"a\"b":"\\\u000a)"
                           "\uFFFD"
                           R"(","nan":null,"list":[1,2],"none":null})");
}

} // namespace
} // namespace spanfire::test
