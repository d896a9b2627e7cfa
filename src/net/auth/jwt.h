#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

/// Signed JSON Web Tokens. No message here quotes a token.
namespace spanfire::net {

/// What a token must say of itself.
struct ExpectedClaims {
    std::string issuer;
    std::string audience;
};

/// A token whose algorithm and claims are acceptable. Its signature is still to be checked.
struct Jwt {
    std::string text;
    std::string algorithm;
    std::string keyId;
};

Result<Jwt> readJwt(std::string_view text, const ExpectedClaims& expected, std::int64_t timeNs);

/// People write an issuer with and without its last slash.
std::string_view withoutLastSlash(std::string_view url);

/// An issuer's public signing keys. Any thread may use them.
class KeySet {
public:
    /// Reads a JWK set. Keys that cannot check an allowed algorithm are left out.
    static Result<KeySet> parse(std::string_view json);

    bool verifies(const Jwt& token) const;

private:
    struct Key;
    std::vector<std::shared_ptr<const Key>> keys_;
};

} // namespace spanfire::net
