#pragma once

#include "model/query/overview.h"
#include "model/reception/address.h"
#include "support/process.h"

#include <filesystem>
#include <string>
#include <vector>

namespace spanfire::test {

/// `spanfire serve` on free loopback ports, ready for requests.
struct Served {
    explicit Served(const std::filesystem::path& workspace, std::vector<std::string> flags = {});

    /// Sends SIGTERM and waits.
    Finished stop();
    /// Makes every write past this offset of a file fail, as on a full disk.
    void limitFileSize(std::optional<std::uint64_t> bytes) const;

    Process process;
    reception::Endpoints endpoints;
};

/// A workspace file as a reader in another process sees it.
query::Dataset datasetIn(const std::filesystem::path& workspace);

/// Spans, samples, log records and metric points, in the order of `reception::kSignals`.
using Totals = std::array<std::int64_t, 4>;
Totals totalsOf(const query::Dataset& data);

} // namespace spanfire::test
