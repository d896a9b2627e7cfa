#include "net/grpc/server_credentials.h"

#include <grpc/grpc.h>
#include <grpc/grpc_security.h>

namespace spanfire::net {
namespace {

/// Asks for the certificates at each handshake, which only gRPC's C interface offers.
class ReloadingCredentials final : public grpc::ServerCredentials {
public:
    explicit ReloadingCredentials(ServerTls& tls) : tls_(tls) {}

    void SetAuthMetadataProcessor(
        const std::shared_ptr<grpc::AuthMetadataProcessor>& /*unused*/) override {}

private:
    int AddPortToServer(const std::string& address, grpc_server* server) override {
        const auto request = tls_.current().value->clientAuthorities.empty()
                                 ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                 : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
        const std::unique_ptr<grpc_server_credentials, decltype(&grpc_server_credentials_release)>
            credentials(grpc_ssl_server_credentials_create_with_options(
                            grpc_ssl_server_credentials_create_options_using_config_fetcher(
                                request, fetchConfig, this)),
                        grpc_server_credentials_release);
        return grpc_server_add_http2_port(server, address.c_str(), credentials.get());
    }

    static grpc_ssl_certificate_config_reload_status
    fetchConfig(void* self, grpc_ssl_server_certificate_config** config) {
        auto& credentials = *static_cast<ReloadingCredentials*>(self);
        const std::scoped_lock lock(credentials.mutex_);
        const auto tls = credentials.tls_.current().value;
        if (std::exchange(credentials.given_, tls) == tls)
            return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_UNCHANGED;
        const grpc_ssl_pem_key_cert_pair pair{tls->key.c_str(), tls->certificates.c_str()};
        // gRPC aborts without authorities, even where it asks for no client certificate.
        const auto& authorities =
            tls->clientAuthorities.empty() ? tls->certificates : tls->clientAuthorities;
        *config = grpc_ssl_server_certificate_config_create(authorities.c_str(), &pair, 1);
        return GRPC_SSL_CERTIFICATE_CONFIG_RELOAD_NEW;
    }

    ServerTls& tls_;
    std::mutex mutex_;
    std::shared_ptr<const Tls> given_;
};

} // namespace

std::shared_ptr<grpc::ServerCredentials> credentialsFor(ServerTls* tls) {
    if (!tls)
        return grpc::InsecureServerCredentials();
    return std::make_shared<ReloadingCredentials>(*tls);
}

} // namespace spanfire::net
