// Recordings of real JVMs are in the corpus test. These are made by hand,
// for the vendors' events and for what no JVM would write.
#include "support/loaded.h"

#include "model/base/time.h"
#include "model/formats/pyroscope/upload.h"
#include "support/files.h"
#include "support/form.h"
#include "support/results.h"
#include "support/wire.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::int64_t kChunkStartNs = 1'790'000'000'000'000'000;

std::string jfrNumbers(std::initializer_list<std::uint64_t> numbers) {
    std::string bytes;
    for (auto value : numbers) {
        for (int count = 0; count < 8 && value > 127; ++count, value >>= 7)
            bytes += static_cast<char>(value | 128);
        bytes += static_cast<char>(value);
    }
    return bytes;
}

std::string jfrText(std::string_view text) {
    return jfrNumbers({3, text.size()}) + std::string(text);
}

/// One chunk whose clock ticks in microseconds. Stack 1 is "shop.Cart$$Lambda.add;memcpy".
class JfrChunk {
public:
    enum TypeId : std::uint64_t {
        Long = 2,
        String,
        Class,
        Method,
        Frame,
        Trace,
        Thread,
        Setting,
        Cpu,
        Other
    };
    struct Field {
        std::string name;
        TypeId type = Long;
        bool pooled = false;
        bool array = false;
    };

    explicit JfrChunk(const std::string& eventName, const std::vector<Field>& more = {}) {
        addType(Long, "long", {});
        addType(String, "java.lang.String", {});
        addType(Class, "java.lang.Class", {{"name", String}});
        addType(Method, "Method", {{"type", Class, true}, {"name", String}});
        addType(Frame, "StackFrame", {{"method", Method, true}, {"lineNumber"}});
        addType(Trace, "StackTrace", {{"frames", Frame, false, true}});
        addType(Thread, "java.lang.Thread", {{"javaName", String}, {"javaThreadId"}});
        addType(Setting, "jdk.ActiveSetting", {{"id"}, {"name", String}, {"value", String}});
        std::vector<Field> fields{
            {"startTime"}, {"eventThread", Thread, true}, {"stackTrace", Trace, true}};
        fields.insert(fields.end(), more.begin(), more.end());
        addType(Cpu, eventName, fields);
        addRecord(jfrNumbers({1, 0, 0, 0, 0, 5, Class, 2, 1}) +
                  jfrText("shop/Cart$$Lambda$7/0x08") + jfrNumbers({2}) +
                  jfrText("[[Ljava/lang/String;") + jfrNumbers({Method, 2, 1, 1}) + jfrText("add") +
                  jfrNumbers({2, 0}) + jfrText("memcpy") +
                  jfrNumbers({Trace, 1, 1, 2, 2, 0, 1, 12}) +
                  // The thread's name is in the pool of strings, as UTF-16.
                  jfrNumbers({Thread, 1, 1, 2, 7, 33, String, 1, 7, 4, 3, u'ü', 0xD83D, 0xDD25}));
    }

    void addType(TypeId id, const std::string& name, const std::vector<Field>& fields) {
        ++typeCount_;
        types_ += jfrNumbers({index("class"), 2, index("id"), index(std::to_string(id)),
                              index("name"), index(name), fields.size()});
        for (const auto& field : fields)
            types_ += jfrNumbers({index("field"), 4, index("name"), index(field.name),
                                  index("class"), index(std::to_string(field.type)),
                                  index("constantPool"), index(field.pooled ? "true" : "false"),
                                  index("dimension"), index(field.array ? "1" : "0"), 0});
    }

    JfrChunk& setting(std::string_view name, std::string_view value) {
        return addRecord(jfrNumbers({Setting, Cpu}) + jfrText(name) + jfrText(value));
    }

    JfrChunk& event(const std::string& moreFields = {}, std::uint64_t ticks = 105) {
        return addRecord(jfrNumbers({Cpu, ticks, 1, 1}) + moreFields);
    }

