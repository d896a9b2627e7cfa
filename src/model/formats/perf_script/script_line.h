#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace spanfire::formats::perf_script {

/// "V8 WorkerThread 12/13 [001] 5.1: 250000 cpu-clock:"; any column may be missing.
struct SampleHeader {
    std::string_view thread;
    std::optional<std::int64_t> pid;
    std::optional<std::int64_t> tid;
    std::optional<std::int64_t> cpu;
    std::optional<std::int64_t> timeNs;
    std::optional<std::int64_t> period;
    std::string_view event;
    std::string_view rest; ///< A tracepoint's arguments, or the one frame of a flat recording.
};

/// "7f3a12 name+0x1c (/lib/libc.so.6)"
struct ScriptFrame {
    std::uint64_t address = 0;
    std::string_view symbol; ///< Empty if perf did not know it; so is the library.
    std::string_view library;
    bool namesLibrary = false;
};

SampleHeader parseHeader(std::string_view line);
std::optional<ScriptFrame> parseFrame(std::string_view line);

} // namespace spanfire::formats::perf_script
