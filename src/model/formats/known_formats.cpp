#include "model/formats/known_formats.h"

#include "model/base/text.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/json_stream.h"
#include "model/formats/otlp/files.h"
#include "model/formats/pprof/pprof.h"

namespace spanfire::formats {
namespace {

struct JsonFormat {
    bool (*recognize)(Json root);
    void (*read)(Json root, std::string_view text, Reading& reading);
};

constexpr JsonFormat kJsonFormats[] = {
    {otlp::recognizeJson, otlp::readJson},
};

const JsonFormat* jsonFormatOf(Json root) {
    for (const auto& format : kJsonFormats)
        if (format.recognize(root))
            return &format;
    return nullptr;
}

void readJsonDocument(Json root, std::string_view text, Reading& reading) {
    if (const auto* format = jsonFormatOf(root))
        return format->read(root, text, reading);
    if (!jsonFormatOf(root.front()))
        refuse(Errc::Unsupported, "JSON, but not a profile, trace, log or metric format");
    // Documents gathered in an array, as by `jq -s`.
    for (std::uint64_t number = 0; const auto item : root.items())
        reading.record("item", ++number, [&] {
            const auto* format = jsonFormatOf(item);
            if (!format)
                malformed("not of the same format as the first");
            format->read(item, item.serialized(), reading);
        });
}

void readJsonStream(Input& input, Reading& reading) {
    forEachJsonDocument(input, reading, [&](Json root, std::string_view text) {
        readJsonDocument(root, text, reading);
    });
}

struct Format {
    bool (*recognize)(std::string_view head);
    void (*read)(Input& input, Reading& reading);
};

/// The first match wins, so those with the surest signs come first.
constexpr Format kFormats[] = {
    {otlp::recognizeRecords, otlp::readRecords},
    {pprof::recognize, pprof::read},
    {otlp::recognizeMessage, otlp::readMessage},
    {startsAsJson, readJsonStream},
};

} // namespace

void readKnownFormat(Input& input, Reading& reading) {
    if (input.peek(kByteOrderMark.size()).starts_with(kByteOrderMark))
        input.skip(kByteOrderMark.size());
    const auto head = input.peek(kHeadBytes).substr(0, kHeadBytes);
    for (const auto& format : kFormats)
        if (format.recognize(head))
            return format.read(input, reading);
    if (head.size() < kHeadBytes)
        input.checkSource();
    if (head.size() < kHeadBytes && trim(head).empty())
        refuse(Errc::Unsupported, "it is empty");
    refuse(Errc::Unsupported, "not a profile, trace, log or metric format; it starts with {}",
           looksBinary(head) ? "the bytes " + toHex(head.substr(0, 8)) : excerpt(trim(head)));
}

} // namespace spanfire::formats
