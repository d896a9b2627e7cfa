#include "model/reception/sender_setup.h"

#include "model/base/text.h"

namespace spanfire::reception {
namespace {

/// A wildcard address, such as 0.0.0.0, can be listened on but not sent to.
std::string destination(Address address) {
    if (address.host == "0.0.0.0")
        address.host = "127.0.0.1";
    else if (address.host == "::")
        address.host = "::1";
    return address.text();
}

std::string exporterSecurity(const Settings& settings) {
    std::string lines = "    tls:\n";
    lines +=
        settings.usesTls() ? "      ca_file: ${env:SPANFIRE_CA_FILE}\n" : "      insecure: true\n";
    if (!settings.tlsClientCa.empty())
        lines += "      cert_file: ${env:SPANFIRE_CLIENT_CERT_FILE}\n"
                 "      key_file: ${env:SPANFIRE_CLIENT_KEY_FILE}\n";
    if (settings.wantsBearer())
        lines += "    headers:\n      authorization: Bearer ${env:SPANFIRE_TOKEN}\n";
    return lines;
}

} // namespace

std::string urlOf(const Address& address, const Settings& settings) {
    return fmt::format("{}://{}", settings.usesTls() ? "https" : "http", destination(address));
}

std::string collectorConfiguration(const Settings& settings) {
    const auto& [grpc, http] = settings.endpoints;
    if (!grpc && !http)
        return {};
    return fmt::format(R"(# otelcol --config spanfire.yaml --feature-gates=service.profilesSupport
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 127.0.0.1:14317
        max_recv_msg_size_mib: 64
      http:
        endpoint: 127.0.0.1:14318
        max_request_body_size: 67108864
exporters:
  {0}:
    endpoint: "{1}"
    timeout: 30s
{2}service:
  telemetry:
    metrics:
      level: none
  pipelines:
    traces: {{receivers: [otlp], exporters: [{0}]}}
    profiles: {{receivers: [otlp], exporters: [{0}]}}
    logs: {{receivers: [otlp], exporters: [{0}]}}
    metrics: {{receivers: [otlp], exporters: [{0}]}}
)",
                       grpc ? "otlp_grpc/spanfire" : "otlp_http/spanfire",
                       grpc ? destination(*grpc) : urlOf(*http, settings),
                       exporterSecurity(settings));
}

std::string sdkEnvironment(const Settings& settings) {
    const auto& [grpc, http] = settings.endpoints;
    if (!grpc && !http)
        return {};
    std::string lines;
    const auto add = [&](std::string_view name, std::string_view word) {
        lines += fmt::format("export OTEL_EXPORTER_OTLP_{}={}\n", name, word);
    };
    add("ENDPOINT", shellWord(urlOf(http ? *http : *grpc, settings)));
    add("PROTOCOL", http ? "http/protobuf" : "grpc");
    if (settings.usesTls())
        add("CERTIFICATE", R"("$SPANFIRE_CA_FILE")");
    if (!settings.tlsClientCa.empty()) {
        add("CLIENT_CERTIFICATE", R"("$SPANFIRE_CLIENT_CERT_FILE")");
        add("CLIENT_KEY", R"("$SPANFIRE_CLIENT_KEY_FILE")");
    }
    if (settings.wantsBearer())
        add("HEADERS", R"("authorization=Bearer%20$SPANFIRE_TOKEN")");
    return lines;
}

} // namespace spanfire::reception
