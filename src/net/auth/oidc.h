#pragma once

#include "net/auth/jwt.h"
#include "net/otlp/reply.h"

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace spanfire::net {

/// Checks tokens against the keys that an OpenID Connect issuer publishes.
///
/// A token that no known key verifies waits for a fresh copy of the keys, so that a rotation
/// costs no data. While the issuer cannot be reached, such a token is asked to try again.
class Oidc {
public:
    using Decided = std::function<void(Reply)>;
    using Clock = std::chrono::steady_clock;

    /// After `keyLifetime` the keys are fetched again, so that a withdrawn one stops working.
    explicit Oidc(ExpectedClaims expected, Clock::duration keyLifetime = std::chrono::minutes(5));

    /// Keys travel over https, or within this machine.
    static Result<void> checkUrl(const std::string& url);

    /// Never waits. `decided` is called once, on this thread or on the one that fetches keys.
    void check(std::string_view token, Decided decided);

    /// Answers "try again" to every token that waits for keys, now or later.
    void cancelWaiting();

private:
    struct Waiting {
        Jwt token;
        Decided decided;
    };

    void serveWaiting(const std::stop_token& stop);
    Result<KeySet> fetchKeys(const std::stop_token& stop) const;

    ExpectedClaims expected_;
    Clock::duration keyLifetime_;
    std::mutex mutex_;
    std::condition_variable_any wanted_;
    KeySet keys_;
    Clock::time_point staleAt_;
    std::vector<Waiting> waiting_;
    bool cancelled_ = false;
    std::jthread fetcher_;
};

} // namespace spanfire::net
