#pragma once

#include "model/base/result.h"
#include "model/data/batch.h"

#include <cstddef>
#include <string>
#include <string_view>

/// What Pyroscope's SDKs post to /ingest: pprof, JFR or folded stacks, described by the URL.
namespace spanfire::formats::pyroscope {

/// A request apart from its body.
struct Upload {
    std::string query; ///< What follows the question mark, still percent-encoded.
    std::string contentType;
};

/// The whole upload, or nothing of it. No part of the body may inflate past `limitBytes`.
Result<data::Batch> decodeUpload(const Upload& upload, std::string_view body,
                                 std::size_t limitBytes);

} // namespace spanfire::formats::pyroscope
