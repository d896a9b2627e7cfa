#include "interop/prepared_peer.h"
#include "model/query/samples/samples.h"
#include "net/harness/served.h"
#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

TEST(PyroscopeJava, ItsRecordingArrivesWithTheTokenItsLabelsAndItsSpanId) {
    const TempDir folder;
    const auto peer = preparedPeer("pyroscope_java");
    const Served served(folder / "live.spanfire",
                        {"--token-file", folder.write("token", "secret")});
    const auto finished =
        run({"java", "-XX:TieredStopAtLevel=1", "-cp", peer / "lib/*", peer / "Tagged.java"},
            {{"PYROSCOPE_ADHOC_SERVER_ADDRESS", "http://" + served.endpoints.http->text()},
             {"PYROSCOPE_APPLICATION_NAME", "shop"},
             {"PYROSCOPE_LABELS", "service_version=1.2"},
             {"PYROSCOPE_AUTH_TOKEN", "secret"}});
    ASSERT_EQ(finished.status, 0) << finished.err;

    const auto data = datasetIn(folder / "live.spanfire");
    query::Selection selection{.focus = {"Tagged.spin"}};
    const auto all = must(query::selectSamples(data, selection)).total().value;
    EXPECT_GT(all, 0) << finished.err;
    selection.span = spanIdFromHex("ffffffffffffff85");
    for (const auto* matcher : {"service.name=shop", "service.version=1.2", "tenant=acme"})
        selection.where.push_back(must(query::parseMatcher(matcher)));
    EXPECT_EQ(must(query::selectSamples(data, selection)).total().value, all);
}

} // namespace
} // namespace spanfire::test
