#include "model/exports/otlp_common.h"
#include "model/exports/otlp_messages.h"

namespace spanfire::exports {

wire::otlp::LogsData logsMessage(const data::Dictionary& dictionary,
                                 std::span<const data::LogRecord> logs) {
    const OtlpCommon common(dictionary);
    wire::otlp::LogsData message;
    ScopeGroups groups(common, *message.mutable_resource_logs(),
                       &wire::otlp::ResourceLogs::add_scope_logs);
    for (const auto& log : logs) {
        auto& to = *groups.of(log).add_log_records();
        to.set_time_unix_nano(log.timeNs);
        to.set_observed_time_unix_nano(log.observedNs);
        to.set_severity_number(log.severity);
        to.set_severity_text(common.text(log.severityText));
        if (log.body.kind != data::ValueKind::Empty)
            common.fill(*to.mutable_body(), log.body);
        common.fill(*to.mutable_attributes(), log.attributes);
        to.set_dropped_attributes_count(log.droppedAttributes);
        to.set_flags(log.flags);
        setSpanContext(to, log.trace, log.span);
        to.set_event_name(common.text(log.eventName));
    }
    return message;
}

} // namespace spanfire::exports
