#include "net/receiver/receiver_fixture.h"

#include "net/harness/keys.h"

namespace spanfire::test {
namespace {

class Tls : public TransportFixture {
protected:
    Tls() {
        settings.tlsCert = server.certificateFile;
        settings.tlsKey = server.keyFile;
    }

    Client clientWith(const Identity& identity) const {
        return client().tls(authority.certificateFile, identity.certificateFile, identity.keyFile);
    }

    const Identity authority{folder, "authority"};
    const Identity stranger{folder, "stranger"};
    const Identity server{folder, "server", &authority};
};
ON_BOTH_TRANSPORTS(Tls);

TEST_P(Tls, ASenderThatTrustsTheCertificateIsServed) {
    listen();
    EXPECT_EQ(sendSpan(client().tls(authority.certificateFile)), status.ok);
    EXPECT_EQ(totals()[0], 1);
    EXPECT_EQ(sendSpan(client().tls(stranger.certificateFile)), -1);
    EXPECT_THAT(refusalNumber(1), HasSubstr("TLS handshake"));
}

TEST_P(Tls, ANewCertificateIsServedOnceItsKeyIsThereToo) {
    listen();
    const Identity renewed(folder, "renewed", &stranger);
    std::filesystem::rename(renewed.certificateFile, server.certificateFile);
    EXPECT_EQ(sendSpan(client().tls(authority.certificateFile)), status.ok);
    EXPECT_THAT(receiver->status().tlsObstacle, HasSubstr("does not belong to the certificate"));

    std::filesystem::rename(renewed.keyFile, server.keyFile);
    EXPECT_EQ(sendSpan(client().tls(stranger.certificateFile)), status.ok);
    EXPECT_EQ(sendSpan(client().tls(authority.certificateFile)), -1);
    EXPECT_EQ(receiver->status().tlsObstacle, "");
}

TEST_P(Tls, ANewClientAuthorityReplacesTheOld) {
    settings.tlsClientCa = folder.write("clients", readAll(authority.certificateFile));
    listen();
    const Identity member(folder, "member", &authority);
    EXPECT_EQ(sendSpan(clientWith(member)), status.ok);
    folder.write("clients", readAll(stranger.certificateFile));
    EXPECT_EQ(sendSpan(clientWith(member)), -1);
    EXPECT_EQ(sendSpan(clientWith({folder, "newcomer", &stranger})), status.ok);
}

TEST_P(Tls, APlainSenderIsRefused) {
    listen();
    EXPECT_EQ(sendSpan(client()), -1);
    EXPECT_THAT(refusalNumber(1), HasSubstr("needs TLS"));
    EXPECT_EQ(totals(), Totals{});
}

TEST_P(Tls, ASenderThatExpectsItInVainIsToldApart) {
    settings.tlsCert = settings.tlsKey = "";
    listen();
    EXPECT_EQ(sendSpan(client().tls(authority.certificateFile)), -1);
    EXPECT_THAT(refusalNumber(1), HasSubstr("insecure: true"));
}

TEST_P(Tls, MutualAdmitsOnlyCurrentCertificatesOfTheAuthority) {
    settings.tlsClientCa = authority.certificateFile;
    listen();
    EXPECT_EQ(sendSpan(client().tls(authority.certificateFile)), -1);
    EXPECT_EQ(sendSpan(clientWith({folder, "foreign", &stranger})), -1);
    EXPECT_EQ(sendSpan(clientWith({folder, "expired", &authority, -1})), -1);
    EXPECT_THAT(refusalNumber(3), HasSubstr("TLS handshake"));
    EXPECT_EQ(totals(), Totals{});

    auto member = clientWith({folder, "member", &authority});
    if (GetParam() == Transport::Http)
        member.header("Connection: close");
    EXPECT_EQ(sendSpan(member), status.ok);
    EXPECT_EQ(sendSpan(member), status.ok) << "a second connection resumes the session";
    EXPECT_EQ(totals()[0], 1);
}

TEST_P(Tls, AClientCertificateDoesNotStandInForTheToken) {
    settings.tlsClientCa = authority.certificateFile;
    settings.tokenFile = folder.write("token", "secret");
    listen();
    const Identity member(folder, "member", &authority);
    EXPECT_EQ(sendSpan(clientWith(member)), status.unauthenticated);
    EXPECT_EQ(sendSpan(clientWith(member).bearer("secret")), status.ok);
}

TEST_P(Tls, OneFileFromWindowsMayHoldKeyAndChain) {
    std::string text = "\xEF\xBB\xBF";
    for (const auto& path : {server.keyFile, server.certificateFile, authority.certificateFile})
        for (const char letter : readAll(path))
            text += letter == '\n' ? "\r\n" : std::string{letter};
    settings.tlsCert = settings.tlsKey = folder.write("all.pem", text);
    listen();
    EXPECT_EQ(sendSpan(client().tls(authority.certificateFile)), status.ok);
}

TEST_F(ReceiverFixture, ABadTlsFileIsNamedBeforeListening) {
    const Identity one(folder, "one");
    const Identity two(folder, "two");
    const struct {
        std::string certificate, key, authority, message;
    } cases[] = {
        {folder / "gone.crt", one.keyFile, "", "gone.crt: No such file"},
        {folder.path(), one.keyFile, "", "Is a directory"},
        {one.keyFile, one.certificateFile, "", "one.key: no certificate"},
        {one.certificateFile, two.certificateFile, "", "two.crt: no private key"},
        {one.certificateFile, two.keyFile, "", "two.key: this key does not belong"},
        {one.certificateFile, one.keyFile, folder.write("empty", ""), "empty: no certificate"},
    };
    for (const auto& each : cases) {
        settings.tlsCert = each.certificate;
        settings.tlsKey = each.key;
        settings.tlsClientCa = each.authority;
        EXPECT_THAT(errorOf(core::Receiver::open(settings)), HasSubstr(each.message));
    }
}

} // namespace
} // namespace spanfire::test
