#include "interop/runtimes/recording.h"
#include "support/output.h"

namespace spanfire::test {
namespace {

using Java = Recording;

TEST_F(Java, AJarLinksChildSpansAndOtherThreadsAndSetsWarmupApart) {
    setUpRuntime("java");
    outputOf({"javac", "-d", scratch / "classes", programsOf("java") / "PooledShop.java"});
    outputOf({"jar", "cfe", scratch / "shop.jar", "PooledShop", "-C", scratch / "classes", "."});
    environment["OTEL_INSTRUMENTATION_METHODS_INCLUDE"] = "PooledShop[price]";
    expectLinkedRequests({"java", "-XX:TieredStopAtLevel=1", "-jar", "shop.jar"}, SIGTERM);
    EXPECT_GE(shareOf("price", {.operation = "PooledShop.price", .own = true}), 0.8);

    const Words compiler{"CompileBroker::compiler_thread_loop"};
    EXPECT_EQ(total({.focus = compiler}), 0);
    EXPECT_GT(total({.type = "warmup", .focus = compiler}), 0);
}

} // namespace
} // namespace spanfire::test
