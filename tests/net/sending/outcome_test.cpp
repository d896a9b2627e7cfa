#include "net/sending/retrying_exporter.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using namespace std::chrono_literals;
using net::GrpcResponse;
using net::HttpResponse;
using OutcomeKind = net::Outcome::Kind;

TEST(Outcome, OnlyWhatTheSpecificationListsIsRetried) {
    std::vector<int> http;
    for (int status = 200; status < 600; ++status)
        if (outcomeOf(HttpResponse{status}).kind == OutcomeKind::Later)
            http.push_back(status);
    EXPECT_THAT(http, testing::ElementsAre(429, 502, 503, 504));
    std::vector<int> grpc;
    for (int status = -1; status < 20; ++status)
        if (outcomeOf(GrpcResponse{status}).kind == OutcomeKind::Later)
            grpc.push_back(status);
    EXPECT_THAT(grpc, testing::ElementsAre(1, 4, 10, 11, 14, 15));
}

TEST(Outcome, ResourceExhaustedIsRetriedOnlyWithRetryInfo) {
    // google.rpc.Status{details: [Any{RetryInfo{2 s, 5,000,000 ns}}]}
    const std::string_view status = "\x1a\x35\x0a\x28type.googleapis.com/google.rpc.RetryInfo"
                                    "\x12\x09\x0a\x07\x08\x02\x10\xc0\x96\xb1\x02";
    const auto throttled = outcomeOf(GrpcResponse{8, "slow down", status});
    EXPECT_EQ(throttled.kind, OutcomeKind::Later);
    EXPECT_EQ(throttled.retryAfter, 2005ms);
    EXPECT_EQ(throttled.message, "gRPC RESOURCE_EXHAUSTED: slow down");
    EXPECT_EQ(outcomeOf(GrpcResponse{8}).kind, OutcomeKind::TooLarge);
}

TEST(Outcome, PartialSuccessIsReadInEachSpelling) {
    const std::string_view binary = "\x0a\x07\x08\x03\x12\x03old";
    for (const auto& outcome :
         {outcomeOf(GrpcResponse{0, "", binary}),
          outcomeOf(HttpResponse{200, "application/x-protobuf", binary}),
          outcomeOf(HttpResponse{
              200, "", R"({"partialSuccess": {"rejectedSpans": "3", "errorMessage": "old"}})"}),
          outcomeOf(HttpResponse{
              202, "",
              R"({"partial_success": {"rejected_profiles": 3, "error_message": "old"}})"})})
        EXPECT_EQ(std::tuple(outcome.kind, outcome.rejected, outcome.message),
                  std::tuple(OutcomeKind::Accepted, 3, "old"));
    EXPECT_EQ(outcomeOf(HttpResponse{200, "text/plain", "OK"}).kind, OutcomeKind::Accepted);
}

TEST(Outcome, AWrongSetupIsToldFromABadRequest) {
    const std::tuple<HttpResponse, OutcomeKind, std::string> cases[] = {
        {{400, "application/x-protobuf", "\x12\x03odd"}, OutcomeKind::Refused, "HTTP 400: odd"},
        {{500, "application/json", R"({"message": "bug"})"}, OutcomeKind::Refused, "HTTP 500: bug"},
        {{400, "", "http: request body too large"}, OutcomeKind::TooLarge, "too large"},
        {{400, "", "Client sent an HTTP request to an HTTPS server.\n"},
         OutcomeKind::Blocked,
         "HTTPS"},
        {{403, "text/html", "<html><title>No</title>"}, OutcomeKind::Blocked, "HTTP 403: No"},
        {{307}, OutcomeKind::Blocked, "redirect"},
        {{200, "text/html", "<html>Sign in"}, OutcomeKind::Blocked, "not an OTLP endpoint"},
    };
    for (const auto& [response, kind, message] : cases) {
        EXPECT_EQ(outcomeOf(response).kind, kind) << message;
        EXPECT_THAT(outcomeOf(response).message, testing::HasSubstr(message));
    }
}

TEST(RetryPause, GrowsWithJitterUpToALimitAndHonoursTheBackend) {
    EXPECT_EQ(net::retryPause(1, {}, 0), 400ms);
    EXPECT_EQ(net::retryPause(1, {}, 1), 600ms);
    EXPECT_EQ(net::retryPause(4, {}, 0.5), 4s);
    EXPECT_EQ(net::retryPause(100'000, {}, 0.5), 30s);
    EXPECT_EQ(net::retryPause(1, 90s, 0), 90s);
    EXPECT_EQ(net::retryPause(4, 1s, 0.5), 4s);
}

} // namespace
} // namespace spanfire::test
