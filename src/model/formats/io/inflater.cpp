#include "model/formats/io/inflater.h"

#include "model/formats/io/limits.h"
#include "model/formats/io/refusal.h"
#include "model/formats/io/sources.h"

#include <lz4frame.h>
#include <snappy.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <bit>

namespace spanfire::formats {
namespace {

class ZlibInflater {
public:
    explicit ZlibInflater(Input& packed) : packed_(packed) {
        constexpr int kEitherHeader = 32;
        if (inflateInit2(&stream_, MAX_WBITS + kEitherHeader) != Z_OK)
            throw std::bad_alloc();
    }
    ZlibInflater(const ZlibInflater&) = delete;
    ZlibInflater& operator=(const ZlibInflater&) = delete;
    ~ZlibInflater() { inflateEnd(&stream_); }

    std::size_t read(std::span<char> into) {
        stream_.next_out = reinterpret_cast<Bytef*>(into.data());
        stream_.avail_out = static_cast<uInt>(into.size());
        while (stream_.avail_out == into.size()) {
            if (status_ == Z_STREAM_END && !startNextMember())
                break;
            step();
        }
        return into.size() - stream_.avail_out;
    }

private:
    /// As gunzip does, this joins members and ignores padding after the last.
    bool startNextMember() {
        if (packed_.atEnd() || !packed_.peek(2).starts_with("\x1f\x8b"))
            return false;
        status_ = inflateReset(&stream_);
        return true;
    }

    /// Reports a fault one call late, so that the bytes before it are handed out first.
    void step() {
        if (status_ == Z_BUF_ERROR) {
            packed_.checkSource();
            cutShort("cut short at byte {}: the gzip data does not end", packed_.offset());
        }
        if (status_ != Z_OK)
            malformed("the gzip data is damaged before byte {}: {}", packed_.offset(),
                      stream_.msg ? stream_.msg : "it cannot be unpacked");
        const auto bytes = packed_.peek(1);
        stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
        stream_.avail_in = static_cast<uInt>(bytes.size());
        status_ = ::inflate(&stream_, Z_NO_FLUSH);
        packed_.skip(bytes.size() - stream_.avail_in);
    }

    Input& packed_;
    z_stream stream_{};
    int status_ = Z_OK;
};

class ZstdInflater {
public:
    explicit ZstdInflater(Input& packed) : packed_(packed) {
        if (!stream_)
            throw std::bad_alloc();
    }

    std::size_t read(std::span<char> into) {
        ZSTD_outBuffer out{into.data(), into.size(), 0};
        while (out.pos == 0 && !(betweenFrames_ && packed_.atEnd())) {
            const auto bytes = packed_.peek(1);
            ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
            const auto status = ZSTD_decompressStream(stream_.get(), &out, &in);
            packed_.skip(in.pos);
            if (ZSTD_isError(status))
                malformed("the zstd data is damaged after byte {}: {}", packed_.offset(),
                          ZSTD_getErrorName(status));
            betweenFrames_ = status == 0;
            if (out.pos == 0 && !betweenFrames_ && bytes.empty()) {
                packed_.checkSource();
                cutShort("cut short at byte {}: the zstd data does not end", packed_.offset());
            }
        }
        return out.pos;
    }

private:
    Input& packed_;
    std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> stream_{ZSTD_createDCtx(), ZSTD_freeDCtx};
    bool betweenFrames_ = false;
};

class Lz4Inflater {
public:
    explicit Lz4Inflater(Input& packed) : packed_(packed) {
        if (LZ4F_isError(LZ4F_createDecompressionContext(&stream_, LZ4F_VERSION)))
            throw std::bad_alloc();
    }
    Lz4Inflater(const Lz4Inflater&) = delete;
    Lz4Inflater& operator=(const Lz4Inflater&) = delete;
    ~Lz4Inflater() { LZ4F_freeDecompressionContext(stream_); }

    std::size_t read(std::span<char> into) {
        std::size_t made = 0;
        while (made == 0 && !(betweenFrames_ && packed_.atEnd())) {
            const auto bytes = packed_.peek(1);
            auto used = bytes.size();
            made = into.size();
            const auto status =
                LZ4F_decompress(stream_, into.data(), &made, bytes.data(), &used, nullptr);
            if (LZ4F_isError(status))
                malformed("the lz4 data is damaged after byte {}: {}", packed_.offset(),
                          LZ4F_getErrorName(status));
            packed_.skip(used);
            betweenFrames_ = status == 0;
            if (made == 0 && !betweenFrames_ && bytes.empty()) {
                packed_.checkSource();
                cutShort("cut short at byte {}: the lz4 data does not end", packed_.offset());
            }
        }
        return made;
    }

private:
    Input& packed_;
    LZ4F_dctx* stream_ = nullptr;
    bool betweenFrames_ = false;
};

constexpr std::size_t kSnappyChunkBytes = 65536;
constexpr unsigned kSnappyPacked = 0;
constexpr unsigned kSnappyPlain = 1;
constexpr unsigned kSnappyFirstSkippable = 0x80;

/// CRC-32C, rotated and offset as the framing format asks.
std::uint32_t snappyChecksum(std::string_view bytes) {
    static constexpr auto kTable = [] {
        std::array<std::uint32_t, 256> table{};
        for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
            table[byte] = byte;
            for (int bit = 0; bit < 8; ++bit)
                table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0x82F63B78 : 0);
        }
        return table;
    }();
    std::uint32_t crc = ~0U;
    for (const char byte : bytes)
        crc = kTable[(crc ^ static_cast<unsigned char>(byte)) & 0xFF] ^ crc >> 8;
    return std::rotr(~crc, 15) + 0xA282EAD8;
}

