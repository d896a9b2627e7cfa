// The programs' `operator new`, which gives large arrays to `platform::allocateLargeBlock`. The
// standard library's other forms of new and delete call these.

#include "model/base/platform/large_blocks.h"

#include <cstdlib>
#include <new>

// NOLINTBEGIN(cppcoreguidelines-no-malloc)
void* operator new(std::size_t bytes) {
    using namespace spanfire::platform;
    auto* block =
        bytes < kLargeBlockBytes ? std::malloc(bytes == 0 ? 1 : bytes) : allocateLargeBlock(bytes);
    if (!block)
        throw std::bad_alloc();
    return block;
}

void operator delete(void* block) noexcept {
    if (!spanfire::platform::freeLargeBlock(block))
        std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept {
    operator delete(block);
}
// NOLINTEND(cppcoreguidelines-no-malloc)
