#include "net/sending/target.h"
#include "support/files.h"
#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using reception::Destination;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

/// The names are without their prefix. Nothing here connects anywhere.
Result<std::vector<net::Target>>
resolved(const Destination& destination, const std::map<std::string, std::string>& variables = {}) {
    return net::resolveTargets(destination, [&](const std::string& name) {
        for (const auto& [suffix, value] : variables)
            if (name == "OTEL_EXPORTER_OTLP_" + suffix)
                return value;
        return std::string();
    });
}

std::vector<std::string> placesOf(const Result<std::vector<net::Target>>& targets) {
    std::vector<std::string> places;
    for (const auto& target : must(targets))
        places.push_back(fmt::format("{} {}", nameOf(target.protocol), target.url.shown));
    return places;
}

TEST(Targets, OnlyTheGeneralEndpointGetsTheSignalsPath) {
    EXPECT_THAT(placesOf(resolved({}, {{"ENDPOINT", "http://all.test:1/base/"},
                                       {"LOGS_ENDPOINT", "https://logs.test/in?k=v"},
                                       {"METRICS_PROTOCOL", "http/json"},
                                       {"TRACES_ENDPOINT", " "}})),
                ElementsAre("http/protobuf http://all.test:1/base/v1/traces",
                            "http/protobuf http://all.test:1/base/v1development/profiles",
                            "http/protobuf https://logs.test/in?k=v",
                            "http/json http://all.test:1/base/v1/metrics"));
    const auto alone = must(resolved({}, {{"PROFILES_ENDPOINT", "http://p.test/in?key=secret"}}));
    ASSERT_EQ(alone.size(), 1U);
    EXPECT_EQ(alone[0].name, "http://p.test/in");
}

TEST(Targets, AFlagWinsOverTheSignalsVariableAndThatOverTheGeneralOne) {
    const TempDir folder;
    const std::map<std::string, std::string> variables{
        {"TRACES_ENDPOINT", "http://other.test"},
        {"PROTOCOL", "grpc"},
        {"TIMEOUT", "1500"},
        {"TRACES_TIMEOUT", "20"},
        {"COMPRESSION", "none"},
        {"HEADERS", "a=1, Authorization = Basic%20x%3d="},
        {"TRACES_HEADERS", "b=100%"}};
    const auto targets = must(resolved({.url = "http://flag.test"}, variables));
    EXPECT_EQ(targets[0].url.host, "flag.test");
    EXPECT_EQ(targets[0].timeout.count(), 20);
    EXPECT_EQ(targets[1].timeout.count(), 1500);
    EXPECT_FALSE(targets[0].gzip);
    EXPECT_THAT(targets[0].headers, ElementsAre(Pair("b", "100%")));
    EXPECT_THAT(targets[1].headers,
                ElementsAre(Pair("a", "1"), Pair("authorization", "Basic x==")));
    EXPECT_THAT(net::exposureWarnings(targets), ElementsAre(HasSubstr("unencrypted")));

    const auto flagged = must(resolved({.url = "https://flag.test",
                                        .protocol = reception::Protocol::HttpJson,
                                        .gzip = true,
                                        .tokenFile = folder.write("token", " abc\n"),
                                        .headersFile = folder.write("h", "# x\r\nX-Org: t:1\r\n"),
                                        .onlySignals = {formats::otlp::Signal::Logs}},
                                       variables));
    EXPECT_THAT(placesOf(flagged), ElementsAre("http/json https://flag.test/v1/logs"));
    EXPECT_TRUE(flagged[0].gzip);
    EXPECT_THAT(flagged[0].headers, ElementsAre(Pair("a", "1"), Pair("authorization", "Bearer abc"),
                                                Pair("x-org", "t:1")));
    EXPECT_THAT(net::exposureWarnings(flagged), testing::IsEmpty());
}

TEST(Targets, GrpcIsToldByItsPortAndUsesTlsUnlessToldOtherwise) {
    EXPECT_EQ(placesOf(resolved({.url = "http://a.test:4317"}))[0], "grpc http://a.test:4317/");
    EXPECT_TRUE(must(resolved({.url = "a.test:4317"}))[0].url.secure);
    EXPECT_FALSE(must(resolved({.url = "a.test:4317"}, {{"INSECURE", "TRUE"}}))[0].url.secure);
    const auto named = must(resolved({.url = "https://[::1]"}, {{"INSECURE", "true"}}))[0].url;
    EXPECT_EQ(std::tuple(named.secure, named.host, named.port), std::tuple(true, "::1", 443));
}

TEST(Targets, ErrorsNameTheirOriginAndNoSecret) {
    const TempDir folder;
    const struct {
        Destination destination;
        std::map<std::string, std::string> variables;
        std::string message;
    } cases[] = {
        {{}, {}, "no backend"},
        {{}, {{"ENDPOINT", "http://me:secret@a.test"}}, "_ENDPOINT: a user and password go"},
        {{}, {{"LOGS_ENDPOINT", "a.test:1"}}, "LOGS_ENDPOINT: expected a URL that starts"},
        {{"ftp://a.test"}, {}, "not an http or https URL"},
        {{"http://a.test/v1"}, {{"PROTOCOL", "grpc"}}, "has a path"},
        {{"http://a.test"}, {{"PROTOCOL", "udp"}}, "_PROTOCOL: 'udp' is not one of"},
        {{"http://a.test"}, {{"COMPRESSION", "lz4"}}, "_COMPRESSION: 'lz4'"},
        {{"http://a.test"}, {{"TIMEOUT", "5s"}}, "_TIMEOUT: '5s' is not a whole number"},
        {{"http://a.test"}, {{"HEADERS", "a=1,secret"}}, "_HEADERS: item 2: expected"},
        {{"http://a.test"}, {{"HEADERS", "a=secret%0D%0Ab: c"}}, "item 1: the value may"},
        {{"http://a.test"}, {{"HEADERS", "Bearer secret=="}}, "item 1: a header's name"},
        {{"http://a.test"}, {{"HEADERS", "Content-Type=secret"}}, "belongs to the protocol"},
        {{.url = "http://a.test", .headersFile = folder.write("h", "\nsecret")}, {}, "h: line 2"},
        {{.url = "http://a.test", .tokenFile = folder.write("t", "\n")},
         {},
         "t: the file holds no"},
        {{.url = "http://a.test", .tlsCa = "ca.pem"}, {}, "is not https"},
        {{"https://a.test"}, {{"CERTIFICATE", folder.write("ca", "secret")}}, "ca: no certificate"},
        {{"https://a.test"}, {{"CLIENT_KEY", "key.pem"}}, "go together"},
    };
    for (const auto& each : cases)
        EXPECT_THAT(errorOf(resolved(each.destination, each.variables)),
                    testing::AllOf(HasSubstr(each.message), Not(HasSubstr("secret"))));
}

} // namespace
} // namespace spanfire::test
