#pragma once

namespace spanfire {

/// Asks for memory that will be read soon, so that the wait for it overlaps other work.
inline void prefetch(const void* address) {
    __builtin_prefetch(address);
    asm volatile(""); // Or GCC takes the caller for a function with no effect, and drops its calls.
}

} // namespace spanfire
