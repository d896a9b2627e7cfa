#pragma once

#include "model/base/result.h"
#include "model/reception/settings.h"
#include "net/auth/reloading.h"

#include <openssl/types.h>

#include <memory>

#include <string>

namespace spanfire::net {

/// What a server needs for TLS, checked to fit together.
struct Tls {
    std::string certificates; ///< These three are PEM, as gRPC takes them.
    std::string key;
    std::string clientAuthorities;    ///< If there are any, a client needs a certificate.
    std::shared_ptr<SSL_CTX> context; ///< The same, as OpenSSL takes it.
};

/// Each connection gets the files as they are then; while they do not fit, the last that did.
using ServerTls = Reloading<Tls>;

/// Null if the settings ask for no TLS. Errors name the file at fault.
Result<std::unique_ptr<ServerTls>> loadTls(const reception::Settings& settings);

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
