#include "net/auth/oidc.h"

#include "model/base/time.h"
#include "model/reception/address.h"
#include "net/auth/json.h"
#include "net/client/fetch.h"

namespace spanfire::net {
namespace {

using namespace std::chrono_literals;

/// Bad tokens must not turn the receiver into a load on the issuer.
constexpr auto kBetweenFetches = 1s;
/// While the issuer is down, its known keys serve this long between tries.
constexpr auto kAfterFailedFetch = 30s;
constexpr std::size_t kMaxWaiting = 1024;

Result<std::string> fetchFromIssuer(const std::string& url, const std::stop_token& stop) {
    const auto checked = Oidc::checkUrl(url);
    SPANFIRE_TRY(checked);
    const auto parts = parseUrl(url).value();
    // A redirect from loopback could lead anywhere without TLS.
    return fetch(url, {.timeout = 10s,
                       .limitBytes = std::size_t{1} << 20,
                       .followRedirects = parts.secure,
                       .stop = stop})
        .map_error([&](const Error& error) { return within(parts.shown, error); });
}

Reply decide(const Jwt& token, const KeySet& known, const Result<KeySet>& fetched) {
    if (known.verifies(token))
        return {};
    if (fetched)
        return {Verdict::Unauthenticated, "none of the issuer's keys signed the token"};
    return {Verdict::Unavailable, "cannot get the OIDC issuer's keys: " + fetched.error().message};
}

} // namespace

Oidc::Oidc(ExpectedClaims expected, Clock::duration keyLifetime)
    : expected_(std::move(expected)), keyLifetime_(keyLifetime),
      fetcher_([this](const std::stop_token& stop) { serveWaiting(stop); }) {}

Result<void> Oidc::checkUrl(const std::string& url) {
    const auto parts = parseUrl(url);
    SPANFIRE_TRY(parts);
    if (!parts->secure && !reception::isLoopback(parts->host))
        return fail(Errc::Usage, "{} must use https, or its keys could be swapped on the way",
                    parts->shown);
    return {};
}

void Oidc::check(std::string_view token, Decided decided) {
    auto jwt = readJwt(token, expected_, nowNs());
    if (!jwt)
        return decided({Verdict::Unauthenticated, jwt.error().message});

    std::unique_lock lock(mutex_);
    const auto fresh = Clock::now() < staleAt_ ? keys_ : KeySet{};
    lock.unlock();
    if (fresh.verifies(*jwt))
        return decided({});

    lock.lock();
    if (cancelled_ || waiting_.size() >= kMaxWaiting) {
        lock.unlock();
        return decided({Verdict::Unavailable, "cannot wait for the OIDC issuer's keys now"});
    }
    waiting_.push_back({*std::move(jwt), std::move(decided)});
    wanted_.notify_one();
}

void Oidc::cancelWaiting() {
    fetcher_.request_stop();
}

void Oidc::serveWaiting(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    for (auto nextFetch = Clock::now(); !cancelled_;) {
        wanted_.wait(lock, stop, [this] { return !waiting_.empty(); });
        wanted_.wait_until(lock, stop, nextFetch, [] { return false; });
        cancelled_ = stop.stop_requested();
        // A fetch can refuse only the tokens that arrived before it began.
        auto served = std::exchange(waiting_, {});
        lock.unlock();
        const auto fetched = fetchKeys(stop);
        nextFetch = Clock::now() + kBetweenFetches;

        lock.lock();
        if (fetched)
            keys_ = *fetched;
        staleAt_ = fetched ? Clock::now() + keyLifetime_
                           : std::max(staleAt_, Clock::now() + kAfterFailedFetch);
        const auto known = keys_;
        std::erase_if(waiting_, [&](Waiting& latecomer) {
            const bool admitted = known.verifies(latecomer.token);
            if (admitted)
                served.push_back(std::move(latecomer));
            return admitted;
        });
        lock.unlock();
        for (const auto& each : served)
            each.decided(decide(each.token, known, fetched));
        lock.lock();
    }
}

Result<KeySet> Oidc::fetchKeys(const std::stop_token& stop) const {
    const auto issuer = withoutLastSlash(expected_.issuer);
    const auto discovered =
        fetchFromIssuer(fmt::format("{}/.well-known/openid-configuration", issuer), stop);
    SPANFIRE_TRY(discovered);
    const auto document = parseJsonObject(*discovered);
    if (withoutLastSlash(stringAt(document.get(), "issuer")) != issuer)
        return fail(Errc::Malformed, "its discovery document names another issuer, or none");
    return fetchFromIssuer(std::string(stringAt(document.get(), "jwks_uri")), stop)
        .and_then(KeySet::parse);
}

} // namespace spanfire::net
