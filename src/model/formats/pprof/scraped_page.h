#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace spanfire::formats::pprof {

/// Decodes the successive readings of one page of a Go server's /debug/pprof, such as "heap".
///
/// Allocations and lock waits count from the process's start, so each batch holds what they grew by
/// since the last stored reading. The first reading only sets the starting point. If stacks have
/// lost counts, the process has restarted and the reading counts whole. States, such as the heap
/// in use, stay as they are.
class ScrapedPage {
public:
    /// Without a `service`, the profile's main binary gives its name.
    ScrapedPage(std::string name, std::string service, std::string instance);

    const std::string& name() const { return name_; }

    /// The batch has no profile if it would only say that no counter has grown.
    Result<data::Batch> decode(std::string_view bytes, std::size_t limitBytes);
    /// Call it once the last batch is stored. Until then, the next one covers its time too.
    void advance() { stored_ = latest_; }

private:
    struct Reading {
        std::int64_t timeNs = 0;
        /// For each counter, its value by the hash of a sample's stack and labels.
        std::vector<std::unordered_map<std::uint64_t, std::int64_t>> counts;

        bool continues(const Reading& earlier) const;
    };

    void takeDifferences(data::Profile& profile, const data::Dictionary& dictionary);

    std::string name_;
    std::string service_;
    std::string instance_;
    std::optional<Reading> stored_;
    std::optional<Reading> latest_;
};

} // namespace spanfire::formats::pprof
