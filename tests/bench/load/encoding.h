#pragma once

#include "simulation.h"

#include <span>
#include <string>

/// The workload in the formats that the benchmark reads. None of it uses Spanfire's own encoders.
namespace spanfire::load {

/// Export requests of opentelemetry-proto 1.10. The dictionary holds only what the samples use.
std::string profilesRequest(const Simulation& simulation, std::span<const Window> windows);
std::string tracesRequest(std::span<const Window> windows);

/// A line of OTLP JSON, as the Collector's file exporter writes it.
std::string tracesJsonLine(const Window& window);

/// As `perf script` prints samples, with an inlined function as a frame of its own.
std::string perfScript(const Simulation& simulation, const Window& window);

/// One pprof message with all samples, piece by piece. A linked sample has a `span_id` label.
class PprofEncoder {
public:
    explicit PprofEncoder(const Simulation& simulation) : simulation_(simulation) {}

    std::string samples(const Window& window);
    /// The tables, after the last window.
    std::string finish();

private:
    std::uint64_t addString(std::string text);

    const Simulation& simulation_;
    std::vector<std::string> strings_{"",        "samples", "count", "cpu", "nanoseconds",
                                      "span_id", "app"};
    std::int64_t windows_ = 0;
};

} // namespace spanfire::load
