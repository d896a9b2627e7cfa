#include "interop/backends/stand_in.h"
#include "net/harness/served.h"
#include "support/waiting.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

class SendingToPyroscope : public testing::Test, protected PullingUser {
protected:
    std::int64_t lastHour(const std::string& service, std::string_view key) const {
        const auto now = nowNs() / kSecondNs;
        return backend.ask(
            fmt::format("truth?service={}&from={}&to={}", service, now - 3600, now + 60), key);
    }
    std::int64_t demoTotal(const Words& selection) const {
        return numberAt(output(Words{"top", demoDir(), "--json"} + selection), "total");
    }

    const StandIn backend{{"-seconds", "0"}};
    const Words to{"--to", backend.url("pyroscope")};
};

TEST_F(SendingToPyroscope, TheDemoComesBackWithEachSpansSamples) {
    const auto old = spanfire(Words{"send", demoDir(), "--signals", "profiles"} + to);
    EXPECT_EQ(old.status, 1);
    EXPECT_THAT(old.err, HasSubstr("--shift now"));

    const auto sent = spanfire(Words{"send", demoDir(), "--shift", "now"} + to);
    EXPECT_THAT(sent.err, HasSubstr("takes no traces, logs, metrics"));
    EXPECT_THAT(sent.err, HasSubstr("--signals profiles\n"));
    EXPECT_EQ(lastHour("checkout", "total"), demoTotal({"--where", "service.name=checkout"}));
    EXPECT_LT(lastHour("checkout", "series"), 50);

    // The spans go to a workspace, shifted as much, in place of a backend for traces.
    const auto shift = sent.err.substr(sent.err.find("--shift ") + 8);
    Served traces(workspace);
    output({"send", demoDir(), "--signals", "traces", "--shift", shift.substr(0, shift.find(' ')),
            "--to", "http://" + traces.endpoints.http->text()});
    traces.stop();
    const auto slowest = sql("SELECT trace_id FROM span ORDER BY duration_ns DESC LIMIT 1");
    pull(backend.flag("pyroscope") +
         Words{"--trace", slowest, "--service", "checkout", "--service", "pricing"});
    EXPECT_EQ(total(), demoTotal({}));
    EXPECT_EQ(total({"--trace", slowest}), demoTotal({"--trace", slowest}));
}

TEST_F(SendingToPyroscope, ALargeProfileWithoutAPeriodIsTaken) {
    std::string folded;
    for (int stack = 0; stack < 20'000; ++stack)
        folded += fmt::format("main;work{} 3\n", stack);
    EXPECT_THAT(output(Words{"send", folder.write("big.folded", folded), "--resource",
                             "service.name=batch"} +
                       to),
                HasSubstr("60,000 samples"));

    EXPECT_EQ(lastHour("batch", "series"), 1);
}

TEST_F(SendingToPyroscope, ForwardedProfilesFitToo) {
    Served relay(workspace,
                 {"--forward", backend.url("pyroscope"), "--forward-signals", "profiles"});
    output({"send", demoDir(), "--shift", "now", "--to", "http://" + relay.endpoints.http->text()});
    const auto expected = demoTotal({"--where", "service.name=pricing"});
    waitUntil([&] { return lastHour("pricing", "total") >= expected; });
    relay.stop();
    EXPECT_EQ(lastHour("pricing", "total"), expected);
    EXPECT_LT(lastHour("pricing", "series"), 50);
}

} // namespace
} // namespace spanfire::test
