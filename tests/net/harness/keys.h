#pragma once

#include "support/files.h"

#include <openssl/types.h>

#include <memory>
#include <string>

/// Keys, certificates and tokens that are made anew for each test, with OpenSSL alone.
namespace spanfire::test {

/// A certificate for 127.0.0.1 and its key, as PEM files.
class Identity {
public:
    /// With no issuer, it is a self-signed authority. Negative days make one that has expired.
    Identity(const TempDir& folder, const std::string& name, const Identity* issuer = nullptr,
             int validDays = 1);

    std::string certificateFile;
    std::string keyFile;

private:
    std::shared_ptr<EVP_PKEY> key_;
    std::shared_ptr<X509> certificate_;
};

/// An OIDC issuer's key.
class SigningKey {
public:
    /// RS256, PS256 or ES256.
    SigningKey(std::string id, std::string algorithm);

    std::string jwk() const;
    /// A JSON Web Token with these claims.
    std::string sign(const std::string& claims) const;

private:
    std::string id_;
    std::string algorithm_;
    std::shared_ptr<EVP_PKEY> key_;
};

/// A token whose signature is an HMAC-SHA256 with this secret, or empty if there is no secret.
std::string symmetricToken(const std::string& header, const std::string& claims,
                           const std::string& secret);

} // namespace spanfire::test
