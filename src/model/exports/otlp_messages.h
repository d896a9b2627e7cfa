#pragma once

#include "model/data/batch.h"

#include <otlp_logs.pb.h>
#include <otlp_metrics.pb.h>
#include <otlp_profiles.pb.h>
#include <otlp_traces.pb.h>

#include <set>
#include <span>
#include <string>

/// Records as the OTLP message of their signal, which is also the body of its export request.
namespace spanfire::exports {

wire::otlp::TracesData tracesMessage(const data::Dictionary& dictionary,
                                     std::span<const data::Span> spans);
wire::otlp::LogsData logsMessage(const data::Dictionary& dictionary,
                                 std::span<const data::LogRecord> logs);
wire::otlp::MetricsData metricsMessage(const data::Dictionary& dictionary,
                                       std::span<const data::MetricPoint> points);

/// Adds to `dropped` what OTLP has no place for. Profiles that are `approximate` say so.
wire::otlp::ProfilesData profilesMessage(const data::Dictionary& dictionary,
                                         std::span<const data::Profile> profiles, bool approximate,
                                         std::set<std::string>& dropped);

} // namespace spanfire::exports
