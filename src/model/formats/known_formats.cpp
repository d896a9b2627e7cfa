#include "model/formats/known_formats.h"

#include "model/base/text.h"
#include "model/formats/bpftrace/bpftrace.h"
#include "model/formats/callgrind/callgrind.h"
#include "model/formats/chrome_trace/chrome_trace.h"
#include "model/formats/cpuprofile/cpuprofile.h"
#include "model/formats/dtrace/dtrace.h"
#include "model/formats/firefox/firefox.h"
#include "model/formats/flamebearer/flamebearer.h"
#include "model/formats/folded/folded.h"
#include "model/formats/goroutine_dump/goroutine_dump.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/json_stream.h"
#include "model/formats/io/limits.h"
#include "model/formats/jaeger/jaeger.h"
#include "model/formats/jfr/jfr.h"
#include "model/formats/otlp/files.h"
#include "model/formats/perf_data/perf_data.h"
#include "model/formats/perf_script/perf_script.h"
#include "model/formats/pprof/pprof.h"
#include "model/formats/pprof_legacy/pprof_legacy.h"
#include "model/formats/pstats/pstats.h"
#include "model/formats/python_console/python_console.h"
#include "model/formats/speedscope/speedscope.h"
#include "model/formats/stackprof/stackprof.h"
#include "model/formats/tempo/tempo.h"
#include "model/formats/unread_formats.h"
#include "model/formats/zipkin/zipkin.h"

namespace spanfire::formats {
namespace {

struct JsonFormat {
    bool (*recognize)(Json root);
    void (*read)(Json root, std::string_view text, ReadContext& context);
};

constexpr JsonFormat kJsonFormats[] = {
    {otlp::recognizeJson, otlp::readJson},       {cpuprofile::recognize, cpuprofile::read},
    {speedscope::recognize, speedscope::read},   {jaeger::recognize, jaeger::read},
    {zipkin::recognize, zipkin::read},           {chrome_trace::recognize, chrome_trace::read},
    {firefox::recognize, firefox::read},         {stackprof::recognize, stackprof::read},
    {flamebearer::recognize, flamebearer::read}, {python_console::recognize, python_console::read},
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
    forEachJsonDocument(
        input, context,
        [&](Json root, std::string_view text) { readJsonDocument(root, text, context); },
        chrome_trace::recognize);
}

struct Format {
    bool (*recognize)(std::string_view head);
    void (*read)(Input& input, ReadContext& context);
};

/// The first match wins, so those with the surest signs come first.
constexpr Format kFormats[] = {
    {jfr::recognize, jfr::read},
    {perf_data::recognize, perf_data::read},
    {pstats::recognize, pstats::read},
    {pprof_legacy::recognizeCpu, pprof_legacy::readCpu},
    {otlp::recognizeRecords, otlp::readRecords},
    {tempo::recognize, tempo::read},
    {pprof::recognize, pprof::read},
    {otlp::recognizeMessage, otlp::readMessage},
    {startsAsJson, readJsonStream},
    {pprof_legacy::recognizeText, pprof_legacy::readText},
    {callgrind::recognize, callgrind::read},
    {goroutine_dump::recognize, goroutine_dump::read},
    {bpftrace::recognize, bpftrace::read},
    {dtrace::recognize, dtrace::read},
    {python_console::isAmongOutput, readJsonStream},
    {perf_script::recognize, perf_script::read},
    {folded::recognize, folded::read},
};

} // namespace

void readKnownFormat(Input& input, ReadContext& context) {
    if (input.peek(kByteOrderMark.size()).starts_with(kByteOrderMark))
        input.skip(kByteOrderMark.size());
    const auto head = input.peek(kHeadBytes).substr(0, kHeadBytes);
    refuseIfUnread(head, context);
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
