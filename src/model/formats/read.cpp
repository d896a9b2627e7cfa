#include "model/formats/read.h"

#include "model/formats/io/archive.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/inflater.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/sources.h"
#include "model/formats/known_formats.h"

namespace spanfire::formats {
namespace {

/// Takes off one wrapper a call, so it recurses at most `kMaxWrappers` deep.
void unwrapAndRead(ByteSource source, Reading& reading, int wrappers, bool worthAThread) {
    if (wrappers > kMaxWrappers)
        refuse(Errc::TooLarge, "archives and compression nest deeper than the limit of {}",
               kMaxWrappers);
    Input input(std::move(source));
    const auto head = input.peek(kHeadBytes);
    const auto compression = sniffCompression(head);
    // Text may start with the two bytes of a zlib header.
    if (compression != Compression::None &&
        (compression != Compression::Zlib || looksBinary(head))) {
        auto plain = reading.unpacked(inflater(compression, input));
        return unwrapAndRead(worthAThread ? readAhead(std::move(plain)) : std::move(plain), reading,
                             wrappers + 1, false);
    }
    if (isArchive(head))
        return forEachMember(input, [&](std::string_view name, ByteSource member) {
            reading.checkpoint();
            reading.part(name, [&] {
                unwrapAndRead(reading.unpacked(std::move(member)), reading, wrappers + 1, false);
            });
        });
    if (const auto encoding = sniffWideEncoding(head))
        return unwrapAndRead(narrowed(*encoding, input), reading, wrappers + 1, false);
    input.beforeEachRead([&] { reading.checkpoint(); });
    readKnownFormat(input, reading);
}

Result<ReadReport> readSource(std::string_view name, const std::function<ByteSource()>& open,
                              std::uintmax_t sizeBytes, const ReadOptions& options,
                              const BatchSink& sink) {
    Reading reading(name, options, sink);
    try {
        reading.part("",
                     [&] { unwrapAndRead(reading.counted(open()), reading, 0, sizeBytes > kMiB); });
    } catch (const Reading::Stopped& stopped) {
        return fail(stopped.error);
    }
    return reading.finish();
}

} // namespace

Result<ReadReport> readFile(const std::filesystem::path& path, const ReadOptions& options,
                            const BatchSink& sink) {
    std::error_code unknown;
    const auto size = std::filesystem::file_size(path, unknown);
    return readSource(
        path.native(), [&] { return fileSource(path, options.stop); },
        unknown || path == "-" ? 0 : size, options, sink);
}

Result<ReadReport> readBytes(std::string_view name, std::string_view bytes,
                             const ReadOptions& options, const BatchSink& sink) {
    return readSource(name, [&] { return memorySource(bytes); }, bytes.size(), options, sink);
}

} // namespace spanfire::formats
