// Recordings by real profilers, against what those profilers say of them.
#include "interop/prepared_peer.h"
#include "interop/profilers/recorded.h"

#include <sstream>

namespace spanfire::test {
namespace {

using Profilers = Recorded;
using testing::HasSubstr;

/// The number that starts the first line with this text, without its commas.
std::int64_t numberOnLineWith(const std::string& report, std::string_view text) {
    std::istringstream lines(report);
    for (std::string line; std::getline(lines, line);)
        if (line.find(text) != line.npos) {
            std::erase(line, ',');
            return std::stoll(line);
        }
    throw std::runtime_error(fmt::format("no line has {}:\n{}", text, report));
}

TEST_F(Profilers, CallgrindAgreesWithCallgrindAnnotate) {
    outputOf({"valgrind", "--tool=callgrind", "--cache-sim=yes", "--dump-instr=yes",
              "--collect-jumps=yes", "--callgrind-out-file=" + file.string(), compiledShop(),
              "100000"});
    for (const std::string event : {"Ir", "Dw"}) {
        const auto annotated = [&](const std::string& inclusive) {
            return outputOf({"callgrind_annotate", "--auto=no", "--threshold=100",
                             "--show=" + event, "--inclusive=" + inclusive, file});
        };
        const auto ours = top({file, "--type", event});
        const auto self = annotated("no");
        const auto total = annotated("yes");
        for (const std::string name : {"main", "price", "tax"}) {
            EXPECT_EQ(ours.self.at(name), numberOnLineWith(self, "shop.c:" + name));
            const auto theirs = numberOnLineWith(total, "shop.c:" + name);
            EXPECT_NEAR(ours.withCallees.at(name), theirs, 0.005 * theirs) << name;
        }
    }
}

TEST_F(Profilers, XdebugsTimeOfACallIsItsTotal) {
    outputOf({"php", "-d", "xdebug.mode=profile", "-d",
              "xdebug.output_dir=" + folder.path().string(), "-d",
              "xdebug.profiler_output_name=recording", "-d", "xdebug.use_compression=0",
              folder.write(
                  "shop.php",
                  "<?php function price() { usleep(20000); } function tax() { price(); } tax();")});
    const auto report =
        outputOf({"callgrind_annotate", "--auto=no", "--threshold=100", "--inclusive=yes", file});
    const auto theirsNs = 10 * numberOnLineWith(report, "shop.php:tax");
    EXPECT_GE(theirsNs, 20'000'000);
    EXPECT_NEAR(top({file}).withCallees.at("tax"), theirsNs, 0.001 * theirsNs);
}

TEST_F(Profilers, CProfileAgreesWithPstats) {
    const auto report = outputOf({"python3", "-c", R"(
import cProfile, pstats, sys
def price(n): return sum(i * i for i in range(n))
def tax(n): return price(n // 2)
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
cProfile.run('price(20000); tax(20000); fib(12)', sys.argv[1])
for (_, _, name), (_, _, own, total, _) in pstats.Stats(sys.argv[1]).stats.items():
    print(round(own * 1e9), 'self of', name)
    print(round(total * 1e9), 'total of', name)
)",
                                  file});
    const auto ours = top({file});
    for (const std::string name : {"price", "tax", "fib"}) {
        EXPECT_NEAR(ours.self.at(name), numberOnLineWith(report, "self of " + name), 1);
        EXPECT_NEAR(ours.withCallees.at(name), numberOnLineWith(report, "total of " + name), 100);
    }
    EXPECT_THAT(ours.messages, HasSubstr("stacks are estimated"));
}

TEST_F(Profilers, StackprofAgreesWithItsOwnCounts) {
    for (const auto* raw : {"true", "false"}) {
        const auto report = outputOf({"ruby", "-rstackprof", "-rjson", "-e", R"(
def price(n) = Array.new(n) { Object.new }
def tax(n) = price(n / 2)
result = StackProf.run(mode: :object, raw: ARGV[1] == 'true') { price(100); tax(100) }
File.write(ARGV[0], JSON.generate(result))
puts "#{result[:samples]} in all"
result[:frames].each_value { puts "#{_1[:total_samples]} #{_1[:name]}" }
)",
                                      file, raw});
        const auto ours = top({file});
        EXPECT_EQ(ours.total, numberOnLineWith(report, "in all"));
        for (const auto* name : {"Object#price", "Object#tax"})
            EXPECT_NEAR(ours.withCallees.at(name), numberOnLineWith(report, name),
                        raw[0] == 't' ? 0 : 3);
    }
}

TEST_F(Profilers, PerfDataAgreesWithPerfReport) {
    if (run({"perf", "record", "-g", "-e", "cpu-clock", "--no-buildid-cache", "-o", file,
             compiledShop(), "100000000"})
            .status != 0)
        GTEST_SKIP() << "perf is not allowed to sample here";
    const auto report = outputOf({"perf", "report", "-i", file, "--stdio", "--no-children", "-g",
                                  "none", "-F", "period,sym"});
    EXPECT_EQ(top({file}).self.at("price"), numberOnLineWith(report, "] price"));
    EXPECT_EQ(top({"-"}, {}, outputOf({"gzip", "-c", file})).self, top({file}).self);

    EXPECT_THAT(run(spanfireCommand({"top", file}), {{"PATH", folder.path()}}).err,
                HasSubstr("perf is not installed; run `perf script -i"));
    const auto cut =
        run(spanfireCommand({"top", folder.write("cut", readAll(file).substr(0, 50))}));
    EXPECT_EQ(cut.status, 1);
    EXPECT_THAT(cut.err, HasSubstr("perf script failed: "));
}

TEST_F(Profilers, GosDumpAndPanicListEveryGoroutine) {
    outputOf({"go", "build", "-o", folder / "shop", source("shop.go")});
    for (const auto& dump : {outputOf({folder / "shop", "dump"}),
                             run({folder / "shop", "panic"}, {{"GOTRACEBACK", "all"}}).err}) {
        EXPECT_EQ(top({"-"}, {}, dump).total, 6);
        EXPECT_EQ(
            top({"-", "--where", "goroutine.state=chan receive"}, {}, dump).self.at("main.wait"),
            5);
    }
}

TEST_F(Profilers, ASpanOfNodesTraceHasTheSamplesOfItsOwnTime) {
    outputOf({"node", "--cpu-prof", "--cpu-prof-dir=" + folder.path().string(),
              "--trace-event-categories", "node.vm.script,disabled-by-default-v8.cpu_profiler",
              "--trace-event-file-pattern", file, "-e", R"(
function spin() { for (const end = Date.now() + 150; Date.now() < end;); }
function price() { spin(); }
function tax() { spin(); }
setTimeout(tax, 200);
price();
)"});
    const auto all = top({file, "--type", "samples"});
    const auto inScript =
        top({file, "--type", "samples", "--where", "span.name=~RunInContext|ContextifyScript.*"});
    EXPECT_EQ(inScript.withCallees.at("price"), all.withCallees.at("price"));
    EXPECT_TRUE(all.withCallees.contains("tax"));
    EXPECT_FALSE(inScript.withCallees.contains("tax"));
}

TEST_F(Profilers, ThePythonSdksConsoleSpansFormTheirTrace) {
    const auto printed = outputOf({preparedProject("runtimes/python") / "venv/bin/python", "-c", R"(
from opentelemetry.sdk.trace import TracerProvider, export
provider = TracerProvider()
provider.add_span_processor(export.SimpleSpanProcessor(export.ConsoleSpanExporter()))
tracer = provider.get_tracer('shop')
with tracer.start_as_current_span('checkout', start_time=1790000000000000000, end_on_exit=False) as span:
    tracer.start_span('price', start_time=1790000000001000000).end(1790000000003000000)
    span.end(1790000000005000000)
)"});
    formats::JsonParser parser;
    const auto spans = parser.parse(
        outputOf(spanfireCommand({"spans", "--json", folder.write("spans", printed)})))["spans"];
    std::map<std::string_view, formats::Json> byName;
    for (const auto span : spans.items())
        byName[span["name"].text()] = span;
    EXPECT_EQ(byName["price"]["parentSpanId"].text(), byName["checkout"]["spanId"].text());
    EXPECT_EQ(byName["price"]["durationNs"].integer(), 2'000'000);
}

} // namespace
} // namespace spanfire::test
