#pragma once

#include "model/data/batch.h"
#include "model/data/dictionary_builder.h"
#include "model/formats/io/json.h"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What Chrome's and Firefox's files have in common: slices of time, instants and samples on
/// threads, all on one clock and without ids.
namespace spanfire::formats::timeline {

struct Slice {
    std::int64_t startNs = 0;
    std::optional<std::int64_t> endNs; ///< None if the recording ended first.
    data::StringId name{};
    data::AttributesId attributes{};
    std::uint32_t thread = 0;
};

/// The begin or the end of a slice, for files that record the two apart.
struct Edge {
    std::int64_t timeNs = 0;
    data::StringId name{}; ///< An end may have none.
    data::AttributesId attributes{};
    std::uint32_t thread = 0;
    bool isBegin = false;
};

/// Slices that nest in each other: those of a thread, or those of one asynchronous operation.
struct Track {
    std::vector<Slice> slices;
    std::vector<Edge> edges;
};

struct Instant {
    std::int64_t timeNs = 0;
    data::StringId name{};
    data::AttributesId attributes{};
};

struct Thread {
    std::uint32_t number = 0; ///< Its position in the timeline.
    std::string pid;
    std::string tid;
    std::string name;
    Track track;
    std::vector<Instant> instants;
    std::vector<data::Profile> profiles; ///< Their rows have times, and no attributes.
};

/// Turns slices into spans, and instants into log records. A slice's parent is the innermost slice
/// of its track that contains it, and one without a parent starts a trace. A sample or an instant
/// is linked to the innermost slice of its thread:
///
///     load   |-----------------|      load is the trace's root, and parse its child
///     parse      |------|
///     sample   a     b          c     a links to load, b to parse, and c to nothing
///
/// Ids are made from the content, so the same recording always gets the same ones. No time may be
/// negative.
class Timeline {
public:
    Timeline(data::DictionaryBuilder& builder, data::Batch& batch)
        : builder_(builder), batch_(batch) {}

    /// The references last as long as the timeline.
    Thread& addThread(std::string pid, std::string tid);
    Track& addAsyncTrack() { return asyncTracks_.emplace_back(); }
    void nameProcess(const std::string& pid, std::string_view name) { processNames_[pid] = name; }

    /// Fills the batch, with its dictionary.
    void finish();

private:
    class Writer;

    data::DictionaryBuilder& builder_;
    data::Batch& batch_;
    std::deque<Thread> threads_;
    std::deque<Track> asyncTracks_;
    std::map<std::string, std::string> processNames_;
};

/// A process or thread id, which may be a number or a name.
std::string idText(Json id);

} // namespace spanfire::formats::timeline
