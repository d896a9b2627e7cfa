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
/// symbolic links say.
Result<SourceText> readSource(const std::filesystem::path& folder, std::string_view recorded,
                              std::stop_token stop = {});

/// A JVM's profile names no files, but a method's class does: "com/shop/Cart.java" for
/// "com.shop.Cart$Item.add". Empty for any other function.
std::string impliedSourceFile(const query::Frame& frame);
/// As `readSource`, but the file must lie in its package's folders, since class names recur.
Result<SourceText> readImpliedSource(const std::filesystem::path& folder, std::string_view implied,
                                     std::stop_token stop = {});

} // namespace spanfire::answers
