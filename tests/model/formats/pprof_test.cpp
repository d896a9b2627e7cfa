#include "support/loaded.h"
#include "support/wire.h"

#include "model/formats/compression.h"

#include <gmock/gmock.h>
#include <pprof.pb.h>

namespace spanfire::test {
namespace {

using formats::Compression;
using testing::HasSubstr;

const Stacks kSmallStacks{{"main;work", 3}, {"main", 5}};

TEST(Pprof, ReadsPlainAndCompressed) {
    for (const auto compression : {Compression::None, Compression::Gzip, Compression::Zlib,
                                   Compression::Zstd, Compression::SnappyFramed}) {
        const auto loaded = load(compress(compression, smallPprof().binary()));
        EXPECT_EQ(loaded.stacks("cpu:nanoseconds"), kSmallStacks);
        EXPECT_EQ(loaded.batch().source, (data::Source{"input", "pprof", ""}));
    }
}

TEST(Pprof, KeepsAllThatAnExportNeeds) {
    wire::pprof::Profile in;
    const auto string = [&](const char* text) {
        in.add_string_table(text);
        return in.string_table_size() - 1;
    };
    string("");
    for (const auto* name : {"samples", "space"}) {
        auto* type = in.add_sample_type();
        type->set_type(string(name));
        type->set_unit(string("count"));
    }
    for (const auto* file : {"/bin/shop", "/lib/unused.so"}) {
        auto* mapping = in.add_mapping();
        mapping->set_id(900 - in.mapping_size());
        mapping->set_memory_start(0x1000);
        mapping->set_memory_limit(0x9000);
        mapping->set_file_offset(0x40);
        mapping->set_filename(string(file));
        mapping->set_build_id(string("beef"));
        mapping->set_has_inline_frames(true);
    }
    auto* location = in.add_location();
    location->set_id(1ULL << 40);
    location->set_mapping_id(899);
    location->set_address(0x1234);
    location->set_is_folded(true);
    for (const auto* name : {"inner", "mid", "outer"}) {
        auto* function = in.add_function();
        function->set_id(100 - in.function_size());
        function->set_name(string(name));
        function->set_system_name(string("_Z5inner"));
        function->set_filename(string("a.cpp"));
        function->set_start_line(10);
        auto* line = location->add_line();
        line->set_function_id(function->id());
        line->set_line(12);
        line->set_column(4);
    }
    auto* sample = in.add_sample();
    sample->add_location_id(location->id());
    sample->add_value(7);
    sample->add_value(-9);
    in.set_drop_frames(string("mid"));
    in.set_keep_frames(string("keep"));
    in.set_doc_url(string("https://example.org"));
    in.add_comment(string("second"));
    in.add_comment(string("first"));
    in.set_default_sample_type(string("samples"));
    in.set_time_nanos(kTodayNs);
    in.set_duration_nanos(5);
    in.mutable_period_type()->set_type(string("cpu"));
    in.set_period(11);

    const auto loaded = load(in.SerializeAsString());
    const auto& profile = loaded.profile();
    const auto& dictionary = loaded.batch().dictionary;
    EXPECT_EQ(loaded.stacks("samples:count"), (Stacks{{"outer+mid+inner", 7}}));
    EXPECT_EQ(loaded.stacks("space:count"), (Stacks{{"outer+mid+inner", -9}}));
    EXPECT_EQ(loaded.text(profile.dropFrames), "mid");
    EXPECT_EQ(loaded.text(profile.keepFrames), "keep");
    EXPECT_EQ(loaded.text(profile.docUrl), "https://example.org");
    EXPECT_EQ(loaded.text(profile.defaultType), "samples");
    EXPECT_EQ(loaded.text(profile.comments.at(1)), "first");
    EXPECT_EQ(loaded.text(profile.periodType.type), "cpu");
    EXPECT_EQ(std::tuple(profile.timeNs, profile.durationNs, profile.period),
              std::tuple(kTodayNs, 5, 11));
    ASSERT_EQ(profile.mappings.size(), 2U);
    EXPECT_EQ(loaded.text(dictionary[profile.mappings[1]].file), "/lib/unused.so");
    const auto& leaf = dictionary[dictionary[profile.samples.stack[0]].location];
    EXPECT_EQ(std::tuple(leaf.mapping, leaf.address, leaf.isFolded),
              std::tuple(profile.mappings[0], 0x1234U, true));
    const auto& binary = dictionary[leaf.mapping];
    EXPECT_EQ(std::tuple(binary.memoryStart, binary.memoryLimit, binary.fileOffset,
                         loaded.text(binary.buildId), binary.hasInlineFrames, binary.hasFunctions),
              std::tuple(0x1000U, 0x9000U, 0x40U, "beef", true, false));
    const auto& line = dictionary[leaf.lines][0];
    const auto& function = dictionary[line.function];
    EXPECT_EQ(std::tuple(line.line, line.column, function.startLine,
                         loaded.text(function.systemName), loaded.text(function.file)),
              std::tuple(12, 4, 10, "_Z5inner", "a.cpp"));
}

TEST(Pprof, TakesFieldsInAnyOrderAndNumbersUnpacked) {
    const auto file = Wire()
                          .message(2, Wire().varint(2, 4).varint(1, 1).varint(1, 1))
                          .message(2, Wire().varint(2, 3))
                          .texts(6, {"", "cpu", "ns", "fib"})
                          .message(5, Wire().varint(2, 3).varint(1, 1))
                          .message(4, Wire().message(4, Wire().varint(1, 1)).varint(1, 1))
                          .message(1, Wire().varint(1, 1).varint(2, 2))
                          .text(99, "a field of the future");
    EXPECT_EQ(load(file.binary()).stacks(), (Stacks{{"fib;fib", 4}, {"", 3}}));
}

TEST(Pprof, LabelsKeepTheirTypesUnitsAndRepeats) {
    const auto labels = Wire().messages(
        3, {Wire().varint(1, 6).varint(2, 3), Wire().varint(1, 5).varint(3, -7).varint(4, 7),
            Wire().varint(1, 6).varint(2, 4).varint(3, 9), Wire().varint(1, 7)});
    const auto loaded = load(smallPprof(labels, {"size", "tag", "bytes"}).binary());
    EXPECT_EQ(loaded.describe(loaded.profile().samples.attributes[0]),
              "size=-7 bytes, tag=main, tag=work");
}

TEST(Pprof, EverySpellingOfASpanIdLinks) {
    const struct {
        std::string key, text;
        std::int64_t number;
        std::string span;
    } cases[] = {
        {"span_id", "ffffffffffffff85", 0, "ffffffffffffff85"},
        {"span_id", "FFFFFFFFFFFFFF85", 0, "ffffffffffffff85"},
        {"profile_id", "1234567890123456", 0, "1234567890123456"},
        {"span id", "1234567890123456", 0, "000462d53c8abac0"},
        {"span id", "18446744073709551493", 0, "ffffffffffffff85"},
        {"span id", "", -123, "ffffffffffffff85"},
        {"process.context.label.span_id", "00000000000000a1", 0, "00000000000000a1"},
        {"span_id", "0000000000000000", 0, ""},
        {"span_id", "239", 0, ""},
        {"spanid", "00000000000000a1", 0, ""},
    };
    for (const auto& c : cases) {
        SCOPED_TRACE(c.key + "=" + c.text);
        const auto label =
            Wire().varint(1, 5).varint(2, c.text.empty() ? 0 : 6).varint(3, c.number);
        const auto loaded = load(smallPprof(Wire().message(3, label), {c.key, c.text}).binary());
        EXPECT_EQ(loaded.bySpan()[c.span], c.span.empty() ? 8 : 3);
        EXPECT_THAT(loaded.describe(loaded.profile().samples.attributes[0]), HasSubstr(c.key));
    }
}

TEST(Pprof, LabelsGiveTheTraceTheLocalRootAndTheTime) {
    const auto labels = Wire().messages(
        3, {Wire().varint(1, 5).varint(3, 2), Wire().varint(1, 6).varint(3, 1),
            Wire().varint(1, 7).varint(2, 8), Wire().varint(1, 9).varint(3, kTodayNs)});
    const auto loaded = load(smallPprof(labels, {"span id", "local root span id", "trace_id",
                                                 std::string(kTraceHex), "end_timestamp_ns"})
                                 .binary());
    const auto& profile = loaded.profile();
    EXPECT_EQ(profile.links[profile.samples.link[0]],
              (data::Link{SpanId{2}, traceIdFromHex(kTraceHex).value(), SpanId{1}}));
    EXPECT_THAT(profile.samples.timeNs, testing::ElementsAre(kTodayNs, 0));
}

TEST(Pprof, RefusalsSayWhy) {
    const std::pair<Wire, std::string> cases[] = {
        {smallPprof().message(2, Wire().packed(2, {1, 2})), "a sample has 2 values"},
        {smallPprof().message(1, Wire().varint(1, 1)), "1 values for 2 sample types"},
        {smallPprof().message(2, Wire().varint(1, 9).varint(2, 1)), "location 9 is used"},
        {smallPprof().message(4, Wire().varint(1, 2)), "a location has the id 2, which is taken"},
        {smallPprof().message(5, Wire().varint(2, 1)), "a function has the id 0"},
        {smallPprof().message(4, Wire().varint(1, 3).message(4, Wire().varint(1, 8))),
         "function 8 is used"},
        {smallPprof().varint(7, 99), "string 99 is used, but the table has 5"},
        {smallPprof().varint(7, -1), "but the table has 5"},
    };
    for (const auto& [file, message] : cases)
        EXPECT_THAT(refusalOf(file.binary()), HasSubstr(message));
}

TEST(Pprof, ACutFileGivesNothingWhereverItIsCut) {
    for (const auto compression : {Compression::None, Compression::Gzip, Compression::Zstd}) {
        const auto whole = compress(compression, smallPprof().binary());
        for (std::size_t size = 0; size < whole.size(); ++size)
            EXPECT_FALSE(tryLoad(whole.substr(0, size))) << size;
        EXPECT_THAT(refusalOf(whole.substr(0, whole.size() - 2)), HasSubstr("cut short at byte"));
    }
}

TEST(Pprof, ALargeFileReadsTheSameThroughTheSecondThread) {
    // Random values keep the compressed file above the size at which the thread starts.
    auto file = smallPprof().binary();
    auto expected = kSmallStacks;
    std::uint64_t random = 1;
    while (file.size() < 3'000'000) {
        Wire sample;
        std::string noise;
        while (noise.size() < 1000)
            noise += static_cast<char>((random = random * 6364136223846793005 + 1) >> 56);
        file += sample.text(6, noise).message(2, Wire().varint(1, 1).varint(2, 2)).binary();
        expected["main"] += 2;
    }
    const auto packed = compress(Compression::Gzip, file);
    ASSERT_GT(packed.size(), 2'000'000U);
    EXPECT_EQ(load(packed).stacks(), expected);
    EXPECT_THAT(refusalOf(packed.substr(0, 1'500'000)), HasSubstr("the gzip data does not end"));
}

} // namespace
} // namespace spanfire::test
