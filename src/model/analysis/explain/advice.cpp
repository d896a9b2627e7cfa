#include "model/analysis/explain/advice.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace spanfire::analysis {
namespace {

constexpr std::string_view kRunPython =
    "spanfire setup python\nspanfire run --open -- python app.py";
constexpr std::string_view kRunNode = "spanfire setup node\nspanfire run --open -- node app.js";
constexpr std::string_view kRunJava =
    "spanfire setup java\nspanfire run --open -- java -jar app.jar";
constexpr std::string_view kScrapeGo = "spanfire --listen --scrape shop=127.0.0.1:6060";
constexpr std::string_view kRunPerf = "spanfire run --perf --open -- ./app";

/// The packages are those of the manual's page for each runtime.
struct RuntimeAdvice {
    std::string_view language;
    std::string_view run;     ///< Commands that give linked samples with no change to the program.
    std::string_view profile; ///< How to get samples otherwise.
    std::string_view command; ///< What `profile` refers to.
    std::string_view link;    ///< How those then get span ids.
};

constexpr RuntimeAdvice kRuntimes[] = {
    {.language = "go",
     .profile = "In Go, import net/http/pprof, and have Spanfire scrape the server's address:",
     .command = kScrapeGo,
     .link = "In Go, wrap the tracer provider with github.com/grafana/otel-profiling-go, with "
             "ScopeAllSpans so that child spans are tagged too."},
    {.language = "java",
     .run = kRunJava,
     .link =
         "Where Spanfire cannot start the JVM, add Pyroscope's extension io.pyroscope:otel to the "
         "OpenTelemetry agent."},
    {.language = "nodejs",
     .run = kRunNode,
     .link =
         "Where Spanfire cannot start Node.js, use @pyroscope/nodejs, and label its samples with "
         "the span_id of the active span."},
    {.language = "python",
     .run = kRunPython,
     .link = "Where Spanfire cannot start Python, use pyroscope-io with the span processor of "
             "pyroscope-otel."},
    {.language = "dotnet",
     .profile = "In .NET, record with Pyroscope's profiler.",
     .link = "In .NET, add the span processor of Pyroscope.OpenTelemetry to the tracer provider."},
    {.language = "ruby",
     .profile = "In Ruby, record with Pyroscope's SDK.",
     .link = "In Ruby, add the span processor of pyroscope-otel to the tracer provider."},
    {.language = "rust", .profile = "In Rust, record with perf:", .command = kRunPerf},
    {.language = "cpp", .profile = "In C++, record with perf:", .command = kRunPerf},
};

const RuntimeAdvice* adviceFor(std::string_view language) {
    const auto* found = std::ranges::find(kRuntimes, language, &RuntimeAdvice::language);
    return found == std::end(kRuntimes) ? nullptr : found;
}

Advice runWithAgent(std::string_view commands) {
    return {
        "Install the agent and profiler once, and start the program through Spanfire. Its samples "
        "then carry span ids, with no change to its code:",
        std::string(commands)};
}

Advice ebpfProfiler(std::string_view endpoint) {
    return {"On Linux, the Collector's eBPF profiler samples any runtime with no restart. Run the "
            "Collector with --feature-gates=service.profilesSupport, and this exporter in its "
            "profiles pipeline:",
            fmt::format("exporters:\n  otlp_http:\n    endpoint: {}", endpoint)};
}

} // namespace

std::vector<Advice> howToTrace(std::string_view service, std::string_view endpoint) {
    const auto name = shellWord(printable(service));
    return {
        {"If it runs on Python, Node.js or Java and you can start it here, Spanfire records it "
         "with no change to its code. For the other two, write node or java:",
         fmt::format("spanfire setup python\nspanfire run --service {} -- python app.py", name)},
        {"On a server, the OpenTelemetry Injector does the same for those and for .NET and Ruby, "
         "given their agents. Put this in /etc/opentelemetry/injector/default_env.conf:",
         fmt::format("OTEL_EXPORTER_OTLP_ENDPOINT={}\nOTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
                     endpoint)},
        {"Then restart it with these variables. The agents' paths go in injector.conf.",
         fmt::format("LD_PRELOAD=/path/to/libotelinject_amd64.so\nOTEL_INJECTOR_SERVICE_NAME={}",
                     name)},
        {"The Injector cannot reach static or setuid binaries. For those, and for Go, Rust or C++, "
         "build in the OpenTelemetry SDK and give it the same endpoint."}};
}

std::vector<Advice> howToProfile(std::string_view language, std::string_view endpoint) {
    const auto* runtime = adviceFor(language);
    if (!runtime)
        return howToRecord(endpoint);
    std::vector<Advice> advice{
        runtime->run.empty() ? Advice{std::string(runtime->profile), std::string(runtime->command)}
                             : runWithAgent(runtime->run)};
    if (!runtime->link.empty())
        advice.push_back({std::string(runtime->link)});
    if (runtime->command.empty())
        advice.push_back({"Give Pyroscope's SDK this server address:", std::string(endpoint)});
    advice.push_back(ebpfProfiler(endpoint));
    return advice;
}

std::vector<Advice> howToLink(std::string_view language) {
    const auto* runtime = adviceFor(language);
    std::vector<Advice> advice;
    if (runtime && !runtime->run.empty())
        advice.push_back(runWithAgent(runtime->run));
    advice.push_back({std::string(
        runtime && !runtime->link.empty()
            ? runtime->link
            : "Have the profiler give each sample the id of the active span, as an OTLP link or a "
              "span_id label. For Python, Node.js and Java, spanfire setup and spanfire run do "
              "that.")});
    advice.push_back(
        {"Until then, --by-time gives a span the samples of its process while it ran. That is "
         "approximate, since it includes other requests."});
    return advice;
}

std::vector<Advice> howToRecord(std::string_view endpoint) {
    const auto& go = *adviceFor("go");
    return {
        {"For Python, Node.js and Java, install the agent and profiler once, and start the "
         "program through Spanfire. Its samples then carry span ids. For the other two, write node "
         "or java:",
         std::string(kRunPython)},
        {std::string(go.profile), std::string(go.command)},
        {"For span ids in Go, wrap the tracer provider with github.com/grafana/otel-profiling-go."},
        {"Native programs are recorded with perf, whose samples have no span ids:",
         std::string(kRunPerf)},
        ebpfProfiler(endpoint)};
}

} // namespace spanfire::analysis
