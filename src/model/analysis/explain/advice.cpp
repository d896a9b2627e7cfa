#include "model/analysis/explain/advice.h"

#include "model/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace spanfire::analysis {
namespace {

struct RuntimeAdvice {
    std::string_view language;
    std::string_view profile;
    std::string_view link;
};

constexpr RuntimeAdvice kRuntimes[] = {
    {"go", "In Go, serve net/http/pprof and open its /debug/pprof/profile here.",
     "In Go, wrap the tracer provider with github.com/grafana/otel-profiling-go, or run each "
     "span's work under pprof.Do with a span_id label."},
    {"java", "On the JVM, record with async-profiler or Pyroscope's Java agent.",
     "On the JVM, add Pyroscope's extension (otel-profiling-java) to the OpenTelemetry agent, with "
     "otel.pyroscope.root.span.only=false so that child spans are tagged too."},
    {"nodejs", "In Node.js, record with the time profiler of @datadog/pprof, and save it as pprof.",
     "In Node.js, start the time profiler of @datadog/pprof with contexts, and label each sample "
     "with the span_id of the active span."},
    {"python", "In Python, record with py-spy or Pyroscope's SDK.",
     "In Python, add the span processor of pyroscope-otel to the tracer provider."},
    {"dotnet", "In .NET, record with Pyroscope's profiler.",
     "In .NET, add the span processor of Pyroscope.OpenTelemetry to the tracer provider."},
    {"ruby", "In Ruby, record with rbspy or Pyroscope's SDK.",
     "In Ruby, add the span processor of pyroscope-otel to the tracer provider."},
    {"rust", "In Rust, record with the pprof crate, or with perf record -g and perf script.", {}},
    {"cpp", "In C++, record with perf record -g, and open the output of perf script here.", {}},
};

RuntimeAdvice adviceFor(std::string_view language) {
    const auto* found = std::ranges::find(kRuntimes, language, &RuntimeAdvice::language);
    return found == std::end(kRuntimes) ? RuntimeAdvice{} : *found;
}

} // namespace

std::vector<Advice> howToTrace(std::string_view service, std::string_view endpoint) {
    return {
        {"If it runs on the JVM, Node.js, .NET, Python or Ruby, the OpenTelemetry Injector traces "
         "it "
         "with no change to its code. Put this in /etc/opentelemetry/injector/default_env.conf:",
         fmt::format("OTEL_EXPORTER_OTLP_ENDPOINT={}\nOTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
                     endpoint)},
        {"Then restart it with these variables. Python also needs its agent's path in "
         "injector.conf.",
         fmt::format("LD_PRELOAD=/path/to/libotelinject.so\nOTEL_INJECTOR_SERVICE_NAME={}",
                     shellWord(printable(service)))},
        {"The Injector cannot reach static or setuid binaries. For those, and for Go, Rust or C++, "
         "build in the OpenTelemetry SDK and give it the same endpoint."}};
}

std::vector<Advice> howToProfile(std::string_view language, std::string_view endpoint) {
    std::vector<Advice> advice;
    const auto runtime = adviceFor(language);
    if (!runtime.profile.empty())
        advice.push_back({std::string(runtime.profile)});
    if (!runtime.link.empty())
        advice.push_back({std::string(runtime.link)});
    advice.push_back(
        {"On Linux, the Collector's eBPF profiler samples any runtime with no restart; the "
         "OpenTelemetry Injector starts no profiler. Run the Collector with "
         "--feature-gates=service.profilesSupport, and this exporter in its profiles pipeline:",
         fmt::format("exporters:\n  otlphttp:\n    endpoint: {}", endpoint)});
    return advice;
}

std::vector<Advice> howToLink(std::string_view language) {
    const auto runtime = adviceFor(language);
    return {{std::string(runtime.link.empty() ? "Have the profiler give each sample the id of the "
                                                "active span, as an OTLP link or a span_id label."
                                              : runtime.link)},
            {"Until then, --by-time gives a span the samples of its process while it ran. That is "
             "approximate, since it includes other requests."}};
}

} // namespace spanfire::analysis
