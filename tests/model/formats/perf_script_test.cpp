#include "support/loaded.h"

#include "model/base/text.h"
#include "support/files.h"
#include "support/results.h"

#include <gmock/gmock.h>

#include <sstream>

namespace spanfire::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct RecordedOutput {
    std::int64_t samples = 0;
    std::int64_t inHot = 0;
    std::string command;
    std::string text;
};

/// Real output of perf, which tests/data/perf/record.sh makes.
std::vector<RecordedOutput> recordedOutputs() {
    std::vector<RecordedOutput> outputs;
    std::istringstream file(readAll(sourceDir() / "tests/data/perf/columns.txt"));
    for (std::string line; std::getline(file, line);) {
        if (!line.starts_with("=== ")) {
            outputs.back().text += line + "\n";
            continue;
        }
        auto& output = outputs.emplace_back();
        std::istringstream heading(line.substr(4));
        std::getline(heading >> output.samples >> output.inHot, output.command);
    }
    return outputs;
}

void expectAsPerfReports(const RecordedOutput& output, const std::string& text) {
    const auto loaded = load(text);
    const bool hasCallGraph = output.command.find("record -g") != std::string::npos;
    EXPECT_EQ(std::ssize(loaded.profile().samples.stack), output.samples);
    EXPECT_EQ(loaded.stacks()[hasCallGraph ? "__libc_start_call_main;main;hot" : "hot"],
              output.inHot);
    const bool hasPeriod = text.find(" 2000000 ") != std::string::npos;
    EXPECT_EQ(loaded.profile().samples.values.back().at(0), hasPeriod ? 2'000'000 : 1);
    for (const auto& [thread, samples] : loaded.byAttribute("thread.name"))
        EXPECT_THAT(thread, testing::AnyOf("shop", ""));
}

TEST(PerfScript, EveryChoiceOfColumnsGivesWhatPerfReports) {
    const auto outputs = recordedOutputs();
    ASSERT_GT(outputs.size(), 80U);
    for (const auto& output : outputs) {
        SCOPED_TRACE(output.command);
        expectAsPerfReports(output, output.text);
    }
}

TEST(PerfScript, TabsMayHaveBecomeSpaces) {
    for (const auto& output : recordedOutputs()) {
        SCOPED_TRACE(output.command);
        std::string text;
        for (const char byte : output.text)
            text += byte == '\t' ? std::string(8, ' ') : std::string(1, byte);
        expectAsPerfReports(output, text);
    }
}

TEST(PerfScript, ATitleAboveBareFramesIsNoHeader) {
    for (const std::string sample : {"\t            1145 hot\n\n\n", "     55aceb635137 hot\n"}) {
        const auto loaded = must(tryLoad(fmt::format("My profile\n{0}{0}{0}", sample)));
        EXPECT_EQ(loaded.stacks(), (Stacks{{"hot", 3}}));
        EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("line 1 is no sample")));
    }
}

TEST(PerfScript, OldLayoutsHaveNoTimeAndNoTabs) {
    for (const std::string leaf :
         {"          401145 hot (/app/shop)\n", "ffffffff81001145 hot ([kernel.kallsyms])\n"}) {
        const auto sample = "shop 12 cycles:\n" + leaf + "          4011af main (/app/shop)\n\n";
        EXPECT_EQ(load(sample + sample).stacks("cycles:count"), (Stacks{{"main;hot", 2}}));
    }
}

TEST(PerfScript, AThreadsNameMayLookLikeAnotherColumn) {
    const std::string frame = "\t            1145 hot\n\n";
    const auto numbered = load("java 4000 cycles:\n" + frame + "worker 2 40001 cycles:\n" + frame);
    EXPECT_EQ(numbered.byAttribute("thread.name"), (Stacks{{"java", 1}, {"worker 2", 1}}));
    EXPECT_EQ(numbered.totals(), (Stacks{{"cycles:count", 2}}));
    EXPECT_EQ(load("dd \n" + frame + "cc1 \n" + frame).byAttribute("thread.name"),
              (Stacks{{"dd", 1}, {"cc1", 1}}));
    const auto flat = load("              dd      55aceb635137 hot\n"
                           "    tmux: server      55aceb635137 hot\n");
    EXPECT_EQ(flat.byAttribute("thread.name"), (Stacks{{"dd", 1}, {"tmux: server", 1}}));
    EXPECT_EQ(flat.stacks(), (Stacks{{"hot", 2}}));
}

