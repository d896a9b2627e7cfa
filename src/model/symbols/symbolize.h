#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

namespace spanfire::symbols {

/// Whether some location has no function, and a mapping that says which build it is in.
bool canGainSymbols(const data::Dictionary& dictionary);

struct Symbolized {
    data::Batch batch;         ///< Symbols alone.
    std::vector<Error> errors; ///< Folders that could not be read.
};

/// Looks for the binaries below the folders and in the system's build-id tree. A file is used only
/// if its build id matches; its name plays no part, and nothing is downloaded.
Symbolized symbolize(const data::Dictionary& dictionary, const std::vector<std::string>& folders,
                     std::stop_token stop = {});

/// Symbolizes batches as they arrive, from the same places as `symbolize`. It keeps the binaries
/// open, and now and then looks again for those that were missing. Any thread may call it.
class Symbolizer {
public:
    explicit Symbolizer(std::vector<std::string> folders);
    ~Symbolizer();

    /// Never waits for a search.
    void addFolder(std::string folder);
    /// Fills in `Batch::symbols`. The batch's ids stay valid.
    void addSymbolsTo(data::Batch& batch);

private:
    struct State;
    std::unique_ptr<State> state_;
};

struct MissingBinary {
    std::string file;
    std::string buildId; ///< Empty if the profile gives none, and then no file can be matched.
    std::int64_t addresses = 0;

    bool operator==(const MissingBinary&) const = default;
};

/// The binaries that have locations with no function, those with the most first.
std::vector<MissingBinary> missingBinaries(const data::Dictionary& dictionary);

} // namespace spanfire::symbols
