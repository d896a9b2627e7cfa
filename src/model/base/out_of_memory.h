#pragma once

#include "model/base/result.h"

#include <new>

namespace spanfire {

/// Runs work that gives a `Result`, and turns a failed allocation into its error. The code is
/// `Errc::Busy`, since the input is not at fault and a sender should try again.
template <class Work>
auto catchOutOfMemory(Work&& work) -> decltype(work()) {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return fail(Error{Errc::Busy, "out of memory"}); // Short enough not to allocate.
    }
}

} // namespace spanfire