    JfrChunk& addRecord(const std::string& body) {
        // Writers pad the size, to fill it in afterwards.
        const auto size = body.size() + 2;
        records_ += std::string{static_cast<char>(size | 128), static_cast<char>(size >> 7)} + body;
        return *this;
    }

    std::string bytes() const {
        constexpr std::uint64_t kHeaderBytes = 68;
        auto whole = *this;
        auto metadata = jfrNumbers({0, 0, 0, 0, strings_.size()});
        for (const auto& text : strings_)
            metadata += jfrText(text);
        whole.addRecord(metadata + jfrNumbers({0, 0, typeCount_}) + types_);
        std::string header("FLR\0\0\2\0\0", 8);
        for (const std::uint64_t word : std::initializer_list<std::uint64_t>{
                 kHeaderBytes + whole.records_.size(), kHeaderBytes, kHeaderBytes + records_.size(),
                 kChunkStartNs, 1'000'000, 100, 1'000'000})
            for (int shift = 56; shift >= 0; shift -= 8)
                header += static_cast<char>(word >> shift);
        return header + std::string("\0\0\0\1", 4) + whole.records_;
    }

private:
    std::uint64_t index(const std::string& text) {
        const auto at = std::ranges::find(strings_, text) - strings_.begin();
        if (at == std::ssize(strings_))
            strings_.push_back(text);
        return static_cast<std::uint64_t>(at);
    }

    std::vector<std::string> strings_{"root"};
    std::string types_;
    std::uint64_t typeCount_ = 0;
    std::string records_;
};

TEST(Jfr, SamplesHaveTheirStackThreadTimeAndPeriod) {
    const auto loaded =
        load(JfrChunk("jdk.ExecutionSample").event().setting("period", "20 ms").bytes());
    EXPECT_EQ(loaded.stacks("cpu:nanoseconds"),
              (Stacks{{"shop.Cart$$Lambda.add;memcpy", 20'000'000}}));
    EXPECT_EQ(loaded.describe(loaded.profile().samples.attributes[0]),
              "thread.id=33, thread.name=ü🔥");
    EXPECT_THAT(loaded.profile().samples.timeNs, ElementsAre(kChunkStartNs + 5000));
}

TEST(Jfr, SpanIdsOfPyroscopeAndDatadogLink) {
    constexpr std::uint64_t kSpan = 0xffffffffffffff85;
    const auto pyroscope = load(JfrChunk("jdk.ExecutionSample", {{"spanId"}})
                                    .event(jfrNumbers({kSpan}))
                                    .event(jfrNumbers({0}))
                                    .bytes());
    EXPECT_EQ(pyroscope.bySpan(), (Stacks{{"ffffffffffffff85", 1}, {"", 1}}));
    for (const auto* name : {"datadog.ExecutionSample", "datadog.MethodSample"}) {
        const auto datadog = load(JfrChunk(name, {{"weight"}, {"spanId"}, {"localRootSpanId"}})
                                      .event(jfrNumbers({3, kSpan, 0xa1}))
                                      .bytes());
        EXPECT_EQ(datadog.bySpan(), (Stacks{{"ffffffffffffff85", 3}}));
        EXPECT_EQ(datadog.profile().links.back().localRoot, SpanId{0xa1});
    }
}

