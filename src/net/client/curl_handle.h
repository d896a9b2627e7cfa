#pragma once

#include "net/auth/tls.h"
#include "net/client/fetch.h"

#include <curl/curl.h>

#include <array>
#include <memory>
#include <string>

namespace spanfire::net {

/// Whether one side of a transfer refused the other's certificate. `detail` is from `explain`.
bool isDistrust(CURLcode code, std::string_view detail);

/// A libcurl handle with what all of our requests share. Proxies come from the usual variables,
/// except for loopback.
class CurlHandle {
public:
    /// `text` is the URL to ask, and `url` its parts.
    CurlHandle(const std::string& text, const Url& url);
    CurlHandle(const CurlHandle&) = delete;
    CurlHandle& operator=(const CurlHandle&) = delete;

    CURL* get() const { return easy_.get(); }

    template <class Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(easy_.get(), option, value);
    }

    void addHeader(std::string_view name, std::string_view value);
    /// Its authorities, if it has any, replace the system's.
    void useTls(const ClientTls& tls);
    /// The pause that the last reply's Retry-After asks for, in seconds or by a date.
    std::optional<std::chrono::seconds> retryAfter() const;

    /// Why the last transfer ended with this code.
    std::string explain(CURLcode code) const;

private:
    std::array<char, CURL_ERROR_SIZE> detail_{};
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                         curl_slist_free_all};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_;
};

} // namespace spanfire::net
