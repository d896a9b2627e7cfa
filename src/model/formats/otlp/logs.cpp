#include "model/base/text.h"
#include "model/data/attributes.h"
#include "model/formats/otlp/decoder.h"
#include "model/formats/pprof/pprof.h"

#include <algorithm>

namespace spanfire::formats::otlp {
namespace {

using namespace data;

/// The names run SEVERITY_NUMBER_TRACE, _TRACE2, _TRACE3, _TRACE4, _DEBUG, ...
std::uint8_t severityOf(const Fields& field) {
    constexpr std::string_view kLevels[] = {"trace", "debug", "info", "warn", "error", "fatal"};
    const auto given = field.nameIfGiven();
    if (given.empty())
        return field.unsigned64() <= 4 * std::size(kLevels) ? field.unsigned32() : 0;
    const auto name = lowerCase(given.substr(given.rfind('_') + 1));
    for (std::size_t level = 0; level < std::size(kLevels); ++level)
        if (name.starts_with(kLevels[level])) {
            const auto step = parseInt<unsigned>(name.substr(kLevels[level].size())).value_or(1);
            return static_cast<std::uint8_t>(4 * level + std::clamp(step, 1U, 4U));
        }
    return 0;
}

LogRecord decodeLog(Decoder& decoder, const Message& message, std::vector<Attribute>& attributes) {
    LogRecord log;
    attributes.clear();
    for (Fields f(message); f.next();) {
        if (f.is(6, "attributes"))
            attributes.push_back(decoder.keyValue(f.message()));
        else if (f.is(1, "timeUnixNano"))
            log.timeNs = f.integer();
        else if (f.is(2, "severityNumber"))
            log.severity = severityOf(f);
        else if (f.is(3, "severityText"))
            log.severityText = decoder.string(f);
        else if (f.is(5, "body"))
            log.body = decoder.anyValue(f.message());
        else if (f.is(7, "droppedAttributesCount"))
            log.droppedAttributes = f.unsigned32();
        else if (f.is(8, "flags"))
            log.flags = f.unsigned32();
        else if (f.is(9, "traceId"))
            log.trace = f.traceId().value_or(TraceId{});
        else if (f.is(10, "spanId"))
            log.span = f.spanId().value_or(SpanId{});
        else if (f.is(11, "observedTimeUnixNano"))
            log.observedNs = f.integer();
        else if (f.is(12, "eventName"))
            log.eventName = decoder.string(f);
    }
    log.attributes = decoder.builder.attributes(attributes);
    return log;
}

/// Splunk's distributions send their profiles as log records.
bool carriesProfile(const Dictionary& dictionary, const LogRecord& log) {
    const auto* format = findAttribute(dictionary, log.attributes, "profiling.data.format");
    return format && dictionary[format->value.text] == "pprof-gzip-base64";
}

Profile carriedProfile(Decoder& decoder, const LogRecord& log) {
    const auto body = decoder.builder.dictionary()[log.body.text];
    const auto bytes = log.body.kind == ValueKind::Bytes ? std::string(body) : fromBase64(body);
    if (!bytes)
        invalidRecord("its body should be a pprof file in base64");
    auto profile = guarded([&] {
        return pprof::decodeEmbedded(*bytes, pprof::Dialect::Splunk, decoder.builder,
                                     decoder.embeddedAllowance);
    });
    if (!profile)
        invalidRecord("the pprof file in its body: {}", profile.error().message);
    profile->resource = log.resource;
    profile->scope = log.scope;
    profile->attributes = log.attributes;
    if (profile->timeNs == 0)
        profile->timeNs = log.bestTimeNs();
    return std::move(*profile);
}

} // namespace

void decodeLogs(Decoder& decoder, const Message& root) {
    std::vector<Attribute> scratch;
    decoder.forEachScope(Signal::Logs, root, [&](const ScopeGroup& group) {
        decoder.forEachRecord(group, "log record", [&](const Message& record) {
            auto log = decodeLog(decoder, record, scratch);
            log.resource = group.resource;
            log.scope = group.scope;
            if (carriesProfile(decoder.builder.dictionary(), log))
                decoder.batch.profiles.push_back(carriedProfile(decoder, log));
            else
                decoder.batch.logs.push_back(log);
        });
    });
}

} // namespace spanfire::formats::otlp
