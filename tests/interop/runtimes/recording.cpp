#include "interop/runtimes/recording.h"

#include "net/client/fetch.h"
#include "net/harness/served.h"
#include "support/output.h"
#include "support/results.h"
#include "support/waiting.h"

#include <future>
#include <sstream>

namespace spanfire::test {
namespace {

Words joined(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::filesystem::path lastingDataFolder() {
    const auto* cache = std::getenv("XDG_CACHE_HOME");
    return (cache ? cache : std::filesystem::path(std::getenv("HOME")) / ".cache") /
           "spanfire-tests/data";
}

} // namespace

Job::Job(const std::filesystem::path& folder, const Words& command, const Environment& environment)
    : Process(joined({"setsid", "env", "--default-signal", "-C", folder}, command), environment) {}

Job::~Job() {
    kill(-pid(), SIGKILL);
}

Finished Job::end(int number) {
    kill(number == SIGINT ? -pid() : pid(), number);
    waitUntil([&] { return !running(); });
    return wait();
}

Recording::Recording()
    : environment{{"XDG_DATA_HOME", lastingDataFolder()},
                  {"XDG_CACHE_HOME", scratch / "cache"},
                  {"PORT", port.address.substr(port.address.find(':') + 1)}} {}

void Recording::setUpRuntime(const std::string& runtime) {
    const auto finished = run(spanfireCommand({"setup", runtime}), environment);
    if (finished.status != 0)
        throw std::runtime_error(finished.err);
}

std::filesystem::path Recording::programsOf(const std::string& runtime) {
    return sourceDir() / "tests/interop/runtimes" / runtime;
}

Words Recording::underRun(const Words& command, const Words& flags) const {
    return spanfireCommand(joined(joined({"run", "--service", "shop", "-w", workspace}, flags),
                                  joined({"--"}, command)));
}

Finished Recording::record(const Words& command, const Words& flags) const {
    return Job(folder, underRun(command, flags), environment).wait();
}

void Recording::waitUntilServing(Job& server) const {
    waitUntil([&] {
        if (!server.running())
            throw std::runtime_error("the server has ended:\n" + server.out() + server.err());
        const auto page = net::fetch(port.url() + "/ready");
        return page || page.error().code != Errc::Busy;
    });
}

void Recording::shopAt(Job& server) const {
    waitUntilServing(server);
    const auto ask = [&](const std::string& path) {
        for (int asked = 0; asked < kRequestsEach; ++asked)
            must(net::fetch(port.url() + path));
    };
    auto other = std::async(std::launch::async, ask, "/search");
    ask("/checkout");
    other.get();
}

void Recording::expectLinkedRequests(const Words& command, int signal) const {
    const int ownStatus = [&] {
        Job alone(folder, command, environment);
        waitUntilServing(alone);
        return alone.end(signal).status;
    }();
    waitUntil([&] { // For its workers to let go of the port.
        const auto page = net::fetch(port.url());
        return !page && page.error().code == Errc::Busy;
    });
    Job server(folder, underRun(command), environment);
    shopAt(server);
    const auto finished = server.end(signal);
    SCOPED_TRACE(finished.err);
    EXPECT_EQ(finished.status, ownStatus);
    EXPECT_THAT(finished.err, testing::ContainsRegex("[0-9]+ samples in [0-9]+ profiles?"));
    EXPECT_THAT(finished.err, testing::HasSubstr("of the samples are linked to a span"));
    EXPECT_THAT(finished.err, testing::Not(testing::HasSubstr("refused")));
    EXPECT_THAT(query::overview(datasetIn(workspace)).services, testing::ElementsAre("shop"));

    for (const auto& [page, function, otherFunction] :
         {std::array<std::string, 3>{"checkout", "price", "rank"}, {"search", "rank", "price"}}) {
        const auto request = "GET /?" + page;
        const query::Selection inRequest{
            .where = {must(query::parseMatcher("span.name=~" + request))}};
        const auto linked = shareOf(function, inRequest);
        EXPECT_EQ(spansNamed(request), kRequestsEach) << page;
        EXPECT_GE(linked, 0.8) << page;
        EXPECT_LE(shareOf(otherFunction, inRequest), 0.1) << page;
        std::printf("%s: %.1f%% of the handler's CPU time is linked\n", page.c_str(), 100 * linked);
    }
}

void Recording::expectSamplesUntilSignal(const Words& command, int signal) const {
    Job script(folder, underRun(command), environment);
    script.waitForLine("attached the");
    waitUntil([&] { return !script.running() || total({.focus = {"\\bprice\\b"}}) > 0; });
    const auto finished = script.end(signal);
    EXPECT_EQ(finished.status, 128 + signal) << finished.err;
    EXPECT_THAT(finished.err, testing::HasSubstr("the flame graph is of the whole program"));
}

std::int64_t Recording::total(const query::Selection& selection) const {
    const auto data = datasetIn(workspace);
    const auto samples = query::selectSamples(data, selection);
    return samples ? samples->total().value : 0;
}

double Recording::shareOf(const std::string& function, query::Selection selection) const {
    selection.focus = {"\\b" + function + "\\b"};
    const auto all = total({.focus = selection.focus});
    EXPECT_GT(all, 0) << function << " has no samples";
    return static_cast<double>(total(selection)) / static_cast<double>(all);
}

std::int64_t Recording::spansNamed(const std::string& pattern) const {
    const auto names =
        outputOf(spanfireCommand({"sql", workspace, "--csv", "--query", "select name from span"}));
    std::istringstream lines(names);
    std::int64_t count = 0;
    for (std::string name; std::getline(lines, name);)
        count += testing::Matches(testing::MatchesRegex(pattern + "\r?"))(name) ? 1 : 0;
    return count;
}

} // namespace spanfire::test
