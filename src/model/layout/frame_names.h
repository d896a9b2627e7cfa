#pragma once

#include "model/query/dataset.h"

#include <string_view>

namespace spanfire::layout {

/// A function's name without its package or namespace: "(*Server).Serve" for
/// "net/http.(*Server).Serve", "HashMap.get" for "java.util.HashMap.get".
std::string_view withoutPackage(std::string_view name);

/// What a frame takes its colour from: the package in its name, else its file, else its library.
std::string_view packageOf(const query::Dataset& data, query::FrameId frame);

/// "Kernel code", "Native code" or "Interpreted or JIT code"; empty where the profile does not
/// tell.
std::string_view kindText(query::FrameKind kind);

} // namespace spanfire::layout
