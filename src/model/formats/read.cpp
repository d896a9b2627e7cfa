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
void unwrapAndRead(ByteSource source, ReadContext& context, int wrappers, bool worthAThread) {
    if (wrappers > kMaxWrappers)
        refuse(Errc::TooLarge, "archives and compression nest deeper than the limit of {}",
               kMaxWrappers);
    Input input(std::move(source));
    const auto head = input.peek(kHeadBytes);
    const auto compression = sniffCompression(head);
    // Text may start with the two bytes of a zlib header.
    if (compression != Compression::None &&
        (compression != Compression::Zlib || looksBinary(head))) {
        auto plain = context.unpacked(inflater(compression, input));
        return unwrapAndRead(worthAThread ? readAhead(std::move(plain)) : std::move(plain), context,
                             wrappers + 1, false);
    }
    if (isArchive(head))
        return forEachMember(input, [&](std::string_view name, ByteSource member) {
            context.checkpoint();
            context.part(name, [&] {
                unwrapAndRead(context.unpacked(std::move(member)), context, wrappers + 1, false);
            });
        });
    if (const auto encoding = sniffWideEncoding(head))
        return unwrapAndRead(narrowed(*encoding, input), context, wrappers + 1, false);
    input.beforeEachRead([&] { context.checkpoint(); });
    readKnownFormat(input, context);
}

Result<ReadReport> readSource(std::string_view name, const std::function<ByteSource()>& open,
                              std::uintmax_t sizeBytes, const ReadOptions& options,
                              const BatchSink& sink) {
    ReadContext context(name, options, sink);
    try {
        context.part("",
                     [&] { unwrapAndRead(context.counted(open()), context, 0, sizeBytes > kMiB); });
    } catch (const ReadContext::Stopped& stopped) {
        return fail(stopped.error);
    }
    return context.finish();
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
