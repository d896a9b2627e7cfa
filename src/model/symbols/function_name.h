#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Maps a compiler's or a runtime's name for some code to the function's name in the source.
namespace spanfire::symbols {

enum class Parameters { Omitted, Listed };

/// A C++ or Rust symbol as it was written, without Rust's hash. Nothing for any other name, or for
/// one that would grow past 64 KiB.
std::optional<std::string> demangled(std::string_view symbol, Parameters parameters);

/// Without the mark of a JIT compiler's tier ("JS:*f", "f_[j]", "f()[QuickJitted]") or of a
/// compiler's copy of the function ("f.isra.0", "f() [clone .cold]").
std::string_view withoutCompilerMarks(std::string_view name);

/// "shop::add" for "shop::add::h0123456789abcdef", whose ending differs from build to build.
std::string_view withoutRustHash(std::string_view name);

} // namespace spanfire::symbols
