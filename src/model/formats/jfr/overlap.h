#pragma once

#include "model/base/time.h"
#include "model/data/batch.h"
#include "model/formats/io/read_context.h"

#include <deque>
#include <map>
#include <string>

namespace spanfire::formats::jfr {

/// Who wrote a chunk.
enum class Recorder : std::uint8_t { Jdk, AsyncProfiler, Datadog };

/// Hands on a file's chunks so that nothing is counted twice. Datadog's agent uploads the JDK's
/// chunks and then its own for the same minute, and both may sample CPU time and allocations.
/// The agent's samples know their spans, so they keep the usual types, and the JDK's samples of
/// that time move to types such as `jdk_cpu`.
class OverlappingChunks {
public:
    explicit OverlappingChunks(ReadContext& context) : context_(context) {}

    void add(Recorder recorder, data::Batch batch);
    /// Hands on the chunks that still wait.
    void flush();

private:
    void emitOldest();

    ReadContext& context_;
    std::deque<data::Batch> waiting_; ///< The JDK's, for an agent's chunk that may follow.
    /// When an agent recorded, by a profile's first type. The latest few.
    std::map<std::string, std::deque<TimeRange>> covered_;
};

} // namespace spanfire::formats::jfr
