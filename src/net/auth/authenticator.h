#pragma once

#include "model/reception/settings.h"
#include "net/auth/oidc.h"
#include "net/auth/reloading.h"
#include "net/otlp/reply.h"

#include <array>
#include <memory>
#include <optional>
#include <string_view>

namespace spanfire::net {

/// Decides on a request's Authorization header. Where both a token file and an OIDC issuer are
/// set, either admits; with neither, everyone is admitted.
class Authenticator {
public:
    /// Reads the token file, and later again when it changes. The issuer is first asked when a
    /// token arrives.
    static Result<std::unique_ptr<Authenticator>> create(const reception::Settings& settings);

    /// Never waits for the network. `decided` is called once, on any thread.
    void check(std::string_view authorization, Oidc::Decided decided);

    /// Answers "try again" to every check that waits for the issuer, now or later.
    void cancelWaiting();

private:
    /// Comparing digests takes the same time whatever the token's length.
    using Digest = std::array<unsigned char, 32>;
    static Digest digestOf(std::string_view token);

    std::unique_ptr<Reloading<Digest>> token_;
    std::optional<Oidc> oidc_;
};

} // namespace spanfire::net
