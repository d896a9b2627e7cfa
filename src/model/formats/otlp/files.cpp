#include "model/formats/otlp/files.h"

#include "model/formats/io/encoding.h"
#include "model/formats/io/inflater.h"
#include "model/formats/otlp/decoder.h"
#include "model/formats/otlp/detect.h"

namespace spanfire::formats::otlp {
namespace {

constexpr std::size_t kLengthBytes = 4;
constexpr Signal kSignals[] = {Signal::Traces, Signal::Profiles, Signal::Logs, Signal::Metrics};

std::size_t recordLength(std::string_view bytes) {
    std::size_t length = 0;
    for (const char byte : bytes.substr(0, kLengthBytes))
        length = length << 8 | static_cast<unsigned char>(byte);
    return length;
}

/// Two levels of length-delimited fields with small numbers, as far as the bytes reach.
bool startsAsMessage(std::string_view head) {
    const auto outer = peekField(head);
    if (!outer || outer->type != WireType::Bytes || outer->number > 2)
        return false;
    const auto body = head.substr(outer->headerBytes, outer->bodyBytes);
    const auto inner = peekField(body);
    if (outer->bodyBytes == 0)
        return true;
    return inner && inner->type == WireType::Bytes && inner->bodyBytes < outer->bodyBytes &&
           inner->number <= (outer->number == 1 ? 3 : 7);
}

void emitBinary(std::string_view bytes, ReadContext& context) {
    if (const auto signal = detectSignal(bytes))
        context.emit("otlp",
                     decodeMessage(*signal, {.bytes = bytes}, bytes, context.options().revision));
}

/// Splits profile messages that were written end to end, since joining their dictionaries would
/// shift every index. A dictionary comes either first or last in all of them.
std::vector<std::string_view> splitMessages(std::string_view bytes) {
    std::vector<std::size_t> starts;
    std::vector<std::size_t> ends;
    bool tablesAtTop = false;
    for (std::size_t at = 0; at < bytes.size();) {
        const auto field = peekField(bytes.substr(at));
        const auto left = bytes.size() - at;
        if (!field && left >= kMaxFieldHeaderBytes)
            malformed("byte {}: not an OTLP field", at);
        if (!field || field->bodyBytes > left - field->headerBytes)
            cutShort("cut short at byte {}: the OTLP field at byte {} does not end", bytes.size(),
                     at);
        const auto end = at + field->headerBytes + field->bodyBytes;
        if (field->number == 2) {
            starts.push_back(at);
            ends.push_back(end);
        }
        tablesAtTop |= field->number > 2;
        at = end;
    }
    if (starts.size() < 2 || tablesAtTop)
        return {bytes};
    auto bounds = starts[0] == 0 ? std::vector(starts.begin() + 1, starts.end())
                                 : std::vector(ends.begin(), ends.end() - 1);
    bounds.push_back(bytes.size());
    std::vector<std::string_view> messages;
    for (std::size_t start = 0; const auto end : bounds) {
        messages.push_back(bytes.substr(start, end - start));
        start = end;
    }
    return messages;
}

Json unwrapped(Json root) {
    for (const auto* key : {"trace", "result"})
        if (root[key].is(Json::Kind::Object))
            return root[key];
    return root;
}

bool holds(Json root, Signal signal) {
    return root[rootKey(signal)] || (signal == Signal::Traces && root["batches"]);
}

void emitRecord(std::string_view bytes, JsonParser& parser, ReadContext& context) {
    std::string plain;
    if (const auto compression = sniffCompression(bytes); compression != Compression::None) {
        const auto limit = std::min(context.unpackAllowance(), kMaxDocumentBytes);
        try {
            plain = inflateOrRefuse(compression, bytes, limit);
        } catch (const Refusal& refusal) {
            // A failure uses up the allowance, or each of many records could unpack up to the
            // limit.
            if (refusal.error.code == Errc::TooLarge)
                context.countUnpacked(limit + 1);
            throw;
        }
        context.countUnpacked(plain.size());
        bytes = plain;
    }
    if (bytes.starts_with('{'))
        readJson(parser.parse(bytes), bytes, context);
    else
        emitBinary(bytes, context);
}

} // namespace

bool recognizeMessage(std::string_view head) {
    return looksBinary(head) && startsAsMessage(head);
}

void readMessage(Input& input, ReadContext& context) {
    const auto messages = splitMessages(input.takeRest());
    if (messages.size() == 1)
        return emitBinary(messages[0], context);
    for (std::uint64_t number = 0; const auto message : messages)
        context.record("message", ++number, [&] { emitBinary(message, context); });
}

bool recognizeRecords(std::string_view head) {
    // A larger first byte would be a tab or a line feed, or the tag that starts a bare message.
    if (head.size() <= kLengthBytes || static_cast<unsigned char>(head[0]) > 8)
        return false;
    const auto record = head.substr(kLengthBytes, recordLength(head));
    return record.starts_with("{\"") || sniffCompression(record) != Compression::None ||
           startsAsMessage(record);
}

void readRecords(Input& input, ReadContext& context) {
    JsonParser parser;
    for (std::uint64_t number = 1; !input.atEnd(); ++number) {
        const auto bytes = at("record", number, [&] {
            const auto length = recordLength(input.take(kLengthBytes, "its length"));
            if (length > kMaxDocumentBytes)
                refuse(Errc::TooLarge, "its length of {} bytes is past the limit of {} MiB", length,
                       kMaxDocumentBytes / kMiB);
            return input.take(length, "it");
        });
        if (!bytes.empty())
            context.record("record", number, [&] { emitRecord(bytes, parser, context); });
    }
}

bool recognizeJson(Json root) {
    // An exporter writes "{}" for a batch with nothing in it.
    return (root.is(Json::Kind::Object) && root.members().empty()) ||
           std::ranges::any_of(kSignals,
                               [&](auto signal) { return holds(unwrapped(root), signal); });
}

void readJson(Json root, std::string_view text, ReadContext& context) {
    if (!recognizeJson(root))
        malformed("expected resourceSpans, resourceProfiles, resourceLogs or resourceMetrics");
    root = unwrapped(root);
    for (const auto signal : kSignals)
        if (holds(root, signal))
            context.emit("otlp", decodeMessage(signal, {.json = root}, text, std::nullopt));
}

} // namespace spanfire::formats::otlp
