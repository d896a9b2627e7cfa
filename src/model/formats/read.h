#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"
#include "model/formats/otlp/revision.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::formats {

struct ReadOptions {
    std::optional<otlp::Revision> revision; ///< Overrides the detected OTLP Profiles revision.
    std::stop_token stop;
    /// Called on the reading thread with the bytes of the file that were consumed so far.
    std::function<void(std::uint64_t)> progress;
};

/// Takes one batch for each document or record, with `Batch::source` filled in. An error that it
/// returns ends the reading.
using BatchSink = std::function<Result<void>(data::Batch)>;

/// What a file that was read, wholly or in part, has to report. No message names the file.
struct ReadReport {
    std::vector<Error> errors;         ///< Records of a stream that were skipped.
    std::vector<std::string> warnings; ///< Nothing whole was lost, as with an unfinished last line.
};

/// Reads a file in any supported format, told by content; "-" is standard input. Fails if nothing
/// could be read, and then the sink has received nothing.
Result<ReadReport> readFile(const std::filesystem::path& path, const ReadOptions& options,
                            const BatchSink& sink);

/// The same for a file's bytes.
Result<ReadReport> readBytes(std::string_view name, std::string_view bytes,
                             const ReadOptions& options, const BatchSink& sink);

} // namespace spanfire::formats
