#pragma once

#include "model/ingest/import.h"
#include "model/query/dataset.h"

#include <list>
#include <memory>
#include <string>
#include <vector>

namespace spanfire::mcp {

/// Keeps the last few sets of sources open, and reads one again when its files have changed.
/// A URL is fetched once.
class OpenSources {
public:
    struct Opened {
        std::shared_ptr<const query::Dataset> data;
        std::vector<std::string> warnings; ///< With the errors of sources that failed.
    };

    explicit OpenSources(ingest::ImportOptions options) : options_(std::move(options)) {}

    /// Fails if none of the sources can be read.
    Result<Opened> get(const std::vector<std::string>& names, bool keepsInputsApart,
                       std::stop_token stop);

private:
    struct Entry {
        std::vector<std::string> names;
        bool keepsInputsApart = false;
        std::uint64_t stamp = 0; ///< A hash of the files' names, sizes and times.
        Opened opened;
    };

    ingest::ImportOptions options_;
    std::list<Entry> entries_; ///< The latest first.
};

} // namespace spanfire::mcp
