#include "net/backends/api_client.h"

#include "model/base/text.h"
#include "net/sending/outcome.h"
#include "net/sending/retrying_exporter.h"

#include <algorithm>
#include <condition_variable>
#include <random>

namespace spanfire::net {
namespace {

constexpr std::size_t kMaxReplyBytes = std::size_t{256} << 20;

std::string_view tenantHeader(const Endpoint& endpoint) {
    if (endpoint.isProxied || endpoint.kind == BackendKind::Grafana)
        return "x-grafana-org-id";
    return endpoint.kind == BackendKind::Jaeger ? "x-tenant" : "x-scope-orgid";
}

bool isBusy(int status) {
    return status == 429 || status == 502 || status == 503 || status == 504;
}

bool isWebPage(const HttpReply& reply) {
    return reply.status / 100 == 2 && reply.contentType.starts_with("text/html");
}

std::string nextStep(const Endpoint& endpoint, const HttpReply& reply) {
    if (reply.status == 401 && endpoint.credentials.headers.empty())
        return "Set up a connection with a token, a password or a tenant: see spanfire connect "
               "--help";
    if (reply.status == 401 || reply.status == 403)
        return endpoint.isProxied || endpoint.kind == BackendKind::Grafana
                   ? "Check that Grafana's token is valid, and may query the data source"
                   : "Check the token or password, and --tenant";
    if (reply.status / 100 == 3)
        return "Redirects are not followed: give the final URL, or sign in with a token";
    if (reply.status == 404 || reply.status == 405 || isWebPage(reply))
        return fmt::format("Check that this is the URL of {}'s query API", nameOf(endpoint.kind));
    if (isBusy(reply.status))
        return reply.retryAfter ? fmt::format("It asks for a pause of {} s; run this again later",
                                              reply.retryAfter->count())
                                : "Run this again later";
    return reply.status >= 500 ? "See the server's log, or try a shorter range"
                               : "Check the query, or try a shorter range";
}

Error withNextStep(Error error) {
    if (error.code == Errc::Usage)
        return {Errc::Io, error.message + ". Check --tls-ca, and --tls-cert if it wants one"};
    if (error.code == Errc::TooLarge)
        error.message += ". Try a shorter range";
    else if (error.code != Errc::Cancelled)
        error.message += ". Check the URL, and that the server is up";
    return error;
}

} // namespace

Error ApiClient::named(const Error& error) const {
    return {error.code, fmt::format("{} at {}: {}", nameOf(endpoint_.kind), endpoint_.url,
                                    withoutSecrets(error.message, endpoint_.credentials.secrets))};
}

Error ApiClient::failureOf(const HttpReply& reply) const {
    auto words = reasonIn({reply.status, reply.contentType, reply.body});
    if (reply.status / 100 == 3)
        words = "a redirect to " + reply.location.substr(0, reply.location.find_first_of("?#"));
    else if (isWebPage(reply))
        words = "a web page";
    words = quotable(std::move(words), endpoint_.credentials.secrets);
    return named({Errc::Io, fmt::format("HTTP {}{}{}. {}", reply.status, words.empty() ? "" : ": ",
                                        words, nextStep(endpoint_, reply))});
}

Result<HttpReply> ApiClient::attempt(const ApiRequest& request) {
    auto url = endpoint_.url + request.path;
    for (char mark = '?'; const auto& [name, value] : request.parameters)
        url += fmt::format("{}{}={}", std::exchange(mark, '&'), name, percentEncoded(value));
    FetchOptions fetching{.patience = options_.timeout,
                          .limitBytes = kMaxReplyBytes,
                          .followRedirects = false,
                          .stop = options_.stop,
                          .headers = request.headers,
                          .tls = &endpoint_.credentials.tls,
                          .body = request.body};
    if (!endpoint_.tenant.empty())
        fetching.headers.emplace(tenantHeader(endpoint_), endpoint_.tenant);
    fetching.headers.insert(endpoint_.credentials.headers.begin(),
                            endpoint_.credentials.headers.end());

    HttpSession session;
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
        session = std::move(idle_.back());
        idle_.pop_back();
    }
    auto reply = session.exchange(url, fetching);
    ++options_.traffic->requests;
    if (reply) {
        options_.traffic->bytes += std::ssize(reply->body);
        hasAnswered_ = true;
    }
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(session));
    return reply;
}

Result<void> ApiClient::waitOutPause() {
    std::condition_variable_any never;
    std::unique_lock lock(mutex_);
    while (Clock::now() < notBefore_ && !options_.stop.stop_requested())
        never.wait_until(lock, options_.stop, Clock::time_point(notBefore_), [] { return false; });
    return options_.stop.stop_requested() ? cancelled() : Result<void>();
}

Result<HttpReply> ApiClient::call(const ApiRequest& request) {
    const auto started = Clock::now();
    for (int failures = 1;; ++failures) {
        SPANFIRE_TRY(waitOutPause());
        auto reply = attempt(request);
        if (reply && !isWebPage(*reply) &&
            (reply->status / 100 == 2 ||
             std::ranges::count(request.alsoExpected, reply->status) > 0))
            return reply;
        const auto error = reply ? failureOf(*reply) : named(withNextStep(reply.error()));
        const bool mayPass = reply ? isBusy(reply->status)
                                   : hasAnswered_ && (reply.error().code == Errc::Busy ||
                                                      reply.error().code == Errc::Io);
        std::random_device random;
        const auto pause = retryPause(failures, reply ? reply->retryAfter : std::nullopt,
                                      std::uniform_real_distribution<double>()(random));
        if (!mayPass || Clock::now() + pause - started > options_.retryFor)
            return fail(error);
        if (options_.onRetry)
            options_.onRetry(error.message.substr(0, error.message.rfind(". ")), pause);
        const std::scoped_lock lock(mutex_);
        notBefore_ = std::max(notBefore_, Clock::now() + pause);
    }
}

} // namespace spanfire::net
