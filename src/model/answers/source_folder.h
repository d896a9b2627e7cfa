#pragma once

#include "model/base/result.h"
#include "model/query/samples/frames.h"

#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace spanfire::answers {

struct SourceText {
    std::filesystem::path path; ///< Relative to the folder.
    std::vector<std::string> lines;
    bool ambiguous = false; ///< Another file's path matches the recorded one equally well.
};

/// The file in the folder whose path ends most like the one that a profile recorded. A profile may
/// come from anyone, so nothing outside the folder is opened, whatever the path or the folder's
/// symbolic links say. Of files that match equally well, one that holds `word` is preferred.
Result<SourceText> readSource(const std::filesystem::path& folder, std::string_view recorded,
                              std::string_view word = {}, std::stop_token stop = {});

/// A JVM's profile names no files, but a method's class does: "com/shop/Cart.java" for
/// "com.shop.Cart$Item.add". Empty for any other function.
std::string impliedSourceFile(const query::Frame& frame);

/// The file of a function's lines: the recorded one or, if that is empty, the implied one. File
/// names recur, so an implied file must lie in its package's folders, and a library's file must
/// share more of its path than the name: your server.go is not that of net/http.
Result<SourceText> readSourceOf(const query::Frame& function, std::string_view recorded,
                                const std::filesystem::path& folder, std::stop_token stop = {});

} // namespace spanfire::answers
