#include "model/reception/wording.h"
#include "net/receiver/receiver_fixture.h"
#include "support/form.h"

namespace spanfire::test {
namespace {

class PyroscopeRoute : public ReceiverFixture {
protected:
    Client client(std::string_view type = kFormType) const {
        return Client(Transport::Http, endpoints).header(fmt::format("Content-Type: {}", type));
    }
    static std::string gzipped(const std::string& bytes) {
        return compress(formats::Compression::Gzip, bytes);
    }

    const std::string target = "/ingest?name=shop%7Bregion%3Deu%7D&from=1790000000";
    const std::string stacks = "main;work 3\nmain 1\n";
    const std::string form = formOf({{"profile", gzipped(stacks)}});
};

TEST_F(PyroscopeRoute, AnUploadIsStoredWhenItIsAcknowledgedAndCountsOnce) {
    listen();
    EXPECT_EQ(client().request(target, form).status, 200);
    EXPECT_EQ(totals()[1], 2);
    EXPECT_THAT(query::overview(dataset()).services, testing::ElementsAre("shop"));

    EXPECT_EQ(client().encoding("gzip").request(target, gzipped(form)).status, 200);
    EXPECT_EQ(client("text/plain").request(target, stacks).status, 200);
    EXPECT_EQ(totals()[1], 2);
    EXPECT_EQ(receiver->status().of(Signal::Profiles).repeated, 4);
    EXPECT_EQ(client().request("/ingest?name=shop&from=1790000010", form).status, 200);
    EXPECT_EQ(totals()[1], 4);
}

TEST_F(PyroscopeRoute, StacksThatStartLikeZlibAreText) {
    listen();
    ASSERT_EQ(formats::sniffCompression("x^2 1"), formats::Compression::Zlib);
    EXPECT_EQ(client("text/plain").request(target, "x^2 1").status, 200);
    EXPECT_EQ(totals()[1], 1);
}

TEST_F(PyroscopeRoute, ABadUploadStoresNothingAndIsToldWhyAsText) {
    listen();
    const auto answered = client("application/x-protobuf").request(target, stacks + "main;idle\n");
    EXPECT_EQ(answered.status, 400);
    EXPECT_THAT(answered.body, HasSubstr(R"("message":"line 3: no count)"));
    EXPECT_EQ(receiver->status().of(Signal::Profiles).refused, 1);
    EXPECT_EQ(client().request(target, form, "PUT").status, 405);
    EXPECT_EQ(totals()[1], 0);
}

TEST_F(PyroscopeRoute, TheTokenAndTheOriginAreChecked) {
    settings.tokenFile = folder.write("token", "secret");
    listen();
    EXPECT_EQ(client().request(target, form).status, 401);
    EXPECT_EQ(
        client().bearer("secret").header("Origin: http://page.test").request(target, form).status,
        403);
    EXPECT_EQ(totals()[1], 0);
    EXPECT_EQ(client().bearer("secret").request(target, form).status, 200);
}

TEST_F(PyroscopeRoute, TheSizeLimitHoldsForTheBodyAndForAPartOnceInflated) {
    settings.maxRequestBytes = 4096;
    listen();
    const auto large = std::string(5000, 'f') + " 1\n";
    EXPECT_EQ(client("text/plain").request(target, large).status, 413);
    EXPECT_EQ(client("text/plain").request(target, gzipped(large)).status, 413);
    EXPECT_EQ(client().request(target, formOf({{"profile", gzipped(large)}})).status, 413);
    EXPECT_EQ(totals()[1], 0);
}

class PushRoute : public TransportFixture {
protected:
    Answered push(const std::string& body, const std::string& type = "application/proto") const {
        auto sender = client();
        if (GetParam() == Transport::Http)
            sender.header("Content-Type: " + type);
        return sender.request("/push.v1.PusherService/Push", body);
    }

    /// A request of one series with these profiles, each under 100 bytes.
    static std::string pushOf(const std::vector<std::string>& profiles) {
        const auto field = [](char tag, const std::string& bytes) {
            return std::string{tag, static_cast<char>(bytes.size())} + bytes;
        };
        std::string series;
        for (const auto& profile : profiles)
            series += field(0x12, field(0x0a, profile));
        return field(0x0a, series);
    }

    /// The type a:b, a sample of 7, and a time.
    const std::string pprof{"\n\4\10\1\20\2\22\2\20\7\62\0\62\1a\62\1b\110\1", 20};
};
ON_BOTH_TRANSPORTS(PushRoute);

TEST_P(PushRoute, AProfileIsStoredOnceAndTheReplyIsEmpty) {
    listen();
    for (int times = 0; times < 2; ++times) {
        auto answered = push(pushOf({pprof}));
        EXPECT_EQ(answered.status, status.ok);
        EXPECT_EQ(answered.body, "");
        EXPECT_EQ(answered.headers["content-type"],
                  GetParam() == Transport::Http ? "application/proto" : "application/grpc");
    }
    EXPECT_EQ(totals()[1], 1);
    EXPECT_EQ(receiver->status().of(Signal::Profiles).repeated, 1);
}

TEST_P(PushRoute, ABadProfileIsListedAmongTheRefusals) {
    listen();
    EXPECT_EQ(push(pushOf({"", pprof})).status, status.ok);
    EXPECT_EQ(totals()[1], 1);
    EXPECT_THAT(reception::describeRefusal(receiver->status().refusals.at(0)),
                testing::MatchesRegex("refused 1 record of profiles .*: profile 1: .*"));
    EXPECT_EQ(push(pushOf({""})).status, status.invalid);
}

TEST_F(PyroscopeRoute, ConnectGetsItsRepliesInJson) {
    listen();
    const auto* path = "/push.v1.PusherService/Push";
    EXPECT_EQ(client("application/json").request(path, R"({"series":[]})").body, "{}");
    auto refused = client("application/proto").request(path, "\n\5a");
    EXPECT_EQ(refused.headers["content-type"], "application/json");
    EXPECT_THAT(refused.body, HasSubstr(R"({"code":"invalid_argument","message":")"));
}

} // namespace
} // namespace spanfire::test
