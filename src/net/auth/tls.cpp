#include "net/auth/tls.h"

#include "net/auth/secret_file.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <vector>

namespace spanfire::net {
namespace {

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;

auto streamOf(const std::string& text) {
    return std::unique_ptr<BIO, decltype(&BIO_free)>(
        BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
}

/// Without it, OpenSSL asks on the terminal.
int noPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*data*/) {
    return -1;
}

std::string openSslReason() {
    const char* reason = ERR_reason_error_string(ERR_peek_last_error());
    ERR_clear_error();
    return reason ? reason : "refused by OpenSSL";
}

/// Leaves the file's text in `pem`.
Result<std::vector<Certificate>> readCertificates(const std::string& path, std::string& pem) {
    SPANFIRE_TRY(readSecretFile(path).map([&](std::string text) { pem = std::move(text); }));
    const auto stream = streamOf(pem);
    std::vector<Certificate> found;
    while (auto* next = PEM_read_bio_X509(stream.get(), nullptr, noPassword, nullptr))
        found.emplace_back(next, X509_free);
    ERR_clear_error();
    if (found.empty())
        return fail(Errc::Malformed, "{}: no certificate; expected PEM (BEGIN CERTIFICATE)", path);
    return found;
}

Result<void> useCertificates(Tls& tls, const std::string& path) {
    const auto chain = readCertificates(path, tls.certificates);
    SPANFIRE_TRY(chain);
    bool taken = SSL_CTX_use_certificate(tls.context.get(), chain->front().get()) == 1;
    for (std::size_t at = 1; taken && at < chain->size(); ++at)
        taken = SSL_CTX_add1_chain_cert(tls.context.get(), (*chain)[at].get()) == 1;
    if (!taken)
        return fail(Errc::Malformed, "{}: {}", path, openSslReason());
    return {};
}

Result<void> useKey(Tls& tls, const std::string& path) {
    SPANFIRE_TRY(readSecretFile(path).map([&](std::string text) { tls.key = std::move(text); }));
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
        PEM_read_bio_PrivateKey(streamOf(tls.key).get(), nullptr, noPassword, nullptr),
        EVP_PKEY_free);
    const bool fits = key && SSL_CTX_use_PrivateKey(tls.context.get(), key.get()) == 1 &&
                      SSL_CTX_check_private_key(tls.context.get()) == 1;
    ERR_clear_error();
    if (!key)
        return fail(Errc::Malformed, "{}: no private key; expected PEM with no passphrase", path);
    if (!fits)
        return fail(Errc::Malformed, "{}: this key does not belong to the certificate", path);
    return {};
}

Result<void> requireClientCertificates(Tls& tls, const std::string& path) {
    const auto authorities = readCertificates(path, tls.clientAuthorities);
    SPANFIRE_TRY(authorities);
    auto* context = tls.context.get();
    for (const auto& authority : *authorities)
        if (X509_STORE_add_cert(SSL_CTX_get_cert_store(context), authority.get()) != 1 ||
            SSL_CTX_add_client_CA(context, authority.get()) != 1)
            return fail(Errc::Malformed, "{}: {}", path, openSslReason());
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
    // As in gRPC, an intermediate authority is trusted without its root.
    X509_VERIFY_PARAM_set_flags(SSL_CTX_get0_param(context), X509_V_FLAG_PARTIAL_CHAIN);
    // Without an id, a client's second connection fails when it resumes its session.
    static constexpr unsigned char kSessionId[] = "spanfire";
    SSL_CTX_set_session_id_context(context, kSessionId, sizeof kSessionId);
    return {};
}

Result<Tls> readTls(const reception::Settings& settings) {
    Tls tls{.context = {SSL_CTX_new(TLS_server_method()), SSL_CTX_free}};
    if (!tls.context)
        return fail(Errc::Io, "cannot set up TLS: {}", openSslReason());
    SSL_CTX_set_min_proto_version(tls.context.get(), TLS1_2_VERSION);
    SPANFIRE_TRY(useCertificates(tls, settings.tlsCert));
    SPANFIRE_TRY(useKey(tls, settings.tlsKey));
    if (!settings.tlsClientCa.empty())
        SPANFIRE_TRY(requireClientCertificates(tls, settings.tlsClientCa));
    return tls;
}

} // namespace

Result<std::unique_ptr<ServerTls>> loadTls(const reception::Settings& settings) {
    if (!settings.usesTls())
        return nullptr;
    return ServerTls::create({settings.tlsCert, settings.tlsKey, settings.tlsClientCa},
                             [settings] { return readTls(settings); });
}

Result<ClientTls> loadClientTls(const std::string& authoritiesFile,
                                const std::string& certificateFile, const std::string& keyFile) {
    std::string authorities;
    if (!authoritiesFile.empty())
        SPANFIRE_TRY(readCertificates(authoritiesFile, authorities));
    Tls own{.context = {SSL_CTX_new(TLS_client_method()), SSL_CTX_free}};
    if (!own.context)
        return fail(Errc::Io, "cannot set up TLS: {}", openSslReason());
    if (!certificateFile.empty()) {
        SPANFIRE_TRY(useCertificates(own, certificateFile));
        SPANFIRE_TRY(useKey(own, keyFile));
    }
    return ClientTls{std::move(authorities), std::move(own.certificates), std::move(own.key)};
}

} // namespace spanfire::net
