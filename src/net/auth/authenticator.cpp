#include "net/auth/authenticator.h"

#include "model/base/text.h"
#include "net/auth/secret_file.h"

#include <absl/strings/escaping.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>

#include <algorithm>

namespace spanfire::net {
namespace {

Result<std::string> readToken(const std::string& path) {
    const auto text = readSecretFile(path);
    SPANFIRE_TRY(text);
    const auto token = trim(*text);
    if (token.empty())
        return fail(Errc::Malformed, "{}: the token file is empty", path);
    if (std::ranges::any_of(token, [](unsigned char each) { return each < ' ' || each > '~'; }))
        return fail(Errc::Malformed, "{}: a token must be one line of printable ASCII", path);
    return std::string(token);
}

/// Most of Pyroscope's SDKs know only basic authentication, whose password is taken as the token.
std::optional<std::string> tokenIn(std::string_view authorization) {
    const auto space = std::min(authorization.find(' '), authorization.size());
    const auto scheme = lowerCase(authorization.substr(0, space));
    const auto given = trim(authorization.substr(space));
    if (scheme == "bearer" && !given.empty())
        return std::string(given);
    if (std::string login; scheme == "basic" &&
                           absl::Base64Unescape({given.data(), given.size()}, &login) &&
                           login.find(':') != login.npos)
        return login.substr(login.find(':') + 1);
    return std::nullopt;
}

} // namespace

Result<std::unique_ptr<Authenticator>> Authenticator::create(const reception::Settings& settings) {
    auto created = std::make_unique<Authenticator>();
    if (!settings.tokenFile.empty()) {
        const auto token = readToken(settings.tokenFile);
        SPANFIRE_TRY(token);
        created->token_ = digestOf(*token);
    }
    if (!settings.oidcIssuer.empty()) {
        if (const auto url = Oidc::checkUrl(settings.oidcIssuer); !url)
            return fail(within("--oidc-issuer", url.error()));
        created->oidc_.emplace(ExpectedClaims{settings.oidcIssuer, settings.oidcAudience});
    }
    return created;
}

Authenticator::Digest Authenticator::digestOf(std::string_view token) {
    Digest digest{};
    SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
    return digest;
}

void Authenticator::check(std::string_view authorization, Oidc::Decided decided) {
    if (!token_ && !oidc_)
        return decided({});
    const auto given = tokenIn(authorization);
    if (!given)
        return decided({Verdict::Unauthenticated,
                        "no bearer token; send the header 'Authorization: Bearer TOKEN', or the "
                        "token as the password of basic authentication"});
    const auto& token = *given;
    if (token_ && CRYPTO_memcmp(digestOf(token).data(), token_->data(), token_->size()) == 0)
        return decided({});
    if (oidc_)
        return oidc_->check(token, std::move(decided));
    decided({Verdict::Unauthenticated, "wrong bearer token or password"});
}

void Authenticator::cancelWaiting() {
    if (oidc_)
        oidc_->cancelWaiting();
}

} // namespace spanfire::net
