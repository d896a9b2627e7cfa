#include "net/auth/jwt.h"

#include "model/base/time.h"
#include "net/auth/json.h"

#include <cjose/cjose.h>
#include <openssl/err.h>

#include <algorithm>
#include <array>

namespace spanfire::net {
namespace {

/// Public-key algorithms only: with "none" or HMAC, anyone who knows the public key could sign.
constexpr std::array<std::string_view, 9> kAlgorithms{"RS256", "RS384", "RS512", "PS256", "PS384",
                                                      "PS512", "ES256", "ES384", "ES512"};

/// How far the issuer's clock may be ahead of ours.
constexpr double kClockSkewSeconds = 60;

Json decodePart(std::string_view base64) {
    std::uint8_t* bytes = nullptr;
    std::size_t size = 0;
    if (!cjose_base64url_decode(base64.data(), base64.size(), &bytes, &size, nullptr))
        return nullptr;
    const std::unique_ptr<std::uint8_t, cjose_dealloc_fn_t> owned(bytes, cjose_get_dealloc());
    return parseJsonObject({reinterpret_cast<const char*>(bytes), size});
}

bool namesAudience(const json_t* claim, std::string_view audience) {
    for (std::size_t at = 0; at < json_array_size(claim); ++at)
        if (stringIn(json_array_get(claim, at)) == audience)
            return true;
    return stringIn(claim) == audience;
}

Result<void> checkClaims(const json_t* claims, const ExpectedClaims& expected, double nowSeconds) {
    if (withoutLastSlash(stringAt(claims, "iss")) != withoutLastSlash(expected.issuer))
        return fail(Errc::Malformed, "the token is from another issuer");
    if (!namesAudience(json_object_get(claims, "aud"), expected.audience))
        return fail(Errc::Malformed, "the token is for another audience");
    const auto* expiry = json_object_get(claims, "exp");
    if (!json_is_number(expiry))
        return fail(Errc::Malformed, "the token has no expiry");
    if (json_number_value(expiry) <= nowSeconds)
        return fail(Errc::Malformed, "the token has expired");
    if (json_number_value(json_object_get(claims, "nbf")) > nowSeconds + kClockSkewSeconds)
        return fail(Errc::Malformed, "the token is not valid yet");
    return {};
}

} // namespace

std::string_view withoutLastSlash(std::string_view url) {
    return url.ends_with('/') ? url.substr(0, url.size() - 1) : url;
}

Result<Jwt> readJwt(std::string_view text, const ExpectedClaims& expected, std::int64_t timeNs) {
    const auto first = text.find('.');
    const auto last = text.rfind('.');
    const bool threeParts = std::ranges::count(text, '.') == 2;
    const auto header = threeParts ? decodePart(text.substr(0, first)) : nullptr;
    const auto claims = header ? decodePart(text.substr(first + 1, last - first - 1)) : nullptr;
    if (!claims)
        return fail(Errc::Malformed, "the token is not a JSON Web Token");
    const auto algorithm = stringAt(header.get(), "alg");
    if (std::ranges::find(kAlgorithms, algorithm) == kAlgorithms.end())
        return fail(Errc::Malformed, "the token's algorithm is not allowed; use RS*, PS* or ES*");
    if (json_object_get(header.get(), "crit"))
        return fail(Errc::Malformed, "the token needs an extension that is not supported");
    SPANFIRE_TRY(checkClaims(claims.get(), expected, static_cast<double>(timeNs) / kSecondNs));
    return Jwt{std::string(text), std::string(algorithm),
               std::string(stringAt(header.get(), "kid"))};
}

struct KeySet::Key {
    std::string id;
    std::string algorithm; ///< Empty unless the issuer ties the key to one.
    bool elliptic = false;
    std::shared_ptr<cjose_jwk_t> jwk;

    bool verifies(const Jwt& token) const {
        if ((!token.keyId.empty() && !id.empty() && token.keyId != id) ||
            (!algorithm.empty() && token.algorithm != algorithm) ||
            token.algorithm.starts_with("ES") != elliptic)
            return false;
        const std::unique_ptr<cjose_jws_t, decltype(&cjose_jws_release)> jws(
            cjose_jws_import(token.text.data(), token.text.size(), nullptr), cjose_jws_release);
        const bool sound = jws && cjose_jws_verify(jws.get(), jwk.get(), nullptr);
        ERR_clear_error(); // Else this thread's next TLS call would report it.
        return sound;
    }
};

Result<KeySet> KeySet::parse(std::string_view json) {
    const auto document = parseJsonObject(json);
    const auto* list = json_object_get(document.get(), "keys");
    KeySet set;
    for (std::size_t at = 0; at < json_array_size(list); ++at) {
        auto* entry = json_array_get(list, at);
        const auto type = stringAt(entry, "kty");
        if ((type != "RSA" && type != "EC") || stringAt(entry, "use") == "enc")
            continue;
        auto* imported = cjose_jwk_import_json(entry, nullptr);
        if (!imported)
            continue;
        set.keys_.push_back(std::make_shared<const Key>(Key{std::string(stringAt(entry, "kid")),
                                                            std::string(stringAt(entry, "alg")),
                                                            type == "EC",
                                                            {imported, cjose_jwk_release}}));
    }
    if (!json_is_array(list))
        return fail(Errc::Malformed, "not a JSON Web Key set");
    return set;
}

bool KeySet::verifies(const Jwt& token) const {
    return std::ranges::any_of(keys_, [&](const auto& key) { return key->verifies(token); });
}

} // namespace spanfire::net
