#pragma once

#include "model/base/result.h"
#include "net/auth/tls.h"
#include "net/sending/headers.h"

#include <array>
#include <span>
#include <string>
#include <string_view>

namespace spanfire::net {

enum class BackendKind { Jaeger, Tempo, Pyroscope, Grafana };
inline constexpr std::array kBackendKinds{BackendKind::Jaeger, BackendKind::Tempo,
                                          BackendKind::Pyroscope, BackendKind::Grafana};

/// "Jaeger".
std::string_view nameOf(BackendKind kind);

/// Some backends and how to sign in to them. It is shown and saved, so it names the file or the
/// variable that holds a secret, and never holds one.
struct Connection {
    std::string name;
    std::string jaeger;
    std::string tempo;
    std::string pyroscope;
    std::string grafana;
    std::string dataSources; ///< Grafana's, by name or UID, between commas.
    std::string tenant;
    std::string tokenFile;
    std::string tokenVariable;
    std::string user;
    std::string passwordFile;
    std::string passwordVariable;
    std::string headersFile;
    std::string tlsCa;
    std::string tlsCert;
    std::string tlsKey;

    /// Without a last slash; empty if it has no such backend.
    const std::string& urlOf(BackendKind kind) const;
    std::string& urlOf(BackendKind kind);
    bool hasUrl() const;
    /// Whether it has a secret or a TLS file.
    bool hasCredentials() const;
    bool operator==(const Connection&) const = default;
};

/// One setting of a connection: a flag, a key of the saved file, and a field of the window's form.
struct ConnectionOption {
    std::string_view flag;
    std::string_view valueName; ///< "URL" and "FILE" are checked and made whole.
    std::string_view label;
    std::string_view help;
    std::string Connection::* member;

    Result<void> apply(Connection& connection, std::string_view value) const;
};

std::span<const ConnectionOption> connectionOptions();

/// A connection's secrets, read.
struct Credentials {
    Headers headers;
    Headers secrets; ///< All that a server's words must not show.
    ClientTls tls;
};

/// Errors name the file or the variable, and no secret.
Result<Credentials> loadCredentials(const Connection& connection);

} // namespace spanfire::net
