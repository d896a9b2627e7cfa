#include "net/client/curl_handle.h"

#include "model/reception/address.h"

namespace spanfire::net {
namespace {

/// Null if libcurl cannot start, which fails every transfer.
CURL* newHandle() {
    static const auto started = curl_global_init(CURL_GLOBAL_DEFAULT);
    return started == CURLE_OK ? curl_easy_init() : nullptr;
}

} // namespace

CurlHandle::CurlHandle(const std::string& text, const Url& url)
    : easy_(newHandle(), curl_easy_cleanup) {
    set(CURLOPT_URL, text.c_str());
    set(CURLOPT_USERAGENT, "spanfire");
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    if (reception::isLoopback(url.host))
        set(CURLOPT_PROXY, "");
}

std::string CurlHandle::explain(CURLcode code) const {
    return detail_[0] ? detail_.data() : curl_easy_strerror(code);
}

} // namespace spanfire::net