TEST(Jfr, AnUploadsChunksShareABatchAndItsLabelsAreLookedUp) {
    const auto chunk = [](std::uint64_t span, std::uint64_t context) {
        return JfrChunk("jdk.ExecutionSample", {{"spanId"}, {"contextId"}})
            .event(jfrNumbers({span, context}))
            .bytes();
    };
    const auto upload = [](const std::string& recording, const Wire& labels) {
        return formats::pyroscope::decodeUpload(
            {"name=shop&format=jfr&from=5&until=9", std::string(kFormType)},
            formOf({{"jfr", recording}, {"labels", labels.binary()}}), 1 << 20);
    };
    const auto context = Wire().message(
        1, Wire().varint(1, 7).message(2, Wire().message(1, Wire().varint(1, 1).varint(2, 2))));
    const auto labels = Wire(context).messages(
        2, {Wire().varint(1, 1).text(2, "tenant"), Wire().varint(1, 2).text(2, "acme")});
    const auto recording = chunk(0xa1, 7) + chunk(0xa2, 0);

    const Loaded loaded{{must(upload(recording, labels))}};
    EXPECT_EQ(loaded.bySpan(), (Stacks{{"00000000000000a1", 1}, {"00000000000000a2", 1}}));
    EXPECT_EQ(loaded.byAttribute("tenant"), (Stacks{{"acme", 1}, {"", 1}}));
    EXPECT_EQ(loaded.stacks(), (Stacks{{"shop.Cart$$Lambda.add;memcpy", 2}}));
    EXPECT_EQ(loaded.batch().profiles.at(1).timeNs, kChunkStartNs);
    EXPECT_EQ(errorOf(upload(recording, context)), "labels: string 1 is used but never defined");
    EXPECT_THAT(errorOf(upload(recording.substr(0, recording.size() - 1), labels)),
                HasSubstr("chunk 2"));
}

TEST(Jfr, EachKindOfEventHasItsOwnTypes) {
    const auto totals = [](JfrChunk& chunk) { return load(chunk.bytes()).totals(); };
    EXPECT_EQ(totals(JfrChunk("jdk.JavaMonitorEnter", {{"duration"}}).event(jfrNumbers({7}))),
              (Stacks{{"contentions:count", 1}, {"delay:nanoseconds", 7000}}));
    EXPECT_EQ(totals(JfrChunk("jdk.ExecutionSample")
                         .setting("event", "wall")
                         .setting("interval", "500")
                         .event()),
              (Stacks{{"wall_samples:count", 1}, {"wall:nanoseconds", 500}}));
    EXPECT_EQ(totals(JfrChunk("jdk.ExecutionSample").setting("event", "cache-misses").event()),
              (Stacks{{"event_samples:count", 1}}));
    const auto loaded =
        load(JfrChunk("jdk.ObjectAllocationInNewTLAB",
                      {{"objectClass", JfrChunk::Class, true}, {"allocationSize"}, {"tlabSize"}})
                 .event(jfrNumbers({2, 16, 4096}))
                 .bytes());
    EXPECT_EQ(loaded.totals()["alloc_space:bytes"], 4096);
    EXPECT_EQ(loaded.byAttribute("class"), (Stacks{{"java.lang.String[][]", 1}}));
    EXPECT_EQ(loaded.profile().types[1].temporality, data::Temporality::Delta);
}

TEST(Jfr, LaterChunksKeepTheSettingsAndACutOneIsAWarning) {
    const auto first = JfrChunk("jdk.ExecutionSample").setting("interval", "1000").event().bytes();
    const auto second = JfrChunk("jdk.ExecutionSample").event().bytes();
    EXPECT_EQ(load(first + second).totals()["cpu:nanoseconds"], 2000);
    const auto cut = must(tryLoad(first + second.substr(0, 100)));
    EXPECT_EQ(cut.totals()["samples:count"], 1);
    EXPECT_THAT(cut.warnings, ElementsAre(HasSubstr("chunk 2: cut short")));
    EXPECT_THAT(refusalOf(first.substr(0, 100)), HasSubstr("chunk 1: cut short"));
}

