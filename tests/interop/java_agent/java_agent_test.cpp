#include "interop/prepared_peer.h"
#include "net/harness/served.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

TEST(JavaAgent, RunAttachesItToAnUninstrumentedServiceAndKeepsWhatItFlushesAtExit) {
    const TempDir folder;
    create_directory(folder / "my project");
    create_symlink(preparedProject("examples/java") / "lib/opentelemetry-javaagent.jar",
                   folder / "my project/opentelemetry-javaagent.jar");
    auto command =
        spanfireCommand({"run", "--", "java", sourceDir() / "tests/interop/java_agent/Stock.java"});
    command.insert(command.begin(), {"env", "-C", folder / "my project"});

    const auto finished = run(command, {{"JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1"}});
    EXPECT_EQ(finished.status, 5) << finished.err;
    EXPECT_THAT(finished.err, testing::HasSubstr("attached the Java agent"));
    EXPECT_THAT(finished.err, testing::HasSubstr("-XX:TieredStopAtLevel=1 \"-javaagent:"));

    const auto data = datasetIn(folder / "my project/Stock.spanfire");
    const auto all = query::overview(data);
    EXPECT_THAT(all.services, testing::ElementsAre("Stock"));
    EXPECT_EQ(all.traces, 3);
    EXPECT_EQ(all.spans, 6) << "a client and a server span for each request";
    EXPECT_GT(all.metricPoints, 0);
}

} // namespace
} // namespace spanfire::test
