#pragma once

#include "model/base/result.h"
#include "model/reception/settings.h"

#include <openssl/types.h>

#include <memory>
#include <optional>
#include <string>

namespace spanfire::net {

/// What a server needs for TLS, checked to fit together.
struct Tls {
    std::string certificates; ///< These three are PEM, as gRPC takes them.
    std::string key;
    std::string clientAuthorities;    ///< If there are any, a client needs a certificate.
    std::shared_ptr<SSL_CTX> context; ///< The same, as OpenSSL takes it.
};

/// Nothing if the settings ask for no TLS. Errors name the file at fault.
Result<std::optional<Tls>> loadTls(const reception::Settings& settings);

/// What a client trusts and shows, as PEM. Any may be empty.
struct ClientTls {
    std::string authorities;
    std::string certificates;
    std::string key;
};

/// Reads the files that are named, and checks that the key fits the certificate.
Result<ClientTls> loadClientTls(const std::string& authoritiesFile,
                                const std::string& certificateFile, const std::string& keyFile);

} // namespace spanfire::net