TEST(Jfr, TheTwoSamplersOfJdk25AreNotAddedUp) {
    auto totals = load(readAll(sourceDir() / "tests/data/jfr/jdk25-both-samplers.jfr.gz")).totals();
    EXPECT_EQ(totals["samples:count"], 103);
    EXPECT_EQ(totals["cpu:nanoseconds"], 2'060'000'000);
    EXPECT_EQ(totals["execution_samples:count"], 217);
}

TEST(Jfr, WhatTheJdkAndDatadogBothRecordedCountsOnce) {
    // The chunks last 1000 ticks from tick 100, so the JDK's second sample is its alone.
    const auto jdk =
        JfrChunk("jdk.ExecutionSample").setting("period", "20 ms").event().event({}, 5000).bytes();
    const auto datadog =
        JfrChunk("datadog.ExecutionSample").setting("interval", "10000000").event().bytes();
    for (const auto& file : {jdk + datadog, datadog + jdk}) {
        const auto loaded = must(tryLoad(file));
        EXPECT_EQ(loaded.totals(), (Stacks{{"samples:count", 2},
                                           {"cpu:nanoseconds", 30'000'000},
                                           {"jdk_samples:count", 1},
                                           {"jdk_cpu:nanoseconds", 20'000'000}}));
        EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("jdk_cpu")));
    }
    const auto buffers =
        JfrChunk("jdk.ObjectAllocationInNewTLAB", {{"tlabSize"}}).event(jfrNumbers({4096})).bytes();
    const auto objects = JfrChunk("datadog.ObjectSample", {{"size"}, {"weight"}})
                             .event(jfrNumbers({40, 100}))
                             .bytes();
    auto totals = must(tryLoad(buffers + objects)).totals();
    EXPECT_EQ(totals["alloc_space:bytes"], 4000);
    EXPECT_EQ(totals["jdk_alloc_space:bytes"], 4096);
    EXPECT_EQ(load(buffers + datadog).totals()["alloc_space:bytes"], 4096);
}

TEST(Jfr, BatchedWallSamplesAreSpreadOverTheirTime) {
    const auto batch = [](std::vector<JfrChunk::Field> fields, const std::string& values) {
        fields.insert(fields.begin(), {"samples"});
        return load(JfrChunk("profiler.WallClockSample", fields)
                        .setting("interval", "1000")
                        .event(values, 100)
                        .bytes());
    };
    EXPECT_THAT(batch({}, jfrNumbers({3})).profile().samples.timeNs,
                ElementsAre(kChunkStartNs, kChunkStartNs + 1000, kChunkStartNs + 2000));
    EXPECT_THAT(batch({{"timeSpan"}}, jfrNumbers({3, 8})).profile().samples.timeNs,
                ElementsAre(kChunkStartNs, kChunkStartNs + 4000, kChunkStartNs + 8000));
    const auto huge = batch({}, jfrNumbers({1'000'000'000}));
    EXPECT_EQ(huge.totals()["wall_samples:count"], 1'000'000'000);
    EXPECT_LT(huge.profile().samples.size(), 20'000U);
}

TEST(Jfr, AnyTwoSecondsOfARecordedSleepHoldTwoSeconds) {
    const auto loaded = load(readAll(sourceDir() / "tests/data/jfr/batched-wall-samples.jfr.gz"));
    const auto& profile = loaded.profile();
    const TimeRange window{profile.timeNs + 3 * kSecondNs, profile.timeNs + 5 * kSecondNs};
    std::int64_t sleptNs = 0;
    for (std::size_t row = 0; row < profile.samples.size(); ++row)
        if (window.contains(profile.samples.timeNs[row]) &&
            stackText(loaded.batch().dictionary, profile.samples.stack[row]).find("Nap.nap") !=
                std::string::npos)
            sleptNs += profile.samples.values[1][row];
    EXPECT_EQ(sleptNs, 2 * kSecondNs);
}

TEST(Jfr, LostCpuTimeSamplesAreSaid) {
    JfrChunk chunk("jdk.CPUTimeSample");
    chunk.addType(JfrChunk::Other, "jdk.CPUTimeSamplesLost", {{"lostSamples"}});
    EXPECT_THAT(
        must(tryLoad(chunk.event().addRecord(jfrNumbers({JfrChunk::Other, 12})).bytes())).warnings,
        ElementsAre(HasSubstr("lost 12")));
}

TEST(Jfr, TypesThatNeverEndAreRefused) {
    JfrChunk circular("jdk.ExecutionSample", {{"self", JfrChunk::Cpu}});
    EXPECT_THAT(refusalOf(circular.event().bytes()), HasSubstr("nest deeper than the limit"));
    JfrChunk undefined("jdk.ExecutionSample", {{"what", JfrChunk::Other}});
    EXPECT_THAT(refusalOf(undefined.event().bytes()),
                HasSubstr("type 11 is used but never defined"));
}

} // namespace
} // namespace spanfire::test
