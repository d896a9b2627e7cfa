#include "model/store/packing.h"

#include <zstd.h>

#include <memory>

namespace spanfire::store {

std::string pack(std::string_view bytes) {
    if (bytes.empty())
        return {};
    thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(
        ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context)
        throw std::bad_alloc();
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    const auto bound = ZSTD_compressBound(bytes.size());
    const auto buffer = std::make_unique_for_overwrite<char[]>(bound);
    const auto size =
        ZSTD_compress2(context.get(), buffer.get(), bound, bytes.data(), bytes.size());
    if (ZSTD_isError(size)) // With room for the worst case, only memory can be short.
        throw std::bad_alloc();
    return {buffer.get(), size};
}

Result<std::string> unpack(std::string_view packed) {
    constexpr auto kMaxBytes = std::size_t{4} << 30;
    constexpr std::size_t kMaxRatio = 1 << 15; // No zstd frame does better.
    if (packed.empty())
        return {};
    thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context)
        throw std::bad_alloc();
    const auto size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    if (size > std::min(kMaxBytes, kMaxRatio * packed.size()))
        return damaged("a block has no valid size");
    std::string bytes(size, '\0');
    if (ZSTD_decompressDCtx(context.get(), bytes.data(), size, packed.data(), packed.size()) !=
        size)
        return damaged("a block fails its checksum");
    return bytes;
}

tl::unexpected<Error> damaged(std::string_view what) {
    return fail(Errc::Malformed, "the workspace is damaged: {}", what);
}

} // namespace spanfire::store
