#pragma once

#include "model/layout/flame_shape.h"
#include "model/query/dataset.h"
#include "model/query/selection/selection.h"

#include <filesystem>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::exports {

struct Request {
    const query::Dataset& data;
    const query::Selection& selection;
    std::stop_token stop;
    layout::FlameShape shape; ///< For the formats that draw a flame graph.
};

struct Document {
    std::string bytes;
    std::vector<std::string> dropped; ///< What the format has no place for: "timestamps".
};

struct Format {
    std::string_view name; ///< For `--format`.
    std::string_view title;
    std::string_view extension;
    Result<Document> (*write)(const Request&);
    /// The format holds samples of one type: the default, unless another is selected.
    bool ofOneType = false;
};

std::span<const Format> formats();
Result<const Format*> findFormat(std::string_view name);
/// The format with the longest ending that this file has; null if there is none.
const Format* formatOfFile(std::string_view name);

/// Writes the file whole or not at all, and returns what the user should be told about it.
Result<std::vector<std::string>> exportToFile(const Format& format, const Request& request,
                                              const std::filesystem::path& path);
/// What the user should be told about a document.
std::vector<std::string> notesOn(const Format& format, const Request& request,
                                 const Document& document);

} // namespace spanfire::exports
