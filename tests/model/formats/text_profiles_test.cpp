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

TEST(Folded, FractionsAreAddedUpBeforeTheyAreRounded) {
    std::string text;
    for (int count = 0; count < 50; ++count)
        text += "main;parse 0.4\nmain;emit 0.12\n";
    const auto loaded = must(tryLoad(text));
    EXPECT_EQ(loaded.stacks("samples:count"), (Stacks{{"main;parse", 20}, {"main;emit", 6}}));
    EXPECT_EQ(loaded.text(loaded.profile().defaultType), "samples");
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("rounded")));
}

TEST(Folded, SmallFractionsAreShownInMillionths) {
    const auto loaded = must(tryLoad("a 0.4\nb 0.3\nc 0.3\nd 1\n"));
    EXPECT_EQ(loaded.totals()["samples:count"], 2);
    EXPECT_EQ(loaded.stacks("weight:millionths"),
              (Stacks{{"a", 400'000}, {"b", 300'000}, {"c", 300'000}, {"d", 1'000'000}}));
    EXPECT_EQ(loaded.profile().defaultType, data::StringId{}); // So the last type is shown.
    EXPECT_EQ(must(tryLoad("a 0.5\nb 9000000000000000000\n")).profile().types.size(), 1U);
}

TEST(Folded, ADifferentialFileHasTwoTypes) {
    const auto loaded = must(tryLoad("main;hot 10 25\nmain;gone 4 0\nmain;GC Thread 2 1 2\n"));
    EXPECT_EQ(loaded.stacks("base_samples:count"),
              (Stacks{{"main;hot", 10}, {"main;gone", 4}, {"main;GC Thread 2", 1}}));
    EXPECT_EQ(loaded.totals()["samples:count"], 27);
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("differential")));
    EXPECT_EQ(must(tryLoad("a 1 2\nb 3 4\n")).stacks("samples:count"),
              (Stacks{{"a", 2}, {"b", 4}}));
}

TEST(Folded, NamesMayEndInNumbers) {
    for (const auto* text :
         {"main;worker 1 5\nmain;worker 2 7\n", "main;worker 1 5\nmain;idle 7\n",
          "run line 3;a line 9 5\nrun line 4;b line 2 7\n", "main;worker 1 12\n"})
        EXPECT_EQ(load(text).totals(), (Stacks{{"samples:count", 12}})) << text;
}

TEST(Folded, StrayBytesCostNothing) {
    const auto loaded = must(
        tryLoad("main;hot 6\nmain;\x01\x08 (\x02:0) 1\n" + std::string(99, '\0') + "main;hot 3\n"));
    EXPECT_EQ(loaded.stacks()["main;hot"], 9);
    EXPECT_EQ(loaded.totals()["samples:count"], 10);
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("line 2 has bytes that are not text")));
}

TEST(Folded, SingleFramesAreEnough) {
    for (const std::string name :
         {"main", "two words", "0x7f3a", "[unknown]", "(garbage collector)", "f (a b/c.py:3)",
          "-[Cart add:to:]", "unsigned int f<a, 2>(char, int) const", "operator==", "größe",
          "non-virtual thunk to A::f()", "block in run - app.rb:12", "java/util/Map.get_[j]"})
        EXPECT_EQ(load(name + " 3\n").totals(), (Stacks{{"samples:count", 3}})) << name;
}

TEST(Folded, OtherTextWhoseLinesEndInNumbersIsRefused) {
    for (const auto* text : {
             "2026-01-02 10:00:01 request took 12\n2026-01-02 10:00:02 request took 15\n",
             "2026-01-02T10:00:01Z;api;status 200\n2026-01-02T10:00:02Z;api;status 500\n",
             "[INFO] started 4\n[WARN] retries 2\n",
             "::1 - - [10/Oct/2026:13:55:36 +0000] \"GET / HTTP/1.1\" 200 2326\n",
             "connected to the database on port 5432\nthe queue has a length of 7\n",
             "name, age\nAda, 36\nAlan, 41\n",
             "Ada, London, 36\nAlan, Wilmslow, 41\n",
             "fruit count\napple 3\npear 4\nplum 5\n",
             "apple   3   4\npear   12   5\n",
             "apple\t3\t4\t5\npear\t1\t2\t3\n",
             "1 2\n3 4\n5 6\n",
             "| apple | 3\n| pear | 4\n",
             "width = 80\nheight = 24\n",
             "port: 8080\nworkers: 4\n",
             "a = 1; b = 2\nc = 3; d = 4\n",
             "def f():\n    return 1\ndef g():\n    return 2\n",
             "main:\n\tadd r1, 2\n\tdec 3\n",
             "# HELP up Whether it is up.\n# TYPE up gauge\nup 1\n",
             "requests_total{code=\"200\"} 1027\nrequests_total{code=\"500\"} 3\n",
             "MemTotal:       24681188 kB\nMemFree:        19001234 kB\n",
             "     1: 00000000000011af    37 FUNC\n     2: 00000000000011d0    12 FUNC\n",
             "alpha            12345\ngamma            67890\n",
         })
        EXPECT_THAT(refusalOf(text), StartsWith("not a profile")) << text;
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
        load("--- contentionz 1 ---\ncycles/second=2000000000\nsampling period=5\n400 5 @ 0x11\n"
             "--- Memory map: ---\n 0-100: /bin/app (@20) beef\n");
    EXPECT_EQ(loaded.totals(), (Stacks{{"contentions:count", 25}, {"delay:nanoseconds", 1000}}));
    EXPECT_EQ(loaded.text(loaded.batch().dictionary[leafOf(loaded).mapping].buildId), "beef");
    EXPECT_THAT(refusalOf("--- mutex:\n400 x @ 0x11\n"),
                StartsWith("line 2: expected a whole number"));
}

TEST(LegacyPprof, GosMutexTextIsScaledOnce) {
    const std::string header = "--- mutex:\ncycles/second=2596136415\nsampling period=5\n";
    // The binary profile of the same run has 355 contentions and 3.106245 s.
    auto totals = load(header + "8064191850 350 @ 0x11\n45110 5 @ 0x21\n").totals();
    EXPECT_EQ(totals["contentions:count"], 355);
    EXPECT_EQ(totals["delay:nanoseconds"] / 1000, 3'106'245);
    // Older releases print what they sampled.
    EXPECT_EQ(load(header + "1612838370 70 @ 0x11\n9022 1 @ 0x21\n").totals(), totals);
    EXPECT_EQ(load("--- contention:\ncycles/second=1000000000\n400 3 @ 0x11\n").totals(),
              (Stacks{{"contentions:count", 3}, {"delay:nanoseconds", 400}}));
}

TEST(LegacyPprof, ABadLineCostsOnlyItsSample) {
    const auto loaded =
        must(tryLoad("goroutine profile: total 3\n2 @ 0x21\n#\t0x20\tf+0x1\ta.go:1\n"
                     "1 @ 0x3?\n#\t0x30\tg+0x1\ta.go:2\n"));
    EXPECT_EQ(loaded.stacks(), (Stacks{{"f", 2}}));
    EXPECT_THAT(loaded.errors, ElementsAre(StartsWith("line 4: expected an address")));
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
