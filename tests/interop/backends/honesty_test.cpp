#include "interop/backends/stand_in.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

/// A million traces and over a billion samples in an hour.
const Words kHuge{"-seconds", "3600", "-rate", "278", "-weight", "160"};

class Sampling : public testing::TestWithParam<std::string>, protected PullingUser {};

TEST_P(Sampling, IsFairThoughSearchFindsSlowTracesFirst) {
    const StandIn backend(kHuge);
    const auto flags = backend.flag(GetParam()) + StandIn::range(0, 3600) +
                       Words{"--service", "shop", "--limit", "300"};
    const auto said = pull(flags);
    EXPECT_THAT(said, HasSubstr("The traces of shop are a sample"));
    EXPECT_EQ(said.find("The backend counts 1,000,800 requests of shop") != said.npos,
              GetParam() == "tempo");
    EXPECT_EQ(info("traces"), 300);
    EXPECT_THAT(spanfire({"operations", workspace}).err, HasSubstr("are a sample"));
    EXPECT_THAT(output({"map", workspace, "--json"}),
                HasSubstr(R"("shortfalls":["The traces of shop are a sample)"));
    EXPECT_THAT(output({"explain", workspace, "--markdown"}), HasSubstr("are a sample"));
    // One request in ten is slow, and half are of each version.
    const std::string requests = "SELECT count(*) FROM span WHERE name = 'GET /cart' AND ";
    EXPECT_NEAR(std::stoi(sql(requests + "duration_ns > 5e8")), 30, 10);
    EXPECT_NEAR(std::stoi(sql(requests + "resource ->> '$.\"service.version\"' = '2'")), 150, 20);
    EXPECT_THAT(pull(flags), HasSubstr(": nothing\n"));
}

TEST_P(Sampling, SpreadsOverTheTimeThatHasTraces) {
    const StandIn backend;
    pull(backend.flag(GetParam()) + StandIn::range(-200'000, 7000) + Words{"--limit", "100"});
    EXPECT_EQ(info("traces"), 100);
    EXPECT_NEAR(std::stoi(sql("SELECT count(*) FROM span WHERE name = 'render' AND start_ns >= " +
                              StandIn::at(60) + "e9")),
                50, 20);
}

TEST_P(Sampling, AWiderRangeGetsItsShareOfTheLimit) {
    const StandIn backend;
    const auto flags = backend.flag(GetParam()) + Words{"--service", "shop", "--limit", "40"};
    pull(flags + StandIn::range(0, 60));
    pull(flags + StandIn::range(0, 120));
    EXPECT_EQ(info("traces"), 60);
}

INSTANTIATE_TEST_SUITE_P(Backends, Sampling, testing::Values("jaeger", "tempo"),
                         [](const auto& each) { return each.param; });

TEST(HugeBackend, ATraceCostsWhatItDoesOnASmallOne) {
    struct Cost {
        std::int64_t requests, bytes, memoryKiB;
    };
    const auto costOn = [](const Words& size, int trace) {
        const StandIn backend(size);
        const PullingUser user;
        const auto pulled = run(Words{"/usr/bin/time", "-f", "%M"} +
                                    spanfireCommand(Words{"pull", "-w", user.workspace, "--json",
                                                          "--trace", StandIn::traceId(trace)} +
                                                    backend.flag("grafana")),
                                user.environment);
        EXPECT_EQ(user.total(), backend.totalOfTrace(trace));
        return Cost{numberAt(pulled.out, "requests"), numberAt(pulled.out, "bytes"),
                    std::stoll(pulled.err)};
    };
    const auto small = costOn({"-seconds", "3600"}, 2 * 2000);
    const auto huge = costOn(kHuge, 278 * 2000);
    EXPECT_EQ(huge.requests, small.requests);
    EXPECT_LT(huge.bytes, small.bytes * 11 / 10);
    EXPECT_LT(huge.memoryKiB, small.memoryKiB * 12 / 10);
}

TEST(HugeBackend, AServicesTotalIsExactAndItsRegressionIsFound) {
    const StandIn backend(kHuge);
    const PullingUser user;
    const auto pulled = user.pull(backend.flag("grafana") + StandIn::range(0, 3600) +
                                  Words{"--service", "shop", "--limit", "100", "--json"});
    EXPECT_LT(numberAt(pulled, "bytes"), 5'000'000);
    EXPECT_GT(backend.totalOf("shop", 0, 3600), std::int64_t{1'000'000'000} * 10'000'000);
    EXPECT_EQ(user.total({"--where", "service.name=shop"}), backend.totalOf("shop", 0, 3600));
    EXPECT_THAT(user.output({"diff", user.workspace}),
                testing::AllOf(HasSubstr("Cause: matchCoupon"),
                               testing::Not(HasSubstr("Outside requests"))));
    // A request of version 2 spends 4.5 times 160 periods of 10 ms more.
    EXPECT_THAT(user.output({"explain", user.workspace}),
                testing::ContainsRegex("adds (6|7)\\.[0-9]+ s of CPU per request"));
}

TEST(HugeBackend, WithoutLinksACostIsNotDividedByASampleOfRequests) {
    const StandIn backend(kHuge + Words{"-quirks", "old-pyroscope,ignores-spans"});
    const PullingUser user;
    user.pull(backend.flag("grafana") + StandIn::range(0, 3600) +
              Words{"--service", "shop", "--limit", "100"});
    EXPECT_THAT(user.spanfire({"diff", user.workspace, "--per", "request"}).err,
                HasSubstr("only some of the requests were pulled"));
    EXPECT_THAT(
        user.output({"explain", user.workspace}),
        testing::AllOf(HasSubstr("matchCoupon"), testing::Not(HasSubstr("CPU per request"))));
}

TEST(IgnoredFilter, AListOfSpansIsNotBelieved) {
    const StandIn backend({"-quirks", "old-pyroscope,ignores-spans"});
    const PullingUser user;
    EXPECT_THAT(
        user.pull(backend.flag("grafana") + StandIn::range(0, 120) + Words{"--service", "shop"}),
        HasSubstr("ignores or refuses a list of spans"));
    EXPECT_EQ(user.info("linked_spans"), 0);
    EXPECT_EQ(user.total(), backend.totalOf("shop", 0, 120));
}

TEST(IgnoredFilter, JaegersTagsAreAppliedHere) {
    const StandIn backend;
    const PullingUser user;
    const auto pulled = user.tryPull({fmt::format(
        "{}/search?service=shop&start={}&end={}&tags={}", backend.url("jaeger"), StandIn::at(0),
        StandIn::at(120), net::percentEncoded(R"({"cart.large":"true"})"))});
    EXPECT_THAT(pulled.err, HasSubstr("ignores a part of the search"));
    EXPECT_THAT(pulled.out, HasSubstr("because they match cart.large=true"));
    EXPECT_EQ(user.info("traces"), 24);
}

TEST(IgnoredFilter, ATimeRangeIsAnError) {
    const StandIn backend({"-quirks", "jaeger-ignores-time"});
    const auto pulled = PullingUser().tryPull(backend.flag("jaeger") + StandIn::range(0, 10));
    EXPECT_EQ(pulled.status, 1);
    EXPECT_THAT(pulled.err, HasSubstr("ignores the time range"));
}

TEST(CutAnswer, IsRecorded) {
    const StandIn backend({"-quirks", "partial-traces,cuts-stacks"});
    const auto said =
        PullingUser().pull(backend.flag("grafana") + Words{"--trace", StandIn::traceId(200)});
    EXPECT_THAT(said, HasSubstr("only a part of these traces: " + StandIn::traceId(200)));
    EXPECT_THAT(said, HasSubstr("frames named 'other'"));
}

TEST(NothingThere, IsSaid) {
    const StandIn backend;
    const PullingUser user;
    for (const auto* kind : {"jaeger", "tempo"}) {
        const auto trace = user.tryPull(backend.flag(kind) + Words{"--trace", "abc"});
        EXPECT_EQ(trace.status, 1);
        EXPECT_THAT(trace.err, HasSubstr("it has no trace 00000000000000000000000000000abc"));
    }
    const auto service =
        user.tryPull(backend.flag("grafana") + StandIn::range(0, 60) + Words{"--service", "shpo"});
    EXPECT_EQ(service.status, 1);
    EXPECT_THAT(service.err, HasSubstr("they list prices, shop"));
    EXPECT_THAT(
        user.tryPull(backend.flag("pyroscope") + Words{"--from", "-9d", "--type", "wall"}).err,
        testing::AllOf(HasSubstr("older than 7 days"), HasSubstr("--type takes process_cpu:cpu:")));
}

} // namespace
} // namespace spanfire::test
