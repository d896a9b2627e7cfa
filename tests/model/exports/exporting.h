#pragma once

#include "model/exports/exports.h"
#include "model/query/asking.h"

namespace spanfire::test {

inline Result<exports::Document> exported(const query::Dataset& data, std::string_view format,
                                          const Words& words = {}) {
    const auto selection = flags(words);
    return must(exports::findFormat(format))->write({data, selection});
}

/// What Spanfire reads back from its own export.
inline std::shared_ptr<const query::Dataset>
reread(const query::Dataset& data, std::string_view format, const Words& words = {}) {
    const TempDir folder;
    return datasetOfFile(folder.write("export", must(exported(data, format, words)).bytes));
}

} // namespace spanfire::test
