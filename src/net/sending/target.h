#pragma once

#include "model/reception/destination.h"
#include "net/auth/tls.h"
#include "net/client/fetch.h"
#include "net/sending/headers.h"

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace spanfire::net {

/// Where and how one signal is sent, with every setting resolved. It holds secrets.
struct Target {
    formats::otlp::Signal signal{};
    reception::Protocol protocol{};
    Url url;          ///< Over HTTP, `shown` is the whole URL to post to.
    std::string name; ///< The endpoint as it may be shown: without a query or the signal's path.
    Headers headers;
    bool gzip = true;
    std::optional<bool> isPyroscope; ///< If not set, the backend is asked.
    std::chrono::milliseconds timeout{};
    std::size_t maxRequestBytes = 0;
    ClientTls tls;
    FileWatch files; ///< That `headers` and `tls` came from.
    std::function<Result<Target>()> resolveAgain;

    formats::otlp::Encoding encoding() const {
        return protocol == reception::Protocol::HttpJson ? formats::otlp::Encoding::Json
                                                         : formats::otlp::Encoding::Protobuf;
    }
};

/// An environment variable's value; empty if it is not set.
using Variables = std::function<std::string(const std::string& name)>;
std::string processVariable(const std::string& name);

/// A target for each signal that the destination takes and has an endpoint for; there is no default
/// endpoint. A setting comes from the destination, else from the signal's own OTEL_EXPORTER_OTLP_*
/// variable, else from the general one. Errors name the flag's file or the variable, and no secret.
Result<std::vector<Target>> resolveTargets(const reception::Destination& destination,
                                           const Variables& variables = processVariable);

/// What is risky about sending there, a sentence each.
std::set<std::string> exposureWarnings(std::span<const Target> targets);

} // namespace spanfire::net
