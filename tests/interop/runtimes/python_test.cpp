#include "interop/prepared_peer.h"
#include "interop/runtimes/recording.h"
#include "net/harness/served.h"
#include "support/results.h"

namespace spanfire::test {
namespace {

using testing::HasSubstr;

class Python : public Recording {
protected:
    Python() {
        setUpRuntime("python");
        folder = programsOf("python");
        environment["PYTHONDONTWRITEBYTECODE"] = "1";
    }

    std::string tool(const std::string& name) const { return venv / "bin" / name; }

    Words uvicorn(const std::string& app, const std::string& loop) const {
        return {tool("uvicorn"), app, "--port", environment.at("PORT"), "--loop", loop};
    }

    Words gunicorn(const std::string& workerClass) const {
        return {tool("gunicorn"), "manage",   "--bind",    port.address,
                "--workers",      "2",        "--preload", "--no-control-socket",
                "--worker-class", workerClass};
    }

    const std::filesystem::path venv = preparedProject("tests/interop/runtimes/python") / "venv";
};

/// Run by `./dev test --runtimes`, and not in CI.
using SlowerPython = Python;

TEST_F(Python, Flask) {
    expectLinkedRequests({tool("python"), sourceDir() / "examples/python/app.py"}, SIGTERM);
}

TEST_F(Python, FastApiWithSyncHandlers) {
    expectLinkedRequests(uvicorn("fastapi_sync:app", "asyncio"), SIGINT);
}

TEST_F(Python, FastApiWithAsyncHandlers) {
    expectLinkedRequests(uvicorn("fastapi_async:app", "asyncio"), SIGTERM);
}

TEST_F(SlowerPython, FastApiOnUvloop) {
    expectLinkedRequests(uvicorn("fastapi_async:app", "uvloop"), SIGINT);
}

TEST_F(Python, DjangoWithItsReloader) {
    expectLinkedRequests({tool("python"), "manage.py", "runserver", port.address}, SIGINT);
}

TEST_F(Python, GunicornWorkers) {
    expectLinkedRequests(gunicorn("sync"), SIGTERM);
}

TEST_F(SlowerPython, GunicornWithGevent) {
    expectLinkedRequests(gunicorn("gevent"), SIGINT);
}

TEST_F(Python, APlainScriptIsSampledUntilItIsEnded) {
    expectSamplesUntilSignal({"python3", "plain_script.py"}, SIGTERM);
}

TEST_F(Python, ChildSpansAreLinkedInThreadsAndForkedProcesses) {
    const auto finished = record({tool("python"), "nightly_job.py"});
    SCOPED_TRACE(finished.err);
    EXPECT_EQ(finished.status, 5);
    EXPECT_THAT(finished.err, HasSubstr("received 3 spans"));
    for (const std::string name : {"price", "rank"}) {
        EXPECT_GE(shareOf(name, {.operation = name, .own = true}), 0.8);
        EXPECT_GE(shareOf(name, {.operation = "job"}), 0.8);
    }
}

TEST_F(Python, TheProgramsOwnProviderNamesTheServiceAndKeepsItsExporter) {
    const auto finished = record({tool("python"), "own_provider.py"});
    SCOPED_TRACE(finished.err);
    EXPECT_EQ(finished.out, "GET /checkout\n");
    EXPECT_EQ(spansNamed("GET /checkout"), 1);
    const query::Selection own{.operation = "GET /checkout",
                               .where = {must(query::parseMatcher("service.name=own"))}};
    EXPECT_GE(shareOf("price", own), 0.8);
}

TEST_F(SlowerPython, WithoutTheProfilerOnlySpansCome) {
    const auto finished = record({tool("python"), "nightly_job.py"}, {"--no-profiler"});
    EXPECT_THAT(finished.err, HasSubstr("received 3 spans"));
    EXPECT_EQ(query::overview(datasetIn(workspace)).samples, 0);
}

TEST_F(Python, TheProgramsOwnPackagesAndItsSitecustomizeComeFirst) {
    scratch.write("sitecustomize.py", "print('customized')");
    environment["PYTHONPATH"] = scratch.path();
    const auto finished = record({tool("python"), "-c", "import urllib3; print(urllib3.__file__)"});
    EXPECT_THAT(finished.out, testing::StartsWith("customized\n" + venv.native())) << finished.err;
}

} // namespace
} // namespace spanfire::test
