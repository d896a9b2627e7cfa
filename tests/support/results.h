#pragma once

#include "model/base/result.h"

#include <stdexcept>
#include <string>
#include <type_traits>

namespace spanfire::test {

/// The value of a result that must succeed. A failure ends the test with its message.
template <class T>
T must(Result<T> result) {
    if (!result)
        throw std::runtime_error(result.error().message);
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

/// The message of a result that should fail.
template <class T>
std::string errorOf(const Result<T>& result) {
    return result ? "(no error)" : result.error().message;
}

} // namespace spanfire::test
