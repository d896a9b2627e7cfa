#pragma once

#include "model/query/samples/samples.h"
#include "net/sending/reserved_port.h"
#include "support/files.h"
#include "support/process.h"

#include <gmock/gmock.h>

#include <csignal>

namespace spanfire::test {

using Words = std::vector<std::string>;

/// A command with a process group of its own, as a shell starts one. All of the group is killed at
/// the end.
class Job : public Process {
public:
    Job(const std::filesystem::path& folder, const Words& command, const Environment& environment);
    ~Job();

    /// SIGINT goes to the whole group, as Ctrl-C does; any other signal to the first process.
    Finished end(int number);
};

/// Runs programs that have no telemetry code under `spanfire run`. The servers among them listen on
/// $PORT, and compute in the function `price` for /checkout and in `rank` for /search.
class Recording : public testing::Test {
protected:
    static constexpr int kRequestsEach = 20;

    Recording();

    /// Runs `spanfire setup`, into a folder that outlives the test.
    void setUpRuntime(const std::string& runtime);
    static std::filesystem::path programsOf(const std::string& runtime);

    Words underRun(const Words& command, const Words& flags = {}) const;
    Finished record(const Words& command, const Words& flags = {}) const;

    /// Asks for both pages at once, so that their handlers take turns.
    void shopAt(Job& server) const;

    /// Serves requests and is ended by the signal right after the last. It must end as it does
    /// without Spanfire, with each request's span kept and its handler's CPU time linked to it.
    void expectLinkedRequests(const Words& command, int signal) const;
    /// The program computes in `price` for ever. Its samples must come while it does.
    void expectSamplesUntilSignal(const Words& command, int signal) const;

    /// CPU time; zero while there is none.
    std::int64_t total(const query::Selection& selection) const;
    /// Of the time under this function, the share that the selection keeps.
    double shareOf(const std::string& function, query::Selection selection) const;
    /// The spans whose whole name matches.
    std::int64_t spansNamed(const std::string& pattern) const;

    TempDir scratch;
    const std::filesystem::path workspace = scratch / "shop.spanfire";
    const ReservedPort port;
    std::filesystem::path folder = scratch.path(); ///< Where the program runs.
    Environment environment;

private:
    void waitUntilServing(Job& server) const;
};

} // namespace spanfire::test
