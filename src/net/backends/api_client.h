#pragma once

#include "net/backends/connection.h"
#include "net/client/fetch.h"

#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace spanfire::net {

/// One backend, directly or behind Grafana's proxy, with its secrets.
struct Endpoint {
    BackendKind kind{};
    std::string url;
    std::string tenant;
    bool isProxied = false;
    Credentials credentials;

    /// The URL and the tenant, which tell one store of data from another.
    std::string identity() const { return tenant.empty() ? url : url + " as " + tenant; }
};

struct Traffic {
    std::atomic<std::int64_t> requests = 0;
    std::atomic<std::int64_t> bytes = 0; ///< Of replies, after decompression.
};

struct ClientOptions {
    /// How long a backend that has answered before may keep failing.
    std::chrono::milliseconds retryFor = std::chrono::seconds(30);
    /// How long it may stay silent on one request.
    std::chrono::milliseconds timeout = std::chrono::minutes(2);
    std::stop_token stop;
    /// Called before each pause, with the reason for it, on any thread.
    std::function<void(const std::string& obstacle, std::chrono::milliseconds pause)> onRetry;
    std::shared_ptr<Traffic> traffic = std::make_shared<Traffic>();
};

using QueryParameters = std::vector<std::pair<std::string, std::string>>;

struct ApiRequest {
    std::string path;
    QueryParameters parameters;
    Headers headers;
    std::optional<std::string> body; ///< Makes it a POST.
    std::vector<int> alsoExpected;   ///< Statuses beside 2xx that the caller deals with.
};

/// Asks one backend, and tries again while it is busy. Any thread may call it. Redirects are never
/// followed, so credentials reach no other server.
class ApiClient {
public:
    ApiClient(Endpoint endpoint, ClientOptions options)
        : endpoint_(std::move(endpoint)), options_(std::move(options)) {}

    const Endpoint& endpoint() const { return endpoint_; }

    /// Errors name the server, its words and the next step.
    Result<HttpReply> call(const ApiRequest& request);
    /// The error for a reply that was in `alsoExpected` and turns out to be a failure.
    Error failureOf(const HttpReply& reply) const;
    /// The error with the server's name in front, and without any secret.
    Error named(const Error& error) const;

private:
    using Clock = std::chrono::steady_clock;

    Result<HttpReply> attempt(const ApiRequest& request);
    Result<void> waitOutPause();

    Endpoint endpoint_;
    ClientOptions options_;
    std::atomic<bool> hasAnswered_ = false;
    std::mutex mutex_;
    std::vector<HttpSession> idle_;
    Clock::time_point notBefore_; ///< A pause holds for all threads.
};

} // namespace spanfire::net
