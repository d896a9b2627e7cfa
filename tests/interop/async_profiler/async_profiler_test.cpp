#include "interop/prepared_peer.h"
#include "net/harness/client.h"
#include "net/harness/served.h"

#include <gmock/gmock.h>

#include <sstream>

namespace spanfire::test {
namespace {

/// From the profiler's own folded stacks: the samples whose stack holds the text.
std::int64_t samplesUnder(const std::string& folded, const std::string& text) {
    std::istringstream lines(folded);
    std::int64_t total = 0;
    for (std::string line; std::getline(lines, line);)
        if (line.find(text) != line.npos)
            total += parseInt<std::int64_t>(line.substr(line.rfind(' ') + 1)).value();
    return total;
}

TEST(AsyncProfiler, ItsOtlpReadsAsItsFoldedStacksDoFromAFileAndOverEitherTransport) {
    const TempDir folder;
    const auto peer = preparedPeer("async_profiler");
    const auto recorded = run({"java", "-cp", peer / "lib/*", peer / "Busy.java", folder.path()});
    ASSERT_EQ(recorded.status, 0) << recorded.err;
    const auto folded = readAll(folder / "profile.folded");
    ASSERT_GT(samplesUnder(folded, "Busy.spin"), 0);

    std::vector<std::string> sources{folder / "profile.otlp"};
    for (const auto transport : {Transport::Grpc, Transport::Http}) {
        sources.push_back(folder / fmt::format("{}.spanfire", sources.size()));
        const Served served(sources.back());
        EXPECT_EQ(
            Client(transport, served.endpoints).send(Signal::Profiles, readAll(sources[0])).status,
            statusesOf(transport).ok);
    }
    for (const auto& source : sources)
        for (const std::string focus : {"", "Busy.spin"}) {
            const auto top =
                run(spanfireCommand({"top", source, "--json", "--focus", focus + ".*"}));
            EXPECT_THAT(top.out, testing::HasSubstr(fmt::format(R"("unit":"count","total":{},)",
                                                                samplesUnder(folded, focus))))
                << source << top.err;
        }
}

} // namespace
} // namespace spanfire::test
