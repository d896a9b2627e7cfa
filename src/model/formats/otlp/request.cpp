#include "model/formats/otlp/request.h"

#include "model/base/text.h"
#include "model/formats/io/encoding.h"
#include "model/formats/otlp/decoder.h"

namespace spanfire::formats::otlp {
namespace {

/// Unknown keys are ignored, so without this a body sent to the wrong path would vanish.
void checkSignal(Signal signal, Json root) {
    if (!root.is(Json::Kind::Object))
        malformed("expected a JSON object with the key {}", rootKey(signal));
    if (root[rootKey(signal)])
        return;
    for (const auto other : {Signal::Traces, Signal::Profiles, Signal::Logs, Signal::Metrics})
        if (root[rootKey(other)])
            malformed("expected {}, found {}", nameOf(signal), nameOf(other));
}

} // namespace

std::string_view nameOf(Signal signal) {
    constexpr std::string_view kNames[] = {"traces", "profiles", "logs", "metrics"};
    return kNames[static_cast<std::size_t>(signal)];
}

data::Batch decodeMessage(Signal signal, const Message& root, std::string_view bytes,
                          std::optional<Revision> revision) {
    Decoder decoder;
    decoder.batch.source.format = "otlp";
    switch (signal) {
    case Signal::Traces:
        decodeTraces(decoder, root);
        break;
    case Signal::Logs:
        decodeLogs(decoder, root);
        break;
    case Signal::Metrics:
        decodeMetrics(decoder, root);
        break;
    case Signal::Profiles:
        decodeProfiles(decoder, root, revision);
        if (!decoder.batch.profiles.empty())
            decoder.batch.original = bytes;
        break;
    }
    return decoder.finish();
}

Result<data::Batch> decodeRequest(Signal signal, Encoding encoding, std::string_view bytes,
                                  std::optional<Revision> revision) {
    return guarded([&] {
        if (encoding == Encoding::Protobuf)
            return decodeMessage(signal, {.bytes = bytes}, bytes, revision);
        bytes.remove_prefix(bytes.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
        JsonParser parser;
        const auto root = parser.parse(trim(bytes).empty() ? "{}" : bytes);
        checkSignal(signal, root);
        return decodeMessage(signal, {.json = root}, bytes, revision);
    });
}

} // namespace spanfire::formats::otlp
