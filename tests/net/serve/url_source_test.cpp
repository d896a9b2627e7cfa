#include "core/sources.h"
#include "net/harness/requests.h"
#include "net/harness/served.h"
#include "net/harness/sockets.h"
#include "support/files.h"
#include "support/results.h"

#include <gmock/gmock.h>

namespace spanfire::test {
namespace {

using testing::HasSubstr;

class UrlSource : public testing::Test {
protected:
    const std::filesystem::path profile = demoDir() / "pricing.cpu.pprof";
    const WebServer server{[this](const std::string& head) {
        return head.starts_with("GET /debug/pprof/profile?seconds=1 ")
                   ? WebServer::response(200, readAll(profile))
                   : WebServer::response(404, "Unknown profile\n");
    }};
    const std::string path = server.url().substr(7) + "/debug/pprof/profile?seconds=1";
};

TEST_F(UrlSource, ReadsAsTheFileDoes) {
    const auto fetched = run(spanfireCommand({"top", "http://" + path, "--json"}));
    EXPECT_EQ(fetched.status, 0) << fetched.err;
    EXPECT_EQ(fetched.out, run(spanfireCommand({"top", profile, "--json"})).out);
}

TEST_F(UrlSource, OneThatFailsIsNamedAndNoPasswordIsKept) {
    const TempDir folder;
    const auto finished =
        run(spanfireCommand({"import", "-w", folder / "w.spanfire",
                             "http://ann:hunter2@" + path + "0", "http://ann:hunter2@" + path}));
    EXPECT_EQ(finished.status, 1);
    EXPECT_EQ(finished.err,
              "spanfire: http://" + path + "0: the server answered 404: Unknown profile\n");
    EXPECT_EQ(query::overview(datasetIn(folder / "w.spanfire")).sources.at(0).name,
              "http://" + path);
}

TEST_F(UrlSource, TheWaitIsShownAndCanBeCancelled) {
    const auto neverAnswers = must(net::openPort({"127.0.0.1", 0}));
    std::stop_source stop;
    std::string shown;
    const auto loaded = must(core::loadSources(
        {"http://" + neverAnswers.address.text() + "/p?gc=1&seconds=3600"},
        {.stop = stop.get_token(), .progress = [&](const ingest::ImportProgress& progress) {
             shown += progress.name;
             stop.request_stop();
         }}));
    EXPECT_THAT(shown, HasSubstr("(recording, 3"));
    EXPECT_TRUE(loaded.report.cancelled);
    EXPECT_THAT(loaded.report.errors, testing::IsEmpty());
}

} // namespace
} // namespace spanfire::test
