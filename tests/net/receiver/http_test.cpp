#include "net/receiver/receiver_fixture.h"

#include <otlp_replies.pb.h>

namespace spanfire::test {
namespace {

using testing::Not;
using testing::StartsWith;

class Http : public ReceiverFixture {
protected:
    Client client() const { return {Transport::Http, endpoints}; }
    Client jsonClient() const {
        return client().header("Content-Type: Application/JSON; charset=utf-8");
    }

    static std::string head(const std::string& headers) {
        return "POST /v1/traces HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n" +
               headers + "\r\n";
    }
    static std::string whole(const std::string& body) {
        return head(fmt::format("Content-Length: {}\r\n", body.size())) + body;
    }

    const std::string span = jsonSpan("00000000000000a1");
};

TEST_F(Http, JsonIsAnsweredInJson) {
    listen();
    auto answered = jsonClient().send(Signal::Traces, span);
    EXPECT_EQ(answered.body, "{}");
    EXPECT_EQ(answered.headers["content-type"], "application/json");
    EXPECT_EQ(totals()[0], 1);

    EXPECT_THAT(jsonClient().send(Signal::Traces, jsonSpan("")).body,
                StartsWith(R"({"partialSuccess":{"rejectedSpans":"1","errorMessage":")"));
    answered = jsonClient().send(Signal::Traces, R"({"resourceSpans": [)");
    EXPECT_EQ(answered.status, 400);
    EXPECT_THAT(answered.body, StartsWith(R"({"code":3,"message":")"));
}

TEST_F(Http, AProtobufErrorIsAnRpcStatus) {
    listen();
    auto answered = client().send(Signal::Logs, "\x0a\x7f");
    EXPECT_EQ(answered.headers["content-type"], "application/x-protobuf");
    wire::otlp::RpcStatus error;
    ASSERT_TRUE(error.ParseFromString(answered.body));
    EXPECT_EQ(error.code(), 3);
    EXPECT_EQ(error.message(), lastRefusal());
    EXPECT_EQ(error.details_size(), 0) << "retry details would invite a retry";
}

TEST_F(Http, AWrongMethodTypeOrEncodingIsNamed) {
    listen();
    EXPECT_EQ(client().request("/v1/traces", "", "PUT").status, 405);
    EXPECT_THAT(lastRefusal(), HasSubstr("PUT"));
    EXPECT_EQ(client().header("Content-Type: text/plain").send(Signal::Traces, "x").status, 415);
    EXPECT_THAT(lastRefusal(), HasSubstr("text/plain"));
    EXPECT_EQ(client().encoding("br").send(Signal::Traces, "x").status, 415);
    EXPECT_THAT(lastRefusal(), HasSubstr("'br'"));
}

TEST_F(Http, AQueryOrADoubledSlashChangesNothingAndAQueryIsNeverQuoted) {
    listen();
    EXPECT_EQ(jsonClient().request("//v1/traces?tenant=a", span).status, 200);
    EXPECT_EQ(client().request("/elsewhere?token=hunter2", "").status, 404);
    EXPECT_THAT(lastRefusal(), Not(HasSubstr("hunter2")));
}

TEST_F(Http, AConnectionIsKeptAlsoAfterABadBody) {
    listen();
    auto sender = jsonClient();
    EXPECT_EQ(sender.send(Signal::Traces, "[").status, 400);
    const auto second = sender.send(Signal::Traces, span);
    EXPECT_EQ(second.status, 200);
    EXPECT_TRUE(second.reusedConnection);
}

TEST_F(Http, PipelinedRequestsAreAnsweredInOrder) {
    listen();
    RawConnection connection(*endpoints.http);
    connection.write(whole(span) + whole("[") + "HEAD /health HTTP/1.0\r\n\r\n");
    EXPECT_THAT(connection.readUntil("{}"), StartsWith("HTTP/1.1 200 OK\r\n"));
    EXPECT_THAT(connection.readUntil("\"}"), StartsWith("HTTP/1.1 400 "));
    EXPECT_THAT(connection.readToEnd(),
                testing::AllOf(StartsWith("HTTP/1.1 200 "), testing::EndsWith("\r\n\r\n")));
}

TEST_F(Http, AChunkedBodyIsReadHoweverItIsCut) {
    listen();
    RawConnection connection(*endpoints.http);
    const auto request = head("Transfer-Encoding: chunked\r\n") +
                         fmt::format("a;note=x\r\n{}\r\n{:x}\r\n{}\r\n0\r\nTrailer: x\r\n\r\n",
                                     span.substr(0, 10), span.size() - 10, span.substr(10));
    for (const char byte : request) {
        connection.write({byte});
        std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
    EXPECT_THAT(connection.readUntil("{}"), StartsWith("HTTP/1.1 200 "));
    EXPECT_EQ(totals()[0], 1);
}

TEST_F(Http, ASenderThatWritesItsWholeLargeBodyFirstStillReadsThe413) {
    settings.maxRequestBytes = 1000;
    listen();
    const std::string large(8'000'000, ' ');
    std::string chunks;
    for (int count = 0; count < 10'000; ++count)
        chunks += "10\r\n0123456789abcdef\r\n";
    for (const auto& request : {whole(large), head("Transfer-Encoding: chunked\r\n") + chunks}) {
        RawConnection connection(*endpoints.http);
        connection.write(request);
        EXPECT_THAT(connection.readToEnd(), StartsWith("HTTP/1.1 413 "));
    }
}

TEST_F(Http, ContinueIsSaidOnlyToARequestThatCanBeTaken) {
    settings.tokenFile = folder.write("token", "secret");
    settings.maxRequestBytes = 1000;
    listen();
    const auto expecting = [&](const std::string& token, std::size_t size) {
        RawConnection connection(*endpoints.http);
        connection.write(head(fmt::format("Expect: 100-continue\r\nAuthorization: Bearer {}\r\n"
                                          "Content-Length: {}\r\n",
                                          token, size)));
        return connection;
    };
    EXPECT_THAT(expecting("wrong", 10).readToEnd(), StartsWith("HTTP/1.1 401 "));
    EXPECT_THAT(expecting("secret", 1001).readToEnd(), StartsWith("HTTP/1.1 413 "));

    auto connection = expecting("secret", span.size());
    EXPECT_EQ(connection.readUntil("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
    connection.write(span);
    EXPECT_THAT(connection.readUntil("{}"), StartsWith("HTTP/1.1 200 "));
}

TEST_F(Http, WhatIsNotHttpIsRefused) {
    listen();
    const std::string endless(200'000, 'a');
    for (const auto& request :
         {std::string("hello there\r\n\r\n"), head("Content-Length: -1\r\n"),
          head("X: " + endless + "\r\n"), head("Transfer-Encoding: chunked\r\n") + "zz\r\n",
          head("Transfer-Encoding: chunked\r\n") + "1;" + endless}) {
        RawConnection connection(*endpoints.http);
        connection.write(request);
        EXPECT_THAT(connection.readToEnd(), StartsWith("HTTP/1.1 400 ")) << request.substr(0, 120);
    }
    EXPECT_EQ(jsonClient().send(Signal::Traces, span).status, 200);
}

TEST_F(Http, ABodyThatIsCutShortStoresNothing) {
    listen();
    RawConnection(*endpoints.http).write(head("Content-Length: 5000\r\n") + span);
    EXPECT_THAT(refusalNumber(1), HasSubstr("ended before"));
    EXPECT_EQ(totals(), Totals{});
}

TEST_F(Http, NoWebPageMaySendByDefault) {
    listen();
    auto page = jsonClient().header("Origin: http://localhost:3000");
    for (const auto* method : {"OPTIONS", "POST"}) {
        const auto answered = page.request("/v1/traces", span, method);
        EXPECT_EQ(answered.status, 403);
        EXPECT_FALSE(answered.headers.contains("access-control-allow-origin"));
    }
    EXPECT_THAT(lastRefusal(), HasSubstr("--cors-origin"));
    EXPECT_EQ(totals(), Totals{});
}

TEST_F(Http, ListedOriginsMaySend) {
    settings.corsOrigins = {"http://localhost:3000", "https://*.shop.example"};
    settings.tokenFile = folder.write("token", "secret");
    listen();
    const auto preflight = [&](const std::string& origin) {
        return client()
            .header("Origin: " + origin)
            .header("Access-Control-Request-Headers: authorization,content-type")
            .request("/v1/traces", "", "OPTIONS");
    };
    auto answered = preflight("https://eu.shop.example");
    EXPECT_EQ(answered.status, 204) << "a browser sends no token with a preflight";
    EXPECT_EQ(answered.headers["access-control-allow-origin"], "https://eu.shop.example");
    EXPECT_EQ(answered.headers["access-control-allow-headers"], "authorization,content-type");
    for (const auto* other : {"http://localhost:30001", "https://eushop.example",
                              "https://eu.shop.example.test", "http://eu.shop.example", "null"})
        EXPECT_EQ(preflight(other).status, 403) << other;

    auto page = jsonClient().header("Origin: http://localhost:3000");
    EXPECT_EQ(page.send(Signal::Traces, span).status, 401);
    answered = page.bearer("secret").send(Signal::Traces, span);
    EXPECT_EQ(answered.status, 200);
    EXPECT_EQ(answered.headers["access-control-allow-origin"], "http://localhost:3000");
}

} // namespace
} // namespace spanfire::test
