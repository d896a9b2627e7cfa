#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <exception>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>

/// Inside this layer bad input throws, as it does in protozero, so that a decoder reads like its
/// schema. `guarded` turns the exception back into a `Result` at every public function.
namespace spanfire::formats {

struct Refusal : std::exception {
    enum class Kind : std::uint8_t {
        Broken,  ///< The document cannot be trusted.
        Cut,     ///< The input ends too early.
        Invalid, ///< One record makes no sense, but those around it can be read.
    };

    explicit Refusal(Error why, Kind how = Kind::Broken) : error(std::move(why)), kind(how) {}
    const char* what() const noexcept override { return error.message.c_str(); }

    Error error;
    Kind kind;
};

[[noreturn]] void throwRefusal(Errc code, Refusal::Kind kind, fmt::string_view text,
                               fmt::format_args args);

template <class... Args>
[[noreturn]] void refuse(Errc code, fmt::format_string<Args...> text, Args&&... args) {
    throwRefusal(code, Refusal::Kind::Broken, text, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void malformed(fmt::format_string<Args...> text, Args&&... args) {
    throwRefusal(Errc::Malformed, Refusal::Kind::Broken, text, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void cutShort(fmt::format_string<Args...> text, Args&&... args) {
    throwRefusal(Errc::Malformed, Refusal::Kind::Cut, text, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void invalidRecord(fmt::format_string<Args...> text, Args&&... args) {
    throwRefusal(Errc::Malformed, Refusal::Kind::Invalid, text, fmt::make_format_args(args...));
}

/// The start of some input, quoted and safe to print in a message.
std::string excerpt(std::string_view text);

/// Fails if the sum leaves 64 bits.
std::int64_t checkedSum(std::int64_t a, std::int64_t b);
std::int64_t checkedProduct(std::int64_t a, std::int64_t b);
/// The nearest whole number; fails if there is none in 64 bits.
std::int64_t checkedRound(double value);
/// `value` times `unit`. A whole value is exact, also where a double would not hold the product.
std::int64_t checkedScale(double value, std::int64_t unit);

/// Runs `work`, and starts the message of its refusal with a place such as "line 7".
template <class Work>
decltype(auto) at(std::string_view noun, std::uint64_t number, const Work& work) {
    try {
        return work();
    } catch (Refusal& refusal) {
        refusal.error = within(fmt::format("{} {}", noun, number), refusal.error);
        throw;
    }
}

inline Error outOfMemory() {
    return {Errc::TooLarge, "there is not enough memory to read it"};
}

template <class Work>
Result<std::invoke_result_t<Work>> guarded(const Work& work) {
    try {
        return work();
    } catch (const Refusal& refusal) {
        return fail(refusal.error);
    } catch (const std::bad_alloc&) {
        return fail(outOfMemory());
    }
}

} // namespace spanfire::formats
