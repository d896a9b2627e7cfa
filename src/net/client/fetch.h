#pragma once

#include "model/base/result.h"

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace spanfire::net {

struct ClientTls;

/// The parts of an http(s) URL that Spanfire looks at.
struct Url {
    bool secure = false;
    std::string host;       ///< Without brackets.
    std::uint16_t port = 0; ///< The scheme's, if none is given.
    std::string path;
    std::string query;
    std::string shown; ///< The whole URL less its user and password.
};

/// Whether the text starts with http:// or https://.
bool isUrl(std::string_view text);
Result<Url> parseUrl(const std::string& text);
/// Safe as a part of a path or of a query.
std::string percentEncoded(std::string_view text);

struct FetchOptions {
    /// How long the server may stay silent, before its answer or within it.
    std::chrono::milliseconds patience = std::chrono::seconds(30);
    /// For the whole exchange; zero is no limit.
    std::chrono::milliseconds timeout{0};
    std::size_t limitBytes = std::size_t{1} << 30;
    bool followRedirects = true; ///< Never from https to http.
    std::stop_token stop;
    /// Closes the connection's sending half. A Go server then ends the CPU profile that it is
    /// taking, and still answers with it.
    std::stop_token answerNow;
    /// Called several times a second on the fetching thread. The total is 0 while it is unknown.
    std::function<void(std::uint64_t doneBytes, std::uint64_t totalBytes)> progress;
    /// These two are secrets for one server, so they turn `followRedirects` off.
    std::map<std::string, std::string> headers;
    const ClientTls* tls = nullptr;
    std::optional<std::string_view> body; ///< Makes the request a POST.
};

struct HttpReply {
    int status = 0;
    std::string contentType;
    std::string body;
    std::string location; ///< Of a redirect that was not followed, as a whole URL.
    std::optional<std::chrono::seconds> retryAfter;
};

/// Keeps connections open between requests. It is for one thread at a time.
class HttpSession {
public:
    /// A reply of any status. It fails as `fetch` does, and with `Errc::Usage` if TLS is set up
    /// wrongly.
    Result<HttpReply> exchange(const std::string& url, const FetchOptions& options);

private:
    std::shared_ptr<void> multi_;
};

/// The body of a GET that is answered with 2xx. It blocks, and its errors do not name the URL.
/// `Errc::Busy` means that no connection could be made. Proxies come from the usual variables,
/// except for loopback, and SSL_CERT_FILE replaces the system's authorities.
Result<std::string> fetch(const std::string& url, const FetchOptions& options = {});

} // namespace spanfire::net
