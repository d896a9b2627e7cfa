#include "net/harness/client.h"

#include "model/base/text.h"

#include <curl/curl.h>

#include <algorithm>

namespace spanfire::test {
namespace {

std::size_t appendTo(char* bytes, std::size_t /*one*/, std::size_t size, void* text) {
    static_cast<std::string*>(text)->append(bytes, size);
    return size;
}

std::size_t noteHeader(char* bytes, std::size_t /*one*/, std::size_t size, void* answered) {
    const std::string_view line(bytes, size);
    if (const auto colon = line.find(':'); colon != line.npos)
        static_cast<Answered*>(answered)->headers[lowerCase(line.substr(0, colon))] =
            trim(line.substr(colon + 1));
    return size;
}

std::string grpcFrame(const std::string& message, bool compressed) {
    std::string frame(1, compressed ? '\1' : '\0');
    for (const int shift : {24, 16, 8, 0})
        frame += static_cast<char>(message.size() >> shift);
    return frame + message;
}

CURL* newHandle() {
    [[maybe_unused]] static const auto started = curl_global_init(CURL_GLOBAL_DEFAULT);
    return curl_easy_init();
}

} // namespace

Client::Client(Transport transport, const reception::Endpoints& endpoints)
    : grpc_(transport == Transport::Grpc),
      address_((grpc_ ? endpoints.grpc : endpoints.http).value().text()),
      curl_(newHandle(), curl_easy_cleanup) {
    auto* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 120L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "test-sender");
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, appendTo);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, noteHeader);
    if (grpc_) {
        headers_ = {"Content-Type: application/grpc", "TE: trailers"};
        curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE);
        // libcurl 7.88 fails on its second request over such a connection.
        curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    }
}

Client& Client::tls(const std::string& authority, const std::string& certificate,
                    const std::string& key) {
    secure_ = true;
    curl_easy_setopt(curl_.get(), CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_2TLS);
    curl_easy_setopt(curl_.get(), CURLOPT_CAINFO, authority.c_str());
    if (!certificate.empty()) {
        curl_easy_setopt(curl_.get(), CURLOPT_SSLCERT, certificate.c_str());
        curl_easy_setopt(curl_.get(), CURLOPT_SSLKEY, key.c_str());
    }
    return *this;
}

Client& Client::header(std::string line) {
    headers_.push_back(std::move(line));
    return *this;
}

Client& Client::encoding(const std::string& name) {
    compressed_ = true;
    return header((grpc_ ? "grpc-encoding: " : "Content-Encoding: ") + name);
}

Answered Client::send(Signal signal, const std::string& body) {
    static constexpr std::array kPaths{"/v1/traces", "/v1development/profiles", "/v1/logs",
                                       "/v1/metrics"};
    static constexpr std::array kServices{"trace.v1.Trace", "profiles.v1development.Profiles",
                                          "logs.v1.Logs", "metrics.v1.Metrics"};
    const auto at = static_cast<std::size_t>(signal);
    return request(
        grpc_ ? fmt::format("/opentelemetry.proto.collector.{}Service/Export", kServices[at])
              : kPaths[at],
        body);
}

Answered Client::request(const std::string& path, const std::string& body,
                         const std::string& method) {
    curl_slist* lines = nullptr;
    for (const auto& line : headers_)
        lines = curl_slist_append(lines, line.c_str());
    if (std::ranges::none_of(headers_, [](auto& line) { return line.starts_with("Content-Type"); }))
        lines = curl_slist_append(lines, "Content-Type: application/x-protobuf");
    const auto url = fmt::format("{}://{}{}", secure_ ? "https" : "http", address_, path);
    const auto payload = grpc_ ? grpcFrame(body, compressed_) : body;

    Answered answered;
    auto* curl = curl_.get();
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method.c_str());
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, payload.data());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(payload.size()));
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answered.body);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &answered);
    const bool whole = curl_easy_perform(curl) == CURLE_OK;
    curl_slist_free_all(lines);

    long status = 0;
    long connects = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(curl, CURLINFO_NUM_CONNECTS, &connects);
    answered.reusedConnection = connects == 0;
    if (grpc_) {
        answered.status = parseInt<int>(answered.headers["grpc-status"]).value_or(-1);
        answered.body.erase(0, 5);
    } else if (whole) {
        answered.status = static_cast<int>(status);
    }
    return answered;
}

} // namespace spanfire::test
