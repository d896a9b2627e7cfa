#pragma once

#include "model/base/result.h"
#include "model/formats/otlp/revision.h"
#include "model/ingest/ingest.h"

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spanfire::ingest {

/// A file, a folder, a workspace or "-"; or, with `bytes`, a file that is already in memory.
struct Input {
    std::string name;
    std::optional<std::string_view> bytes;
};

struct ImportProgress {
    std::string_view name; ///< The file being read.
    std::uint64_t doneBytes = 0;
    std::uint64_t totalBytes = 0;
};

struct ImportOptions {
    /// Attributes for whatever carries no resource of its own.
    std::vector<std::pair<std::string, std::string>> resource;
    std::optional<formats::otlp::Revision> revision;
    /// Binaries and debug files for native frames, also of what the workspace held before. The
    /// system's build-id tree is searched in any case.
    std::vector<std::string> symbolFolders;
    bool debuginfod = false; ///< Whether missing debug files are downloaded.
    /// A workspace's sources are named as files in it, "old.spanfire/cpu.pprof", so that `source`
    /// can select one workspace among several.
    bool keepsInputsApart = false;
    /// For a single look at a file. If the inputs are just one profile, it is not stored, and is
    /// `ImportReport::unstored` instead.
    bool mayStayInMemory = false;
    std::stop_token stop;
    std::function<void(const ImportProgress&)> progress; ///< Called on the importing thread.
};

struct ImportReport {
    int files = 0; ///< Files that were read, wholly or in part.
    store::Counts added;
    store::Counts repeated;
    std::vector<Error> errors; ///< One for each file that failed, starting with its name.
    std::vector<std::string> warnings;
    bool cancelled = false; ///< What was committed until then stays.
    std::shared_ptr<const store::Snapshot> unstored;
};

/// Reads the inputs and returns once all that they hold is committed. A bad file does not stop
/// the others.
ImportReport importInputs(Ingest& ingest, std::span<const Input> inputs,
                          const ImportOptions& options = {});

} // namespace spanfire::ingest
