#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace spanfire::formats::perf_script {

/// "7f3a12 name+0x1c (/lib/libc.so.6)"
struct ScriptFrame {
    std::uint64_t address = 0;
    std::string_view symbol; ///< Empty if perf did not know it; so is the library.
    std::string_view library;
    bool namesLibrary = false;
};

/// "V8 WorkerThread 12/13 [001] U 5.1: 250000 cpu-clock:"; any column may be missing.
///
/// The columns have no names, so they are told by their order, by the colon after a time and an
/// event, and by their width: perf pads a period to 10 characters and an address to 16.
struct SampleHeader {
    std::string_view thread;
    std::optional<std::int64_t> pid;
    std::optional<std::int64_t> tid;
    std::optional<std::int64_t> cpu;
    std::optional<std::int64_t> timeNs;
    std::optional<std::int64_t> period;
    std::string_view event;
    std::optional<ScriptFrame> frame; ///< A recording without call graphs has its one frame here.
    bool hasAddressColumn = false;    ///< The frame is padded as perf pads it.

    /// Whether it has columns that other text would not have by chance.
    bool isUnmistakable() const;
    /// A bit for each column that it has.
    unsigned columns() const;
};

/// In "ls 7 40 cycles:", which has no time and no padding, 40 is a period or else a thread's id.
enum class UnpaddedNumber : std::uint8_t { Period, ThreadId };

SampleHeader parseHeader(std::string_view line, UnpaddedNumber unpadded = UnpaddedNumber::Period);
std::optional<ScriptFrame> parseFrame(std::string_view line);

/// `-F srcline` puts "  shop.c:12" below each frame.
bool isSourceLine(std::string_view line, const SampleHeader& header);
/// `--show-task-events` and the like print records that are no samples.
bool isSideBandRecord(std::string_view line);

/// Where the first word ends, if it is an address; else 0.
std::size_t addressWidth(std::string_view line);

/// Whether the line is a frame and nothing else, by its looks alone. Today's perf starts those of
/// a call graph with a tab, but older ones and editors leave spaces or nothing.
bool isFrameLine(std::string_view line);

} // namespace spanfire::formats::perf_script
