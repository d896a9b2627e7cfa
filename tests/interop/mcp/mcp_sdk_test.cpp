#include "interop/prepared_peer.h"
#include "support/output.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

TEST(McpSdk, FollowsAFindingToItsSourceLineInEachVersion) {
    const TempDir sources;
    sources.write("discounts.js", std::string(10, '\n') + "function matchPromo() {\n");
    const auto agent = preparedPeer("mcp") / "agent.js";
    for (const std::string version : {"2026-07-28", "2025-11-25", "2025-06-18"}) {
        auto command = spanfireCommand({"mcp", demoDir(), "--source-folder", sources.path()});
        command.insert(command.begin(), {"node", agent, version});
        EXPECT_EQ(
            outputOf(command),
            "version " + version +
                "\ncause matchPromo 11 function matchPromo() {\nverdict increase\ntools 14\n");
    }
}

} // namespace
} // namespace spanfire::test