std::uint32_t littleEndian32(std::string_view bytes) {
    std::uint32_t word = 0;
    for (std::size_t at = 4; at-- > 0;)
        word = word << 8 | static_cast<unsigned char>(bytes[at]);
    return word;
}

[[noreturn]] void refuseInflatedSize(std::size_t limitBytes) {
    refuse(Errc::TooLarge, "it unpacks to more than the limit of {} bytes", limitBytes);
}

std::string inflateSnappyBlock(std::string_view block, std::size_t limitBytes) {
    std::size_t size = 0;
    if (snappy::GetUncompressedLength(block.data(), block.size(), &size) && size > limitBytes)
        refuseInflatedSize(limitBytes);
    std::string plain;
    if (!snappy::IsValidCompressedBuffer(block.data(), block.size()) ||
        !snappy::Uncompress(block.data(), block.size(), &plain))
        malformed("the snappy data is damaged");
    return plain;
}

class SnappyInflater {
public:
    explicit SnappyInflater(Input& packed) : packed_(packed) {}

    std::size_t read(std::span<char> into) {
        while (used_ == chunk_.size() && !packed_.atEnd())
            nextChunk();
        const auto count = chunk_.copy(into.data(), into.size(), used_);
        used_ += count;
        return count;
    }

private:
    void nextChunk() {
        const auto header = littleEndian32(packed_.take(4, "a snappy chunk's header"));
        const auto type = header & 0xFF;
        const auto body = packed_.take(header >> 8, "a snappy chunk");
        if (type >= kSnappyFirstSkippable)
            return;
        if (type > kSnappyPlain || body.size() < 4)
            malformed("the snappy data is damaged before byte {}", packed_.offset());
        chunk_ = type == kSnappyPacked ? inflateSnappyBlock(body.substr(4), kSnappyChunkBytes)
                                       : std::string(body.substr(4));
        used_ = 0;
        if (snappyChecksum(chunk_) != littleEndian32(body))
            malformed("the snappy data has a wrong checksum before byte {}", packed_.offset());
    }

    Input& packed_;
    std::string chunk_;
    std::size_t used_ = 0;
};

/// Unpacks without keeping anything.
std::size_t inflatedSize(Compression compression, std::string_view bytes, std::size_t limitBytes) {
    Input packed(memorySource(bytes));
    const auto source = inflater(compression, packed);
    std::string block(kSnappyChunkBytes, '\0');
    std::size_t size = 0;
    while (const auto count = source(block)) {
        size += count;
        if (size > limitBytes)
            refuseInflatedSize(limitBytes);
    }
    return size;
}

template <class Inflater>
ByteSource sourceOf(Input& packed) {
    return [state = std::make_shared<Inflater>(packed)](std::span<char> into) {
        return state->read(into);
    };
}

} // namespace

ByteSource inflater(Compression compression, Input& packed) {
    if (compression == Compression::Gzip || compression == Compression::Zlib)
        return sourceOf<ZlibInflater>(packed);
    if (compression == Compression::Zstd)
        return sourceOf<ZstdInflater>(packed);
    if (compression == Compression::Lz4)
        return sourceOf<Lz4Inflater>(packed);
    if (compression == Compression::SnappyFramed)
        return sourceOf<SnappyInflater>(packed);
    return [&packed](std::span<char> into) { return packed.read(into); };
}

std::string inflateOrRefuse(Compression compression, std::string_view bytes,
                            std::size_t limitBytes) {
    if (compression == Compression::SnappyBlock)
        return inflateSnappyBlock(bytes, limitBytes);
    Input packed(memorySource(bytes));
    const auto source = inflater(compression, packed);
    std::string plain;
    std::string block(kSnappyChunkBytes, '\0');
    bool measured = false;
    while (const auto count = source(block)) {
        if (count > limitBytes - plain.size())
            refuseInflatedSize(limitBytes);
        if (isSuspiciousRatio(bytes.size(), plain.size()) && !std::exchange(measured, true))
            plain.reserve(inflatedSize(compression, bytes, limitBytes));
        plain.append(block, 0, count);
    }
    return plain;
}

std::string snappyFrames(std::string_view bytes) {
    std::string framed(kSnappyMagic);
    const auto appendWord = [&](std::size_t word) {
        for (int shift = 0; shift < 32; shift += 8)
            framed += static_cast<char>(word >> shift);
    };
    for (std::size_t at = 0; at < bytes.size(); at += kSnappyChunkBytes) {
        const auto chunk = bytes.substr(at, kSnappyChunkBytes);
        const auto block = compress(Compression::SnappyBlock, chunk);
        appendWord((block.size() + 4) << 8 | kSnappyPacked);
        appendWord(snappyChecksum(chunk));
        framed += block;
    }
    return framed;
}

} // namespace spanfire::formats
