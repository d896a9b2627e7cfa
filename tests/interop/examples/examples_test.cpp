// Runs each example as its page says, and checks that samples sit in the spans whose code they ran.
#include "interop/prepared_peer.h"
#include "model/query/samples/samples.h"
#include "net/harness/served.h"
#include "net/harness/sockets.h"
#include "support/results.h"

#include <gmock/gmock.h>

#include <csignal>

namespace spanfire::test {
namespace {

class Example : public testing::Test {
protected:
    std::vector<std::string> underRun(const std::filesystem::path& project,
                                      const std::vector<std::string>& words) const {
        auto command = spanfireCommand({"run", "--service", "shop", "-w", workspace});
        command.insert(command.begin(), {"env", "-C", project});
        command.insert(command.end(), words.begin(), words.end());
        return command;
    }

    std::int64_t total(const query::Selection& selection) const {
        return must(query::selectSamples(datasetIn(workspace), selection)).total().value;
    }

    /// Of the value under all these functions, the share that is linked to spans of this name.
    double shareIn(const std::string& operation, const std::vector<std::string>& functions) const {
        return static_cast<double>(total({.operation = operation, .focus = functions})) /
               static_cast<double>(total({.focus = functions}));
    }

    void expectOneServiceAndNoRefusal(const Finished& finished) const {
        EXPECT_THAT(finished.err, testing::Not(testing::HasSubstr("refused")));
        const auto services = query::coverage(datasetIn(workspace));
        ASSERT_EQ(services.size(), 1);
        EXPECT_EQ(services[0].service, "shop");
        EXPECT_GT(services[0].linkedSamples, 0);
    }

    TempDir folder;
    const std::filesystem::path workspace = folder / "shop.spanfire";
};

TEST_F(Example, InGoEachSampleHasItsOwnSpanAndTheHeapComesAlong) {
    const auto finished = run(underRun(preparedProject("examples/go"), {"--", "./peer"}));
    ASSERT_EQ(finished.status, 0) << finished.err;
    expectOneServiceAndNoRefusal(finished);
    EXPECT_EQ(query::overview(datasetIn(workspace)).spans, 60);
    EXPECT_EQ(shareIn("price", {"^main.price$", "Sum256"}), 1);
    EXPECT_EQ(shareIn("render", {"^main.render$", "Fprintf"}), 1);
    EXPECT_EQ(shareIn("checkout", {"^main.render$", "Fprintf"}), 1);

    const auto data = datasetIn(workspace);
    const auto allocated =
        must(query::selectSamples(data, {.type = "alloc_space", .focus = {"main.render"}}));
    EXPECT_EQ(allocated.kind, query::Kind::Delta);
    EXPECT_GT(allocated.total().value, 0);
    EXPECT_EQ(must(query::selectSamples(data, {.type = "inuse_space"})).kind,
              query::Kind::Snapshot);
}

TEST_F(Example, InNodeRequestsThatTakeTurnsKeepTheirOwnSamples) {
    const auto finished =
        run(underRun(preparedProject("examples/node"), {"--no-agent", "--", "node", "shop.js"}));
    ASSERT_EQ(finished.status, 0) << finished.err;
    expectOneServiceAndNoRefusal(finished);
    EXPECT_EQ(query::overview(datasetIn(workspace)).spans, 60);
    // The profiler matches labels to samples by their time, and now and then finds none.
    EXPECT_GT(shareIn("price", {":price:"}), 0.8);
    EXPECT_GT(shareIn("render", {":render:"}), 0.8);
    EXPECT_LT(shareIn("render", {":price:"}), 0.1);
}

TEST_F(Example, TheNodeSourceTypeChecks) {
    const auto finished =
        run({"npm", "--prefix", preparedProject("examples/node"), "run", "check"});
    EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
}

TEST_F(Example, InJavaAServiceWithoutTelemetryCodeLinksSamplesToItsRequests) {
    Process service(
        underRun(preparedProject("examples/java"),
                 {"--agent", "lib/opentelemetry-javaagent.jar", "--", "java", "Shop.java"}),
        {{"OTEL_JAVAAGENT_EXTENSIONS", "lib/otel.jar"},
         {"PYROSCOPE_FORMAT", "jfr"},
         {"PYROSCOPE_UPLOAD_INTERVAL", "2s"},
         {"JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1"}});
    service.waitForLine("attached the Java agent");
    const std::vector<std::string> price{"Shop.price"};
    waitUntil([&] {
        return !service.running() || total({.operation = "GET /checkout", .focus = price}) > 0;
    });
    ASSERT_TRUE(service.running()) << service.err();
    service.signal(SIGTERM);
    expectOneServiceAndNoRefusal(service.wait());
    // The last request's samples may have come without its span, but none without an id.
    EXPECT_EQ(total({.where = {must(query::parseMatcher("span_id!~.+"))}, .focus = price}), 0);
    EXPECT_EQ(total({.operation = "GET", .own = true, .focus = price}), 0) << "the client's span";
}

} // namespace
} // namespace spanfire::test
