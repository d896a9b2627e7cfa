#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace spanfire::reception {

/// A Go server whose `net/http/pprof` pages are read again and again.
struct ScrapeTarget {
    std::string service; ///< If empty, the server's binary gives the name.
    std::string url;     ///< Of the pages' folder: "http://127.0.0.1:6060/debug/pprof".
    std::string login;   ///< "USER:PASSWORD" from the URL, which is never shown or saved.

    /// "127.0.0.1:6060", followed by any path in front of /debug/pprof.
    std::string instance() const;
    /// The URL to ask for one page, such as "heap", with the login.
    std::string urlOf(std::string_view page) const;
    /// What `parseScrapeTarget` reads back, less the login.
    std::string text() const;
    bool operator==(const ScrapeTarget&) const = default;
};

/// "[SERVICE=]URL". The URL may lack its scheme, and may be the server's or that of any pprof page.
Result<ScrapeTarget> parseScrapeTarget(std::string_view text);

/// How the scraping of one target goes.
struct ScrapeStatus {
    std::string url;
    std::int64_t profiles = 0; ///< That were read.
    std::string obstacle;      ///< Why some or all of its profiles cannot be had at present.

    bool operator==(const ScrapeStatus&) const = default;
};

} // namespace spanfire::reception
