#include "model/formats/tempo/tempo.h"

#include "model/base/text.h"
#include "model/formats/io/fields.h"
#include "model/formats/otlp/request.h"

namespace spanfire::formats::tempo {
namespace {

/// The body of the first field with this number, as far as the bytes reach. Empty if there is none.
std::string_view bodyOf(std::string_view message, std::uint32_t number) {
    for (auto field = peekField(message); field; field = peekField(message)) {
        message.remove_prefix(field->headerBytes);
        if (field->number == number && field->type == WireType::Bytes)
            return message.substr(0, field->bodyBytes);
        message.remove_prefix(std::min<std::uint64_t>(field->bodyBytes, message.size()));
    }
    return {};
}

bool startsWithField(std::string_view message, std::uint32_t number, std::uint64_t bytes) {
    const auto field = peekField(message);
    return field && field->number == number && field->type == WireType::Bytes &&
           field->bodyBytes == bytes;
}

} // namespace

/// A bare OTLP message differs only in its depth, so this goes down to the first span's ids:
/// trace, resource_spans, scope_spans, spans.
bool recognize(std::string_view head) {
    constexpr std::size_t kTraceIdBytes = 16;
    constexpr std::size_t kSpanIdBytes = 8;
    const auto span = bodyOf(bodyOf(bodyOf(bodyOf(head, 1), 1), 2), 2);
    return head.starts_with('\n') && startsWithField(span, 1, kTraceIdBytes) &&
           startsWithField(span.substr(std::min(2 + kTraceIdBytes, span.size())), 2, kSpanIdBytes);
}

void read(Input& input, ReadContext& context) {
    std::string_view trace;
    std::string_view reason;
    bool isPartial = false;
    const auto reply = input.takeRest();
    for (auto rest = reply; !rest.empty();) {
        const auto field = peekField(rest);
        if (!field || field->bodyBytes > rest.size() - field->headerBytes)
            cutShort("cut short at byte {}: the field at byte {} does not end", reply.size(),
                     reply.size() - rest.size());
        const auto body = rest.substr(field->headerBytes, field->bodyBytes);
        if (field->number == 1 && !std::exchange(trace, body).empty())
            malformed("it holds more than one reply; keep each in a file of its own");
        if (field->number == 3)
            isPartial = rest[field->headerBytes - 1] != 0;
        if (field->number == 4)
            reason = body;
        rest.remove_prefix(field->headerBytes + field->bodyBytes);
    }
    auto batch = otlp::decodeRequest(otlp::Signal::Traces, otlp::Encoding::Protobuf, trace);
    if (!batch)
        throw Refusal(batch.error());
    if (isPartial)
        context.warn(fmt::format("Tempo sent only a part of the trace: {}",
                                 printable(reason.substr(0, 200))));
    context.emit("otlp", *std::move(batch));
}

} // namespace spanfire::formats::tempo
