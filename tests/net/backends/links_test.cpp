#include "net/backends/saved_connections.h"
#include "net/pull/links.h"
#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::net {
namespace {

using test::errorOf;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr coverage::Interval kLinkedTime{1'700'000'000 * kSecondNs, 1'700'000'060 * kSecondNs};
constexpr TraceId kLinkedTrace{0x0af7651916cd43dd, 0x8448eb211c80319c};

std::string exploreLink(const std::string& query, const std::string& more = {}) {
    return "https://g.example/sub/explore?schemaVersion=1&orgId=3&panes=" +
           percentEncoded(
               R"({"x":{"datasource":"ds","range":{"from":"1700000000000","to":"1700000060000"},"queries":[)" +
               query + "]" + more + "}}");
}

PullRequest requestOfLink(const std::string& link) {
    return must(parsePageLink(link)).queries.at(0).request;
}

TEST(PageLink, AUrlOfAFileIsNone) {
    for (const auto* url :
         {"http://h/debug/pprof/profile", "http://h/api/v2/trace/0af7651916cd43dd",
          "http://h/api/traces/0af7651916cd43dd", "http://h/api/search?service=a",
          "http://h/explore", "http://h/debug/pprof/trace?seconds=1", "trace/0af7651916cd43dd"})
        EXPECT_FALSE(isPageLink(url)) << url;
}

TEST(PageLink, ExploreGivesItsServerTraceAndSpan) {
    const auto link = must(parsePageLink(exploreLink(
        R"({"expr":"{job=\"a\"}"},{"datasource":{"uid":"own"},"query":"af7651916cd43dd8448eb211c80319c"})",
        R"(,"panelsState":{"trace":{"spanId":"00000000000000ff"}})")));
    EXPECT_EQ(link.base, "https://g.example/sub");
    EXPECT_EQ(link.organisation, "3");
    EXPECT_EQ(link.span, SpanId{0xff});
    ASSERT_EQ(link.queries.size(), 1);
    EXPECT_EQ(link.queries[0].dataSource, "own");
    EXPECT_THAT(link.queries[0].request.traces, ElementsAre(kLinkedTrace));
}

TEST(PageLink, SearchesKeepTheirConditions) {
    const std::pair<std::string, std::string> cases[] = {
        {exploreLink(R"({"queryType":"traceql","query":"{ duration > 1s }"})"),
         "{ duration > 1s }"},
        {exploreLink(
             R"({"queryType":"traceqlSearch","filters":[{"id":"unused","operator":"=","scope":"span"},
            {"scope":"resource","tag":"service.name","operator":"=","value":["a","7"],"valueType":"string"},
            {"tag":"status","operator":"=","value":"error"},{"tag":"duration","operator":">","value":"5ms"}]})"),
         R"({ (resource.service.name = "a" || resource.service.name = "7") && status = error && duration > 5ms })"},
        {exploreLink(
             R"({"queryType":"search","service":"a","operation":"GET /","tags":"error=true k=\"v w\"","minDuration":"1s"})"),
         "operation=GET / error=true k=v w duration>=1s"},
        {"http://j/"
         "search?service=a&operation=all&start=1700000000000000&end=1700000060000000&tags=" +
             percentEncoded(R"({"k":"v"})"),
         "k=v"},
        {"http://g/a/grafana-exploretraces-app/"
         "explore?from=1700000000000&to=1700000060000&var-filters=span.route%7C%3D%7C/a,b&"
         "var-filters=duration%7C%3E%7C1s&traceId=",
         R"({ span.route = "/a,b" && duration > 1s })"},
        {"http://g/explore?left=" +
             percentEncoded(R"(["1700000000000","1700000060000","Tempo",{"query":"{}"}])"),
         "{}"},
    };
    for (const auto& [link, conditions] : cases) {
        const auto request = requestOfLink(link);
        EXPECT_EQ(request.traceFilter.text(), conditions);
        EXPECT_EQ(request.time, kLinkedTime) << link;
    }
}

TEST(PageLink, ProfilesKeepTheirTypeAndLabels) {
    for (
        const auto& link :
        {exploreLink(
             R"({"profileTypeId":"a:b:c:d:e","labelSelector":"{service_name=\"shop\", \"k.v\"=~'1|2',pod!=\"\"}"})"),
         std::string("http://g/a/grafana-pyroscope-app/"
                     "explore?var-serviceName=shop&var-profileMetricId=a:b:c:d:e&"
                     "from=2023-11-14T22:13:20.000Z&to=1700000060000&var-spanSelector=undefined&"
                     "var-filters=k.v%7C%3D~%7C1__gfp__2,pod%7C!%3D%7C")}) {
        const auto request = requestOfLink(link);
        EXPECT_THAT(request.services, ElementsAre("shop"));
        EXPECT_THAT(request.types, ElementsAre("a:b:c:d:e"));
        EXPECT_EQ(toText(request.profileFilter), R"({"k.v"=~"1|2",pod!=""})");
        EXPECT_EQ(request.time, kLinkedTime);
        EXPECT_TRUE(request.spans.empty());
    }
}

TEST(PageLink, WhatCannotBeReadIsNamed) {
    const std::pair<std::string, std::string> cases[] = {
        {exploreLink(R"({"expr":"up"})"), "no query for traces or profiles"},
        {exploreLink(R"({"labelSelector":"{service_name=shop}"})"), "not a label selector"},
        {"http://g/explore?panes=%7B%22x", "cannot read the link"},
        {"http://g/a/grafana-pyroscope-app/explore?from=now/d", "absolute time range"},
        {"http://g/a/grafana-pyroscope-app/explore?from=now-1M", "absolute time range"},
        {"http://ann:secret@j/trace/0af7651916cd43dd", "may not hold a password"},
    };
    for (const auto& [link, words] : cases)
        EXPECT_THAT(errorOf(parsePageLink(link)), HasSubstr(words));
}

TEST(SavedConnection, IsForExactlyItsServer) {
    const std::vector<Connection> saved{{.grafana = "https://g.example/sub"}};
    EXPECT_TRUE(connectionFor(saved, BackendKind::Grafana, "https://G.example:443/sub"));
    EXPECT_FALSE(connectionFor(saved, BackendKind::Jaeger, "https://g.example/sub"));
    for (const auto* url :
         {"http://g.example/sub", "https://g.example:444/sub", "https://g.example",
          "https://g.example/sub2", "https://g.example.net/sub", "https://g.example/sub/../other"})
        EXPECT_FALSE(connectionFor(saved, BackendKind::Grafana, url)) << url;
}

} // namespace
} // namespace spanfire::net