TEST(PerfScript, TheInstructionIsFoundAmongOtherAddresses) {
    EXPECT_EQ(load("  shop 7 4.9:         20 page-faults:     7f08bd9b9af0 [unknown] (//anon)     "
                   "7f08bd92ff61 init+0x81 (/lib/libc.so.6)\n")
                  .stacks(),
              (Stacks{{"init", 1}}));
    EXPECT_EQ(load("  shop 7 [001] 4.9: sched:sched_process_exit: comm=shop pid=7 "
                   "ffffffff813793bc do_exit ([kernel.kallsyms])\n"
                   "  shop 7 [001] 5.0: sched:sched_process_exit: work ffff888100a0b000 cpu=1\n")
                  .stacks(),
              (Stacks{{"do_exit", 1}, {"", 1}}));
}

TEST(PerfScript, PerfsWarningsAddNoSampleWhereverTheyLand) {
    const std::string sample = "shop 12 5.100000: 250000 cpu-clock:\n"
                               "\t          401000 hot+0x1c (/app/shop)\n"
                               "\t          401010 main+0x1c (/app/shop)\n\n";
    const std::string warning =
        "Warning:\nProcessed 40 events and lost 2 chunks!\n\nCheck IO/CPU overload!\n\n";
    for (std::size_t at = 0; at <= sample.size(); ++at) {
        SCOPED_TRACE(at);
        const auto loaded = must(tryLoad(fmt::format(
            "{0}{1}{2}{3}{0}", sample, sample.substr(0, at), warning, sample.substr(at))));
        EXPECT_EQ(loaded.totals(),
                  (Stacks{{"samples:count", 3}, {"cpu-clock:nanoseconds", 750'000}}));
        EXPECT_EQ(loaded.stacks(), (Stacks{{"main;hot", 3}}));
        EXPECT_THAT(loaded.warnings,
                    ElementsAre(HasSubstr("lost 2 chunks"), HasSubstr("overload")));
    }
}

TEST(PerfScript, TheFramesOfADamagedHeaderJoinNoOtherSample) {
    const std::string frames = "\t20 hot (/app/shop)\n\t10 main (/app/shop)\n\n";
    const auto loaded = must(tryLoad("shop 1 5.1: cycles:\n" + frames + "sh\x01\x02\n" + frames));
    EXPECT_EQ(loaded.stacks(), (Stacks{{"main;hot", 1}}));
    EXPECT_THAT(loaded.warnings, ElementsAre(HasSubstr("line 5 is no sample"),
                                             HasSubstr("not text"), HasSubstr("2 frames")));
}

Stacks totalsOfEvents(const std::string& first, const std::string& second) {
    return load(fmt::format("shop 1 5.1: 10 {}: 10 start (/a)\nshop 1 5.2: 990 {}: 20 hot (/a)\n",
                            first, second))
        .totals();
}

TEST(PerfScript, TheCoresOfAHybridCpuCountOneQuantity) {
    EXPECT_EQ(totalsOfEvents("cpu_atom/cycles/P", "cpu_core/cycles/P"),
              (Stacks{{"cycles:count", 1000},
                      {"cpu_atom/cycles/P:count", 10},
                      {"cpu_core/cycles/P:count", 990},
                      {"samples:count", 2}}));
    EXPECT_EQ(
        totalsOfEvents("cpu_atom/cycles:up/", "cpu_core/cycles,period=9/Pu")["cycles:u:count"],
        1000);
    EXPECT_EQ(
        totalsOfEvents("armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/")["cycles:count"],
        1000);
    for (const auto* other :
         {"cpu_core/cycles/P", "cpu_atom/instructions/", "cpu_atom/cycles/u", "cycles"})
        EXPECT_EQ(totalsOfEvents("cpu_core/cycles/", other).size(), 2U) << other;
}

} // namespace
} // namespace spanfire::test
