// Folded stacks, perf script, and pprof's legacy formats.
#include "support/loaded.h"

#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const data::Location& leafOf(const Loaded& loaded, std::size_t row = 0) {
    const auto& dictionary = loaded.batch().dictionary;
    return dictionary[dictionary[loaded.profile().samples.stack.at(row)].location];
}

TEST(Folded, OnlyTheLastBlankSeparatesTheCount) {
    EXPECT_EQ(load("[unknown];two words;f(int, int) 3\n# a note\nmain\t4\nmain  -1\n 2\nmain; 1e3")
                  .stacks(),
              (Stacks{{"[unknown];two words;f(int, int)", 3}, {"main", 1003}, {"", 2}}));
}

TEST(Folded, MayBeCopiedFromATerminalOrAWebPage) {
    EXPECT_EQ(load("\x1b[1;32mmain\x1b[0m;two\u00a0words\u00a03\n").stacks(),
              (Stacks{{"main;two words", 3}}));
}

TEST(Folded, MarksAndPlacesAreSplitOff) {
    const auto loaded = load("run_[j];read_[k] 1\nrun;f (a/b.py:12) 2\nrun;f (a/b.py:14) 3\n");
    EXPECT_EQ(loaded.stacks(), (Stacks{{"run;read", 1}, {"run;f (a/b.py)", 5}}));
    EXPECT_EQ(loaded.describe(leafOf(loaded).attributes), "profile.frame.type=kernel");
    EXPECT_EQ(loaded.batch().dictionary[leafOf(loaded, 2).lines][0].line, 14);
}

TEST(Folded, BadLinesAreNamedAndTheOthersLoad) {
    const auto loaded = must(tryLoad("a 1\nmain;work\nb 1,200\nc 9223372036854775808\nd 2\ne 3\n"));
    EXPECT_EQ(loaded.stacks(), (Stacks{{"a", 1}, {"d", 2}, {"e", 3}}));
    EXPECT_THAT(loaded.errors,
                ElementsAre(StartsWith("line 2: no count"), StartsWith("line 3: the count"),
                            HasSubstr("does not fit")));
    EXPECT_THAT(refusalOf("main;work\n"), StartsWith("line 1: no count"));
}

TEST(Folded, WhatMayBeMisreadIsSaid) {
    EXPECT_THAT(must(tryLoad("a 1.5\n")).warnings, ElementsAre(HasSubstr("rounded")));
    EXPECT_THAT(must(tryLoad("a 1 2\nb 3 4\nc 5 6\n")).warnings,
                ElementsAre(HasSubstr("differential")));
}

TEST(Folded, AStackMayBeVeryDeep) {
    std::string stack;
    for (int frame = 0; frame < 20'000; ++frame)
        stack += "recursive;";
    EXPECT_EQ(load(stack + "leaf 7\n").stacks(), (Stacks{{stack + "leaf", 7}}));
}

TEST(PerfScript, HeadersAreSplitFromTheRight) {
    const struct {
        std::string header, attributes, type;
        std::int64_t value;
    } cases[] = {
        {"V8 WorkerThread 12/13 [001] 5.1: 250000 cpu-clock:",
         "cpu.logical_number=1, process.pid=12, thread.id=13, thread.name=V8 WorkerThread",
         "cpu-clock:nanoseconds", 250000},
        {"GC Thread 2 77 5.000001: cycles:ppp: ", "thread.id=77, thread.name=GC Thread 2",
         "cycles:ppp:count", 1},
        {"a 1.5: b 7 5.1: 9 cycles:", "thread.id=7, thread.name=a 1.5: b", "cycles:count", 9},
        {"#1 7 5.1: 9 cycles:\nx 7 5.1: 0 cycles:", "thread.id=7, thread.name=#1", "cycles:count",
         9},
        {"   :-1 -1 [000] 5.1: sched:sched_switch: prev_comm=a ==> 1.0: x",
         "cpu.logical_number=0, thread.id=-1, thread.name=:-1", "sched:sched_switch:count", 1},
        {"ls 7 40 cycles:", "thread.id=7, thread.name=ls", "cycles:count", 40},
        {"ls 7 ", "thread.id=7, thread.name=ls", "samples:count", 1},
    };
    for (const auto& c : cases) {
        SCOPED_TRACE(c.header);
        const auto loaded =
            load(c.header + "\n\t  4a1 work+0x1c (/bin/app)\n\t  10 main (/bin/app)\n\n");
        EXPECT_EQ(loaded.totals()[c.type], c.value);
        EXPECT_EQ(loaded.stacks().count("main;work"), 1U);
        EXPECT_EQ(loaded.describe(loaded.profile().samples.attributes[0]), c.attributes);
    }
}

TEST(PerfScript, FramesKeepOddNamesAndLibraries) {
    const auto loaded = load("app 1 5.1: 2 cycles:\n"
                             "\tffffffff81000010 [unknown] ([kernel.kallsyms])\n"
                             "\t30 f(int, char (*)()) const+0x4 (/tmp/my app (deleted))\n"
                             "  file.cpp:12\n"
                             "\t30 outer (inlined)\n"
                             "        20 LazyCompile:~ a (b) /c.js:1 (/tmp/perf-1.map)\n"
                             "\t10 g(int)\n");
    EXPECT_EQ(
        loaded.stacks("cycles:count"),
        (Stacks{
            {"g(int);LazyCompile:~ a (b) /c.js:1;outer;f(int, char (*)()) const;0xffffffff81000010",
             2}}));
    EXPECT_EQ(loaded.describe(leafOf(loaded).attributes), "profile.frame.type=kernel");
    EXPECT_EQ(loaded.profile().samples.timeNs.at(0), 5'100'000'000);
}

TEST(PerfScript, EventsStayApartAndFlatRecordingsHaveOneFrame) {
    const auto loaded = load("# ========\n"
                             "      ls 7 0.0: PERF_RECORD_COMM: ls:7/7\n"
                             "     add 7 5.1:   10 cycles:  4a1 work+0x1 (/bin/ls)\n"
                             "     add 7 5.2:   30 cycles:  4a2 work+0x2 (/bin/ls)\n"
                             "     add 7 5.3:    2 faults:  10 main (/bin/ls)\n");
    EXPECT_EQ(loaded.totals(), (Stacks{{"cycles:count", 40}, {"faults:count", 2}}));
    EXPECT_EQ(loaded.stacks("cycles:count"), (Stacks{{"work", 40}}));
}

TEST(PerfScript, ACutLastSampleIsLeftOutWithAWarning) {
    const std::string sample = "app 1 5.1: cycles:\n\t20 work (/bin/app)\n\t10 main (/bin/app)";
    const auto loaded = must(tryLoad(sample + "\n\n" + sample.substr(0, sample.size() - 13)));
    EXPECT_EQ(loaded.stacks(), (Stacks{{"main;work", 1}}));
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("line 7 is cut short")));
    EXPECT_EQ(load(sample).stacks(), (Stacks{{"main;work", 1}}));
}

