#include "net/receiver/receiver_fixture.h"

#include "model/base/time.h"
#include "net/auth/oidc.h"
#include "net/harness/keys.h"

#include <future>

namespace spanfire::test {
namespace {

using namespace std::string_literals;

class Token : public TransportFixture {};
ON_BOTH_TRANSPORTS(Token);

TEST_P(Token, OnlyTheWholeTokenAdmits) {
    settings.tokenFile = folder.write("token", "s3cret\n");
    listen();
    EXPECT_EQ(sendSpan(client()), status.unauthenticated);
    EXPECT_THAT(lastRefusal(), HasSubstr("no bearer token"));
    for (const auto* wrong :
         {"Bearer s3cre", "Bearer s3crets", "Bearer S3CRET", "Bearer", "Basic s3cret", "s3cret"}) {
        EXPECT_EQ(sendSpan(client().header("Authorization: "s + wrong)), status.unauthenticated)
            << wrong;
        EXPECT_THAT(lastRefusal(), testing::Not(HasSubstr("s3cre")));
    }
    EXPECT_EQ(totals(), Totals{});
    EXPECT_EQ(sendSpan(client().bearer("s3cret")), status.ok);
    EXPECT_EQ(sendSpan(client().header("Authorization: bearer s3cret")), status.ok);
}

TEST_P(Token, ItMayBeThePasswordOfAnyUser) {
    settings.tokenFile = folder.write("token", "s3:cret");
    listen();
    const auto basic = [&](const char* login) {
        return sendSpan(client().header("Authorization: Basic "s + login));
    };
    EXPECT_EQ(basic("YW5uOnMzOmNyZXQ="), status.ok);          // ann:s3:cret
    EXPECT_EQ(basic("czM6Y3JldA=="), status.unauthenticated); // s3:cret
}

TEST_P(Token, TheFileIsReadAgainWhenItChanges) {
    settings.tokenFile = folder.write("token", "one");
    listen();
    EXPECT_EQ(sendSpan(client().bearer("one")), status.ok);
    folder.write("token", "");
    EXPECT_EQ(sendSpan(client().bearer("one")), status.unavailable);
    folder.write("token", "two");
    EXPECT_EQ(sendSpan(client().bearer("one")), status.unauthenticated);
    EXPECT_EQ(sendSpan(client().bearer("two")), status.ok);
}

TEST_P(Token, ALongTokenAdmits) {
    const std::string token(20'000, 't');
    settings.tokenFile = folder.write("token", token);
    listen();
    EXPECT_EQ(sendSpan(client().bearer(token)), status.ok);
}

TEST_F(ReceiverFixture, ATokenFileReadsTheSameHoweverItWasSaved) {
    for (const auto& saved :
         {" ab \n\n"s, "\xEF\xBB\xBF"s + "ab\r\n", "\xFF\xFE"s + "a\0b\0\n\0"s}) {
        receiver.reset();
        settings.tokenFile = folder.write("token", saved);
        listen();
        EXPECT_EQ(Client(Transport::Http, endpoints).bearer("ab").send(Signal::Logs, "").status,
                  200);
    }
}

TEST_F(ReceiverFixture, ATokenFileThatWouldAdmitAllOrNoneIsAnError) {
    for (const auto& [saved, message] : {std::pair{" \n", "is empty"}, {"one\ntwo", "one line"}}) {
        settings.tokenFile = folder.write("token", saved);
        EXPECT_THAT(errorOf(core::Receiver::open(settings)), HasSubstr(message));
    }
}

/// Serves discovery and a key set that a test may change.
class Issuer {
public:
    std::string url() const { return server_.url() + "/realm"; }

    void publish(const std::string& keys) { set(keys_, keys); }
    void claimToBe(const std::string& name) { set(name_, name); }

    std::string claims(const std::string& audience = R"("spanfire")",
                       std::int64_t validSeconds = 3600, const std::string& more = {}) const {
        return fmt::format(R"({{"iss":"{}","aud":{},"exp":{}{}}})", url(), audience,
                           nowNs() / kSecondNs + validSeconds, more);
    }

    std::atomic<bool> down = false;
    std::atomic<bool> stalled = false;
    std::atomic<int> asked = 0;

private:
    void set(std::string& member, const std::string& text) {
        const std::scoped_lock lock(mutex_);
        member = text;
    }

    std::string answer(const std::string& head) {
        ++asked;
        waitUntil([this] { return !stalled; });
        const std::scoped_lock lock(mutex_);
        if (down)
            return WebServer::response(500, "down for repairs");
        if (head.starts_with("GET /realm/.well-known/openid-configuration "))
            return WebServer::response(200, fmt::format(R"({{"issuer":"{}","jwks_uri":"{}/keys"}})",
                                                        name_.empty() ? url() : name_, url()));
        if (head.starts_with("GET /realm/keys "))
            return WebServer::response(200, R"({"keys":[)" + keys_ + "]}");
        return WebServer::response(404, "");
    }

    std::mutex mutex_;
    std::string keys_;
    std::string name_;
    WebServer server_{[this](const std::string& head) { return answer(head); }};
};

class OpenId : public TransportFixture {
protected:
    OpenId() {
        issuer.publish(key.jwk());
        settings.oidcIssuer = issuer.url();
        settings.oidcAudience = "spanfire";
    }
    ~OpenId() override {
        receiver.reset();
        issuer.stalled = false;
    }

    int sendWith(const std::string& token) const { return sendSpan(client().bearer(token)); }

    const SigningKey key{"first", "ES256"};
    Issuer issuer;
};
ON_BOTH_TRANSPORTS(OpenId);

TEST_P(OpenId, ASoundTokenAdmitsAndKeysAreFetchedOnce) {
    const SigningKey rsa("rsa", "RS256");
    const SigningKey pss("pss", "PS256");
    issuer.publish(fmt::format(R"({{"kty":"OKP"}},{},{},{})", key.jwk(), rsa.jwk(), pss.jwk()));
    settings.oidcIssuer += "/";
    listen();
    for (const auto* signer : {&key, &rsa, &pss})
        EXPECT_EQ(sendWith(signer->sign(issuer.claims())), status.ok);
    EXPECT_EQ(sendWith(key.sign(issuer.claims(R"(["other","spanfire"])"))), status.ok);
    EXPECT_EQ(totals()[0], 1);
    EXPECT_EQ(issuer.asked, 2) << "once for discovery, once for the keys";
}

TEST_P(OpenId, EachFlawRefusesAndIsNamed) {
    issuer.publish(key.jwk() + R"(,{"kty":"oct","kid":"shared","k":"c2VjcmV0"})");
    listen();
    const auto sound = key.sign(issuer.claims());
    const auto longer = key.sign(issuer.claims(R"("spanfire")", 7200));
    const std::pair<std::string, std::string> cases[] = {
        {"plain", "not a JSON Web Token"},
        {"a.b.c", "not a JSON Web Token"},
        {"..", "not a JSON Web Token"},
        {key.sign(issuer.claims(R"("spanfire")", -1)), "expired"},
        {key.sign(issuer.claims(R"("spanfire")", 60, R"(,"nbf":99999999999)")), "not valid yet"},
        {key.sign(fmt::format(R"({{"iss":"{}","aud":"spanfire"}})", issuer.url())), "no expiry"},
        {key.sign(issuer.claims(R"("spanfire2")")), "another audience"},
        {key.sign(issuer.claims("[]")), "another audience"},
        {key.sign(R"({"iss":"elsewhere","aud":"spanfire","exp":99999999999})"), "another issuer"},
        {symmetricToken(R"({"alg":"none"})", issuer.claims(), ""), "algorithm"},
        {symmetricToken(R"({"alg":"HS256","kid":"shared"})", issuer.claims(), "secret"),
         "algorithm"},
        {SigningKey("first", "ES256").sign(issuer.claims()), "none of the issuer's keys"},
        {longer.substr(0, longer.rfind('.')) + sound.substr(sound.rfind('.')),
         "none of the issuer's keys"},
    };
    for (const auto& [token, reason] : cases) {
        EXPECT_EQ(sendWith(token), status.unauthenticated) << reason;
        EXPECT_THAT(lastRefusal(), HasSubstr(reason));
    }
    EXPECT_EQ(sendSpan(client()), status.unauthenticated);
    EXPECT_EQ(totals(), Totals{});
}

TEST_P(OpenId, ARotatedKeyWorksAtOnceAndTheOldOneStops) {
    listen();
    EXPECT_EQ(sendWith(key.sign(issuer.claims())), status.ok);
    const SigningKey next("second", "ES256");
    issuer.publish(next.jwk());
    EXPECT_EQ(sendWith(next.sign(issuer.claims())), status.ok);
    EXPECT_EQ(sendWith(key.sign(issuer.claims())), status.unauthenticated);
}

TEST_P(OpenId, AnIssuerThatIsDownMakesNoSenderDropData) {
    listen();
    const auto token = key.sign(issuer.claims());
    issuer.down = true;
    EXPECT_EQ(sendWith(token), status.unavailable);
    EXPECT_THAT(lastRefusal(), HasSubstr("down for repairs"));
    issuer.down = false;
    EXPECT_EQ(sendWith(token), status.ok);
}

TEST_P(OpenId, DiscoveryMustNameTheIssuer) {
    issuer.claimToBe("elsewhere");
    listen();
    EXPECT_EQ(sendWith(key.sign(issuer.claims())), status.unavailable);
    EXPECT_THAT(lastRefusal(), HasSubstr("names another issuer"));
}

TEST_P(OpenId, ASlowIssuerHoldsUpNeitherOtherSendersNorStopping) {
    settings.tokenFile = folder.write("token", "secret");
    listen();
    const auto known = key.sign(issuer.claims());
    EXPECT_EQ(sendWith(known), status.ok);
    issuer.stalled = true;
    auto waiting = std::async(std::launch::async, [&] {
        return sendWith(SigningKey("second", "ES256").sign(issuer.claims()));
    });
    waitUntil([&] { return issuer.asked > 2; });

    EXPECT_EQ(sendWith(known), status.ok);
    EXPECT_EQ(sendWith("secret"), status.ok) << "the token file admits as well";
    receiver.reset();
    EXPECT_EQ(waiting.get(), status.unavailable);
}

TEST(OidcKeys, OldOnesServeWhileTheIssuerIsDownButNotOnceWithdrawn) {
    const SigningKey key("first", "ES256");
    const auto verdictAfter = [&](const std::function<void(Issuer&)>& change) {
        Issuer issuer;
        issuer.publish(key.jwk());
        net::Oidc oidc({issuer.url(), "spanfire"}, std::chrono::seconds(0));
        const auto check = [&] {
            const auto decided = std::make_shared<std::promise<net::Verdict>>();
            oidc.check(key.sign(issuer.claims()),
                       [decided](const net::Reply& reply) { decided->set_value(reply.verdict); });
            return decided->get_future().get();
        };
        EXPECT_EQ(check(), net::Verdict::Accepted);
        change(issuer);
        return check();
    };
    EXPECT_EQ(verdictAfter([](Issuer& issuer) { issuer.down = true; }), net::Verdict::Accepted);
    EXPECT_EQ(verdictAfter([](Issuer& issuer) { issuer.publish(""); }),
              net::Verdict::Unauthenticated);
}

/// Only the text is judged: nothing is fetched.
TEST(OidcKeys, TravelOverHttpsOrWithinTheMachine) {
    EXPECT_TRUE(net::Oidc::checkUrl("https://issuer.example/realm"));
    EXPECT_TRUE(net::Oidc::checkUrl("http://[::1]:8080"));
    EXPECT_THAT(errorOf(net::Oidc::checkUrl("http://issuer.example")), HasSubstr("must use https"));
    EXPECT_FALSE(net::Oidc::checkUrl("http://127.0.0.1.example"));
    EXPECT_FALSE(net::Oidc::checkUrl("issuer.example"));
}

} // namespace
} // namespace spanfire::test
