#include "model/formats/read.h"

#include "model/formats/io/archive.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/inflater.h"
#include "model/formats/io/limits.h"
#include "model/formats/io/sources.h"
#include "model/formats/known_formats.h"

namespace spanfire::formats {
namespace {

using ReadPlain = void (*)(Input&, ReadContext&);

Compression compressionOf(std::string_view head) {
    const auto compression = sniffCompression(head);
    // Text may start with the two bytes of a zlib header.
    return compression == Compression::Zlib && !looksBinary(head) ? Compression::None : compression;
}

/// Takes off one wrapper a call, so it recurses at most `kMaxWrappers` deep.
void unwrapAndRead(Input input, ReadContext& context, ReadPlain readPlain, int wrappers,
                   bool worthAThread = false) {
    if (wrappers > kMaxWrappers)
        refuse(Errc::TooLarge, "archives and compression nest deeper than the limit of {}",
               kMaxWrappers);
    const auto readInner = [&](ByteSource inner) {
        unwrapAndRead(Input(std::move(inner)), context, readPlain, wrappers + 1);
    };
    const auto head = input.peek(kHeadBytes);
    if (const auto compression = compressionOf(head); compression != Compression::None) {
        auto plain = context.unpacked(inflater(compression, input));
        return readInner(worthAThread ? readAhead(std::move(plain)) : std::move(plain));
    }
    if (isArchive(head))
        return forEachMember(input, [&](std::string_view name, ByteSource member) {
            context.checkpoint();
            context.part(name, [&] { readInner(context.unpacked(std::move(member))); });
        });
    if (const auto encoding = sniffWideEncoding(head))
        return readInner(narrowed(*encoding, input));
    input.beforeEachRead([&] { context.checkpoint(); });
    readPlain(input, context);
}

void discard(Input& input, ReadContext&) {
    while (!input.atEnd())
        input.skip(input.peek(1).size());
}

/// Whether the start of a file alone unpacks to more than the limit. Unpacking is many times
/// faster than parsing and needs no memory, so this is how a bomb is best found.
bool startsAsBomb(std::string_view start, const std::stop_token& stop) {
    const ReadOptions options{.stop = stop};
    const BatchSink noSink;
    ReadContext trial("", options, noSink);
    trial.part("", [&] {
        Input input(trial.counted(memorySource(start)));
        input.peek(start.size());
        unwrapAndRead(std::move(input), trial, discard, 0);
    });
    return trial.isOverUnpackLimit();
}

void readWhole(Input input, ReadContext& context, bool worthAThread) {
    if (const auto head = input.peek(kHeadBytes);
        compressionOf(head) != Compression::None || isArchive(head))
        context.onHighRatio([start = std::string(input.peek(kMiB)), stop = context.options().stop] {
            return startsAsBomb(start, stop);
        });
    unwrapAndRead(std::move(input), context, readKnownFormat, 0, worthAThread);
}

Result<ReadReport> readSource(ReadContext& context, const std::function<ByteSource()>& open,
                              std::uintmax_t sizeBytes) {
    try {
        context.part("",
                     [&] { readWhole(Input(context.counted(open())), context, sizeBytes > kMiB); });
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
    ReadContext context(path.native(), options, sink);
    context.setLocalFile(path);
    return readSource(
        context, [&] { return fileSource(path, options.stop); }, unknown || path == "-" ? 0 : size);
}

Result<ReadReport> readBytes(std::string_view name, std::string_view bytes,
                             const ReadOptions& options, const BatchSink& sink) {
    ReadContext context(name, options, sink);
    return readSource(context, [&] { return memorySource(bytes); }, bytes.size());
}

} // namespace spanfire::formats
