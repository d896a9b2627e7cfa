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
        auto token = Reloading<Digest>::create({settings.tokenFile}, [path = settings.tokenFile] {
            return readToken(path).map(digestOf);
        });
        SPANFIRE_TRY(token);
        created->token_ = *std::move(token);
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
    const auto [digest, failure] = token_ ? token_->current() : Reloading<Digest>::Current{};
    if (digest && !failure &&
        CRYPTO_memcmp(digestOf(token).data(), digest->data(), digest->size()) == 0)
        return decided({});
    // The file may be half rewritten, or emptied to revoke its token. Nobody is admitted by it, and
    // senders keep their data. They are strangers so far, and do not learn the path.
    if (failure && (!oidc_ || std::ranges::count(token, '.') != 2))
        return decided(
            {Verdict::Unavailable, "the receiver's token file is missing, empty or not one line"});
    if (oidc_)
        return oidc_->check(token, std::move(decided));
    decided({Verdict::Unauthenticated, "wrong bearer token or password"});
}

void Authenticator::cancelWaiting() {
    if (oidc_)
        oidc_->cancelWaiting();
}

} // namespace spanfire::net
