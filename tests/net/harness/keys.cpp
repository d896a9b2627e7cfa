#include "net/harness/keys.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/core_names.h>
#include <openssl/hmac.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <functional>

namespace spanfire::test {
namespace {

unsigned char* bytesIn(std::string& text) {
    return reinterpret_cast<unsigned char*>(text.data());
}

std::string base64Url(const std::string& bytes) {
    return absl::WebSafeBase64Escape(bytes);
}

std::string writePem(const std::filesystem::path& path, const std::function<void(BIO*)>& write) {
    const std::shared_ptr<BIO> file(BIO_new_file(path.c_str(), "w"), BIO_free);
    write(file.get());
    return path;
}

void addExtension(X509* certificate, int kind, const char* value) {
    auto* extension = X509V3_EXT_conf_nid(nullptr, nullptr, kind, value);
    X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
}

std::string bigEndian(const BIGNUM* number, int size) {
    std::string bytes(size, '\0');
    BN_bn2binpad(number, bytesIn(bytes), size);
    return bytes;
}

std::string parameterOf(const EVP_PKEY* key, const char* name, int size) {
    BIGNUM* number = nullptr;
    EVP_PKEY_get_bn_param(key, name, &number);
    const std::shared_ptr<BIGNUM> owned(number, BN_free);
    return base64Url(bigEndian(number, size));
}

/// JOSE writes the two numbers of an ECDSA signature side by side, not in DER.
std::string joseFromDer(std::string der) {
    const auto* start = bytesIn(der);
    const std::shared_ptr<ECDSA_SIG> signature(
        d2i_ECDSA_SIG(nullptr, &start, static_cast<long>(der.size())), ECDSA_SIG_free);
    return bigEndian(ECDSA_SIG_get0_r(signature.get()), 32) +
           bigEndian(ECDSA_SIG_get0_s(signature.get()), 32);
}

} // namespace

Identity::Identity(const TempDir& folder, const std::string& name, const Identity* issuer,
                   int validDays)
    : key_(EVP_EC_gen("P-256"), EVP_PKEY_free), certificate_(X509_new(), X509_free) {
    constexpr long kDaySeconds = 86'400;
    auto* certificate = certificate_.get();
    const auto& signer = issuer ? *issuer : *this;
    X509_set_version(certificate, X509_VERSION_3);
    ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), std::hash<std::string>{}(name));
    X509_gmtime_adj(X509_getm_notBefore(certificate), -7 * kDaySeconds);
    X509_gmtime_adj(X509_getm_notAfter(certificate), validDays * kDaySeconds);
    X509_set_pubkey(certificate, key_.get());
    X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
    X509_set_issuer_name(certificate, X509_get_subject_name(signer.certificate_.get()));
    addExtension(certificate, NID_basic_constraints, issuer ? "CA:FALSE" : "critical,CA:TRUE");
    addExtension(certificate, NID_subject_alt_name, "IP:127.0.0.1,DNS:localhost");
    X509_sign(certificate, signer.key_.get(), EVP_sha256());

    certificateFile = writePem(folder / (name + ".crt"),
                               [&](BIO* file) { PEM_write_bio_X509(file, certificate); });
    keyFile = writePem(folder / (name + ".key"), [&](BIO* file) {
        PEM_write_bio_PrivateKey(file, key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
    });
}

SigningKey::SigningKey(std::string id, std::string algorithm)
    : id_(std::move(id)), algorithm_(std::move(algorithm)),
      key_(algorithm_ == "ES256" ? EVP_EC_gen("P-256") : EVP_RSA_gen(2048), EVP_PKEY_free) {}

std::string SigningKey::jwk() const {
    if (algorithm_ == "ES256")
        return fmt::format(R"({{"kty":"EC","crv":"P-256","kid":"{}","x":"{}","y":"{}"}})", id_,
                           parameterOf(key_.get(), OSSL_PKEY_PARAM_EC_PUB_X, 32),
                           parameterOf(key_.get(), OSSL_PKEY_PARAM_EC_PUB_Y, 32));
    return fmt::format(R"({{"kty":"RSA","use":"sig","alg":"{}","kid":"{}","n":"{}","e":"{}"}})",
                       algorithm_, id_, parameterOf(key_.get(), OSSL_PKEY_PARAM_RSA_N, 256),
                       parameterOf(key_.get(), OSSL_PKEY_PARAM_RSA_E, 3));
}

std::string SigningKey::sign(const std::string& claims) const {
    auto text = base64Url(fmt::format(R"({{"alg":"{}","kid":"{}"}})", algorithm_, id_)) + "." +
                base64Url(claims);
    const std::shared_ptr<EVP_MD_CTX> digest(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_PKEY_CTX* signing = nullptr;
    EVP_DigestSignInit(digest.get(), &signing, EVP_sha256(), nullptr, key_.get());
    if (algorithm_ == "PS256") {
        EVP_PKEY_CTX_set_rsa_padding(signing, RSA_PKCS1_PSS_PADDING);
        EVP_PKEY_CTX_set_rsa_pss_saltlen(signing, RSA_PSS_SALTLEN_DIGEST);
    }
    std::string signature(256, '\0');
    auto size = signature.size();
    EVP_DigestSign(digest.get(), bytesIn(signature), &size, bytesIn(text), text.size());
    signature.resize(size);
    return text + "." + base64Url(algorithm_ == "ES256" ? joseFromDer(signature) : signature);
}

std::string symmetricToken(const std::string& header, const std::string& claims,
                           const std::string& secret) {
    auto text = base64Url(header) + "." + base64Url(claims);
    std::string signature(32, '\0');
    HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()), bytesIn(text), text.size(),
         bytesIn(signature), nullptr);
    return text + "." + (secret.empty() ? "" : base64Url(signature));
}

} // namespace spanfire::test
