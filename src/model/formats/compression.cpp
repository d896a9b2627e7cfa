#include "model/formats/compression.h"

#include "model/formats/io/inflater.h"
#include "model/formats/io/refusal.h"

#include <lz4frame.h>
#include <snappy.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <algorithm>

namespace spanfire::formats {
namespace {

std::string deflateAll(std::string_view bytes, int windowBits) {
    z_stream stream{};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, windowBits, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> closer(&stream, deflateEnd);
    std::string packed;
    std::string block(std::size_t{64} << 10, '\0');
    for (int status = Z_OK; status != Z_STREAM_END;) {
        // zlib counts in 32 bits.
        const auto offered = std::min<std::size_t>(bytes.size(), 1U << 30);
        stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        stream.avail_in = static_cast<uInt>(offered);
        stream.next_out = reinterpret_cast<Bytef*>(block.data());
        stream.avail_out = static_cast<uInt>(block.size());
        status = deflate(&stream, offered == bytes.size() ? Z_FINISH : Z_NO_FLUSH);
        bytes.remove_prefix(offered - stream.avail_in);
        packed.append(block, 0, block.size() - stream.avail_out);
    }
    return packed;
}

std::string zstdAll(std::string_view bytes) {
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    const auto size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(),
                                    ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(size))
        throw std::bad_alloc();
    packed.resize(size);
    return packed;
}

std::string lz4All(std::string_view bytes) {
    std::string packed(LZ4F_compressFrameBound(bytes.size(), nullptr), '\0');
    const auto size =
        LZ4F_compressFrame(packed.data(), packed.size(), bytes.data(), bytes.size(), nullptr);
    if (LZ4F_isError(size))
        throw std::bad_alloc();
    packed.resize(size);
    return packed;
}

/// The second byte completes a checksum, and says that there is no preset dictionary.
bool hasZlibHeader(std::string_view head) {
    return head.size() >= 2 && head[0] == '\x78' &&
           std::string_view("\x01\x5e\x9c\xda").find(head[1]) != std::string_view::npos;
}

/// pzstd starts a file with a frame that is to be skipped.
bool hasZstdHeader(std::string_view head) {
    return head.starts_with("\x28\xb5\x2f\xfd") ||
           (head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "\x2a\x4d\x18");
}

} // namespace

Compression sniffCompression(std::string_view head) {
    if (head.starts_with("\x1f\x8b"))
        return Compression::Gzip;
    if (hasZstdHeader(head))
        return Compression::Zstd;
    if (head.starts_with("\x04\x22\x4d\x18"))
        return Compression::Lz4;
    if (head.starts_with(kSnappyMagic))
        return Compression::SnappyFramed;
    return hasZlibHeader(head) ? Compression::Zlib : Compression::None;
}

Result<std::string> inflate(Compression compression, std::string_view bytes,
                            std::size_t limitBytes) {
    return guarded([&] { return inflateOrRefuse(compression, bytes, limitBytes); });
}

std::string compress(Compression compression, std::string_view bytes) {
    constexpr int kGzipHeader = 16;
    switch (compression) {
    case Compression::Gzip:
        return deflateAll(bytes, MAX_WBITS + kGzipHeader);
    case Compression::Zlib:
        return deflateAll(bytes, MAX_WBITS);
    case Compression::Zstd:
        return zstdAll(bytes);
    case Compression::Lz4:
        return lz4All(bytes);
    case Compression::SnappyFramed:
        return snappyFrames(bytes);
    case Compression::SnappyBlock: {
        std::string packed;
        snappy::Compress(bytes.data(), bytes.size(), &packed);
        return packed;
    }
    case Compression::None:
        break;
    }
    return std::string(bytes);
}

} // namespace spanfire::formats
