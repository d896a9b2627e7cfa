#pragma once

#include "net/client/fetch.h"

#include <curl/curl.h>

#include <array>
#include <memory>
#include <string>

namespace spanfire::net {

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

    /// Why the last transfer ended with this code.
    std::string explain(CURLcode code) const;

private:
    std::array<char, CURL_ERROR_SIZE> detail_{};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_;
};

} // namespace spanfire::net
