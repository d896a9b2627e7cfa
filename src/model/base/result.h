#pragma once

#include <fmt/core.h>
#include <tl/expected.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace spanfire {

enum class Errc {
    Malformed,   ///< Input that breaks its format.
    Unsupported, ///< Input that is sound, but not something we read.
    TooLarge,    ///< Past a stated limit.
    Usage,       ///< A wrong flag, matcher or expression.
    NotFound,
    Io,   ///< The system failed, a full disk included. Trying again may work.
    Busy, ///< A lock is held or a queue is full. Trying again may work.
    Cancelled,
    Outdated, ///< A snapshot's data has left its workspace. A new snapshot will do.
};

struct Error {
    Errc code = Errc::Io;
    std::string message; ///< One line: where, what, and what was expected.
};

template <class T>
using Result = tl::expected<T, Error>;

template <class... Args>
tl::unexpected<Error> fail(Errc code, fmt::format_string<Args...> text, Args&&... args) {
    return tl::unexpected(Error{code, fmt::format(text, std::forward<Args>(args)...)});
}

inline tl::unexpected<Error> fail(Error error) {
    return tl::unexpected(std::move(error));
}

/// The same error, with its message changed to "place: message".
inline Error within(std::string_view place, const Error& error) {
    return {error.code, fmt::format("{}: {}", place, error.message)};
}

inline tl::unexpected<Error> cancelled() {
    return fail(Error{Errc::Cancelled, "cancelled"});
}

} // namespace spanfire

/// Returns the error of a failed Result to the caller.
#define SPANFIRE_TRY(...)                                                                          \
    do {                                                                                           \
        if (const auto& tried = (__VA_ARGS__); !tried)                                             \
            return ::spanfire::fail(tried.error());                                                \
    } while (false)
