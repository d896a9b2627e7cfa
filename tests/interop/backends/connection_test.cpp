#include "interop/backends/stand_in.h"
#include "net/harness/keys.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Connecting : public testing::Test, protected PullingUser {
protected:
    const std::string token = folder.write("token", "s3cret-token\n");
    const Words oneTrace{"--trace", StandIn::traceId(5)};
};

TEST_F(Connecting, EachWayOfSigningInReachesTheServer) {
    environment["SECRET"] = "s3cret-token";
    const std::pair<std::string, Words> cases[] = {
        {"Authorization: Bearer s3cret-token", {"--token-file", token}},
        {"Authorization: Bearer s3cret-token", {"--token-env", "SECRET"}},
        {"Authorization: Basic YW5uOnMzY3JldC10b2tlbg==",
         {"--user", "ann", "--password-file", token}},
        {"X-Scope-OrgID: blue", {"--tenant", "blue"}},
        {"X-Key: k3y", {"--headers-file", folder.write("headers", "X-Key: k3y\n")}},
    };
    for (const auto& [header, flags] : cases) {
        const StandIn backend({"-header", header});
        EXPECT_EQ(tryPull(backend.flag("tempo") + oneTrace + flags).status, 0) << header;
        const auto refused = tryPull(backend.flag("tempo") + oneTrace);
        EXPECT_EQ(refused.status, 1);
        EXPECT_THAT(refused.err,
                    HasSubstr("Tempo at " + backend.url("tempo") + ": HTTP 401: not accepted"));
    }
    EXPECT_THAT(readAll(workspace), Not(HasSubstr("s3cret")));
}

TEST_F(Connecting, ASecretThatTheServerQuotesIsMasked) {
    const StandIn backend({"-header", "Authorization: Bearer another"});
    EXPECT_THAT(tryPull(backend.flag("jaeger") + Words{"--token-file", token}).err,
                HasSubstr("not accepted: ***. Check the token"));
}

TEST_F(Connecting, APrivateAuthorityAndAClientCertificate) {
    const Identity authority(folder, "authority");
    const Identity server(folder, "server", &authority);
    const Identity client(folder, "client", &authority);
    const StandIn backend({"-tls-cert", server.certificateFile, "-tls-key", server.keyFile,
                           "-tls-clients", authority.certificateFile});
    const auto distrusting = backend.flag("grafana") + oneTrace;
    const auto trusting = distrusting + Words{"--tls-ca", authority.certificateFile};
    EXPECT_THAT(tryPull(distrusting).err, HasSubstr("Check --tls-ca"));
    EXPECT_EQ(tryPull(trusting).status, 1);
    pull(trusting + Words{"--tls-cert", client.certificateFile, "--tls-key", client.keyFile});
    EXPECT_EQ(info("spans"), 4);
}

TEST_F(Connecting, APauseIsKeptAndARedirectIsNotFollowed) {
    const StandIn backend;
    backend.failAfter(0, 1, 429);
    pull(backend.flag("jaeger") + oneTrace);
    EXPECT_EQ(backend.ask("control", "too_early"), 0);
    backend.failAfter(0, 1, 302);
    EXPECT_THAT(tryPull(backend.flag("jaeger") + oneTrace).err,
                HasSubstr("/elsewhere. Redirects are not followed"));
    EXPECT_EQ(backend.ask("control", "requests"), 3);
}

TEST_F(Connecting, ASavedConnectionServesItsOwnLinksAlone) {
    const StandIn own({"-header", "Authorization: Bearer s3cret-token", "-quirks", "viewer"});
    const StandIn other;
    const auto linkTo = [](const StandIn& backend) {
        return backend.url("grafana/goto/" + StandIn::traceId(5));
    };
    EXPECT_THAT(spanfire({"top", linkTo(own)}).err, HasSubstr("spanfire connect"));
    EXPECT_EQ(spanfire(Words{"connect", "prod"} + own.flag("grafana")).status, 1);
    EXPECT_THAT(output(Words{"connect", "prod", "--token-file", token} + own.flag("grafana")),
                testing::AllOf(HasSubstr("Profiles (Pyroscope"), HasSubstr("shop")));
    EXPECT_THAT(output({"connect"}),
                HasSubstr("prod --grafana " + own.url("grafana") + " --token-file " + token));
    EXPECT_THAT(readAll(folder / "spanfire/connections.json"), Not(HasSubstr("s3cret")));

    for (const auto* backend : {&own, &other})
        EXPECT_EQ(numberAt(output({"top", linkTo(*backend), "--json"}), "total"),
                  other.totalOfTrace(5));
    EXPECT_EQ(tryPull({linkTo(other), "--token-file", token}).status, 2);
    pull({linkTo(other), "--connection", "prod"});
    EXPECT_EQ(other.ask("control", "with_credentials"), 0);

    workspace = folder / "second.spanfire";
    pull(oneTrace);
    EXPECT_EQ(total(), other.totalOfTrace(5));
    output({"connect", "prod", "--remove"});
    EXPECT_EQ(tryPull(oneTrace).status, 2);
}

TEST_F(Connecting, AmongSeveralDataSourcesOneMustBeChosen) {
    const StandIn backend({"-quirks", "two-trace-sources"});
    EXPECT_THAT(tryPull(backend.flag("grafana") + oneTrace).err,
                HasSubstr("--data-sources: Traces (tempo), Old traces (jaeger)"));
    pull(backend.flag("grafana") + oneTrace + Words{"--data-sources", "Old traces"});
    EXPECT_EQ(total(), backend.totalOfTrace(5));
}

TEST_F(Connecting, LinksAreSources) {
    const StandIn backend;
    const auto explore = [&](const std::string& source, const std::string& query) {
        return backend.url("grafana/explore?panes=") +
               net::percentEncoded(fmt::format(
                   R"({{"a":{{"datasource":"{}","range":{{"from":"{}000","to":"{}000"}},"queries":[{}]}}}})",
                   source, StandIn::at(0), StandIn::at(120), query));
    };
    const auto version = [&](int number) {
        return explore(
            "pyroscope",
            fmt::format(R"({{"labelSelector":"{{service_name='shop','service.version'='{}'}}"}})",
                        number));
    };
    EXPECT_EQ(numberAt(output({"top", version(2), "--json"}), "total"),
              backend.totalOf("shop", 60, 120));
    EXPECT_THAT(output({"diff", version(1), version(2)}), HasSubstr("Cause: matchCoupon"));
    const auto slow =
        explore("tempo", R"({"query":"{resource.service.name=\"shop\" && duration>500ms}"})");
    EXPECT_EQ(numberAt(output({"info", slow, "--json"}), "traces"), 24);
    EXPECT_EQ(
        numberAt(output({"info", backend.url("jaeger/trace/" + StandIn::traceId(5)), "--json"}),
                 "spans"),
        4);
}

} // namespace
} // namespace spanfire::test
