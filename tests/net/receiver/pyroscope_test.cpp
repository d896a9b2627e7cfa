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

} // namespace
} // namespace spanfire::test