TEST(LegacyPprof, CpuProfilesComeInFourWordFormats) {
    for (const auto& [size, bigEndian] : {std::pair(8, false), {8, true}, {4, false}, {4, true}}) {
        std::string file;
        for (const std::uint64_t word : {0, 3, 0, 10000, 0, 5, 2, 0x1010, 0x2021, 0, 1, 0})
            for (int byte = 0; byte < size; ++byte)
                file += static_cast<char>(word >> 8 * (bigEndian ? size - 1 - byte : byte));
        const auto loaded =
            load(file + "build=/bin/my app\n1000-2000 r-xp 00000040 08:01 7  $build\n"
                        "2000-3000 rw-p 00000000 08:01 7  /data\n");
        EXPECT_EQ(loaded.stacks("cpu:nanoseconds"), (Stacks{{"0x2020;0x1010", 50'000'000}}));
        const auto& mapping = loaded.batch().dictionary[leafOf(loaded).mapping];
        EXPECT_EQ(std::tuple(loaded.text(mapping.file), mapping.fileOffset),
                  std::tuple("/bin/my app", 0x40U));
        EXPECT_EQ(loaded.profile().mappings.size(), 1U);
        EXPECT_THAT(refusalOf(file.substr(0, file.size() - 3)), HasSubstr("cut short"));
    }
}

TEST(LegacyPprof, SampledHeapsAreScaledUp) {
    // An object as large as the rate is sampled with the probability 1 - 1/e.
    const Stacks scaled{{"inuse_objects:count", 15}, {"inuse_space:bytes", 15819}};
    EXPECT_EQ(
        load("heap profile: 10: 10000 [0: 0] @ heap_v2/1000\n10: 10000 [0: 0] @ 0x11\n").totals(),
        scaled);
    EXPECT_EQ(
        load("heap profile: 10: 10000 [0: 0] @ heap/2000\n10: 10000 [0: 0] @ 0x11\n").totals(),
        scaled);
    EXPECT_EQ(load("heap_v2/1000\n t*: 10: 10000 [0: 0]\n@ 0x11\n t*: 10: 10000 [0: 0]\n t0: 10: "
                   "10000 [0: 0]\n"
                   "MAPPED_LIBRARIES:\n")
                  .totals(),
              scaled);
    EXPECT_EQ(load("heap profile: 1: 8 [3: 24] @ heapprofile\n 1: 8 [ 3: 24] @ 0x11\n").totals(),
              (Stacks{{"alloc_objects:count", 3},
                      {"alloc_space:bytes", 24},
                      {"inuse_objects:count", 1},
                      {"inuse_space:bytes", 8}}));
}

TEST(LegacyPprof, ContentionTurnsCyclesIntoTime) {
    const auto loaded =
        load("--- mutex:\ncycles/second=2000000000\nsampling period=5\n400 3 @ 0x11\n"
             "--- Memory map: ---\n 0-100: /bin/app (@20) beef\n");
    EXPECT_EQ(loaded.totals(), (Stacks{{"contentions:count", 15}, {"delay:nanoseconds", 1000}}));
    EXPECT_EQ(loaded.text(loaded.batch().dictionary[leafOf(loaded).mapping].buildId), "beef");
    EXPECT_THAT(refusalOf("--- mutex:\n400 x @ 0x11\n"),
                StartsWith("line 2: expected a whole number"));
}

TEST(LegacyPprof, GoNamesItsFramesInComments) {
    const auto loaded = load("goroutine profile: total 3\n2 @ 0x21 0x11\n# labels: {\"a\":\"b\"}\n"
                             "#\t0x20\tmain.work+0x1c\t\t/src/main.go:12\n"
                             "#\t0x10\truntime.main+0x2\t/go/proc.go:250\n\n1 @ 0x31\n");
    EXPECT_EQ(loaded.stacks("goroutine:count"),
              (Stacks{{"runtime.main;main.work", 2}, {"0x30", 1}}));
}

} // namespace
} // namespace spanfire::test
