#include "model/formats/known_formats.h"

#include "model/base/text.h"
#include "model/formats/cpuprofile/cpuprofile.h"
#include "model/formats/folded/folded.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/json_stream.h"
#include "model/formats/io/limits.h"
#include "model/formats/jaeger/jaeger.h"
#include "model/formats/jfr/jfr.h"
#include "model/formats/otlp/files.h"
#include "model/formats/perf_script/perf_script.h"
#include "model/formats/pprof/pprof.h"
#include "model/formats/pprof_legacy/pprof_legacy.h"
#include "model/formats/speedscope/speedscope.h"
#include "model/formats/zipkin/zipkin.h"

namespace spanfire::formats {
namespace {

struct JsonFormat {
    bool (*recognize)(Json root);
    void (*read)(Json root, std::string_view text, ReadContext& context);
};

constexpr JsonFormat kJsonFormats[] = {
    {otlp::recognizeJson, otlp::readJson},     {cpuprofile::recognize, cpuprofile::read},
    {speedscope::recognize, speedscope::read}, {jaeger::recognize, jaeger::read},
    {zipkin::recognize, zipkin::read},
};

const JsonFormat* jsonFormatOf(Json root) {
    for (const auto& format : kJsonFormats)
        if (format.recognize(root))
            return &format;
    return nullptr;
}

void readJsonDocument(Json root, std::string_view text, ReadContext& context) {
    if (const auto* format = jsonFormatOf(root))
        return format->read(root, text, context);
    if (!jsonFormatOf(root.front()))
        refuse(Errc::Unsupported, "JSON, but not a profile, trace, log or metric format");
    // Documents gathered in an array, as by `jq -s`.
    for (std::uint64_t number = 0; const auto item : root.items())
        context.record("item", ++number, [&] {
            const auto* format = jsonFormatOf(item);
            if (!format)
                malformed("not of the same format as the first");
            format->read(item, item.serialized(), context);
        });
}

void readJsonStream(Input& input, ReadContext& context) {
    forEachJsonDocument(input, context, [&](Json root, std::string_view text) {
        readJsonDocument(root, text, context);
    });
}

struct Format {
    bool (*recognize)(std::string_view head);
    void (*read)(Input& input, ReadContext& context);
};

/// The first match wins, so those with the surest signs come first.
constexpr Format kFormats[] = {
    {jfr::recognize, jfr::read},
    {pprof_legacy::recognizeCpu, pprof_legacy::readCpu},
    {otlp::recognizeRecords, otlp::readRecords},
    {pprof::recognize, pprof::read},
    {otlp::recognizeMessage, otlp::readMessage},
    {startsAsJson, readJsonStream},
    {pprof_legacy::recognizeText, pprof_legacy::readText},
    {perf_script::recognize, perf_script::read},
    {folded::recognize, folded::read},
};

/// Files that we do not read, but that are one step from something we do.
void refuseWithAdvice(std::string_view head, const ReadContext& context) {
    const auto file = printable(shellWord(context.name()));
    if (head.starts_with("PERFILE2") || head.starts_with("2ELIFREP"))
        refuse(Errc::Unsupported,
               "a raw perf recording, which only perf can symbolize; run `perf script -i {} > "
               "perf.txt` where it was recorded, and open perf.txt",
               file);
    constexpr std::pair<std::string_view, std::string_view> kPackers[] = {{"\xfd"
                                                                           "7zXZ",
                                                                           "xz"},
                                                                          {"BZh91AY", "bzip2"}};
    for (const auto& [magic, tool] : kPackers)
        if (head.starts_with(magic))
            refuse(Errc::Unsupported, "compressed with {0}; unpack it with `{0} -d {1}`", tool,
                   file);
}

} // namespace

void readKnownFormat(Input& input, ReadContext& context) {
    if (input.peek(kByteOrderMark.size()).starts_with(kByteOrderMark))
        input.skip(kByteOrderMark.size());
    const auto head = input.peek(kHeadBytes).substr(0, kHeadBytes);
    refuseWithAdvice(head, context);
    for (const auto& format : kFormats)
        if (format.recognize(head))
            return format.read(input, context);
    if (head.size() < kHeadBytes)
        input.checkSource();
    if (head.size() < kHeadBytes && trim(head).empty())
        refuse(Errc::Unsupported, "it is empty");
    refuse(Errc::Unsupported, "not a profile, trace, log or metric format; it starts with {}",
           looksBinary(head) ? "the bytes " + toHex(head.substr(0, 8)) : excerpt(trim(head)));
}

} // namespace spanfire::formats
