#pragma once

#include "model/base/ids.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

/// The benchmark's workload: four services in two versions, with their traces and CPU samples.
namespace spanfire::load {

inline constexpr std::array<const char*, 4> kServices{"frontend", "checkout", "catalog",
                                                      "payments"};
inline constexpr std::array<const char*, 2> kVersions{"1.4.0", "1.5.0"};
inline constexpr std::int64_t kStartNs = 1'767'225'600'000'000'000;
inline constexpr std::int64_t kPeriodNs = 10'000'000;
/// Each process sends a profile for each window.
inline constexpr std::int64_t kWindowNs = 10'000'000'000;
inline constexpr std::size_t kWindowSamples = 10'000;

struct Function {
    std::string name;
    std::string file;
};

struct Location {
    std::vector<std::uint32_t> functions; ///< The innermost first; two where one is inlined.
    int line = 0;
};

using Stack = std::vector<std::uint32_t>; ///< Locations, the root first.

struct Process {
    std::size_t service = 0;
    std::size_t version = 0;

    auto operator<=>(const Process&) const = default;
};

struct Span {
    TraceId trace;
    SpanId id{};
    SpanId parent{};
    Process process;
    std::string name;
    std::string route;
    std::int64_t startNs = 0;
    std::int64_t endNs = 0;
    std::int64_t ownCpuNs = 0;
    std::int64_t cpuWithDescendantsNs = 0;
};

struct Sample {
    Process process;
    std::uint32_t stack = 0;
    std::int64_t cpuNs = 0;
    std::int64_t timeNs = 0;
    const Span* span = nullptr; ///< In its window; null for work outside any.
};

struct Window {
    std::vector<Span> spans;     ///< Whole traces, children before their parents.
    std::vector<Sample> samples; ///< In order of time.
};

/// Equal arguments give equal data.
class Simulation {
public:
    /// The total decides how often a sample has a stack that none had before.
    Simulation(std::uint64_t seed, std::size_t totalSamples);

    /// The next window. Four in five of its samples belong to a span.
    Window next(std::size_t samples);

    const std::vector<Function>& functions() const { return functions_; }
    const std::vector<Location>& locations() const { return locations_; }
    const std::vector<Stack>& stacks() const { return stacks_; }

private:
    static constexpr std::size_t kOperations = 16;

    std::size_t below(std::size_t count) { return random_() % count; }
    double chance() { return static_cast<double>(random_() >> 11) / 0x1p53; }
    /// Low numbers are the likeliest.
    std::size_t zipf(std::size_t count);

    void addFunctions(const std::string& module, bool isJava, std::size_t count);
    std::uint32_t anyLocationOf(std::size_t service);
    Stack extended(std::size_t service, Stack stack, std::size_t depth);
    std::uint32_t stackOf(Process process, std::size_t operation);
    void addSample(Window& window, Process process, std::size_t operation, std::int64_t timeNs);
    const Span& addSpan(Window& window, Span span, std::size_t size,
                        std::vector<int>& sampleCounts);

    std::mt19937_64 random_;
    double novelty_;
    std::int64_t windowStartNs_ = kStartNs;
    std::vector<Function> functions_;
    std::vector<Location> locations_;
    std::vector<Stack> stacks_;
    absl::flat_hash_set<Stack> knownStacks_;
    /// By service and calling location.
    absl::flat_hash_map<std::pair<std::size_t, std::uint32_t>, std::array<std::uint32_t, 6>>
        callees_;
    /// The stacks of each service's operations, the oldest first. The last is work outside spans.
    std::array<std::array<std::vector<std::uint32_t>, kOperations + 1>, kServices.size()> pools_;
};

} // namespace spanfire::load
