#include "cli/command.h"
#include "cli/receiver_log.h"
#include "core/run/agents.h"
#include "core/run/supervisor.h"
#include "core/serving.h"
#include "model/base/text.h"
#include "model/base/units.h"
#include "model/reception/wording.h"

#include <algorithm>
#include <thread>

namespace spanfire::cli {
namespace {

/// The exit statuses that a shell uses.
constexpr int kCannotRun = 126;
constexpr int kNoSuchCommand = 127;

struct RunArguments {
    std::string workspace;
    std::string service;
    std::vector<std::string> agents;
    bool noAgent = false;
    bool open = false;
    std::vector<std::string> command;
};

Result<void> attachAgents(core::Program& program, const RunArguments& arguments) {
    for (const auto& agent : arguments.agents)
        SPANFIRE_TRY(core::attachAgent(program, agent));
    if (arguments.agents.empty() && !arguments.noAgent)
        core::attachInstalledAgents(program);
    return {};
}

std::string workspaceNamedFor(std::string service) {
    std::ranges::replace(service, '/', '-');
    return service + ".spanfire";
}

/// A program may exit without waiting for the reply to its last request.
reception::Status statusOnceQuiet(const core::Receiver& receiver) {
    auto status = receiver.status();
    for (int looks = 0; looks < 20; ++looks) {
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
        if (const auto earlier = std::exchange(status, receiver.status());
            earlier.accepted == status.accepted)
            break;
    }
    return status;
}

void sumUp(const reception::Status& status, const std::string& workspace) {
    std::string received;
    for (const auto signal : reception::kSignals)
        if (const auto count = status.of(signal).added; count > 0)
            received.append(received.empty() ? "" : ", ")
                .append(countOf(count, reception::recordNoun(signal)));
    if (received.empty())
        warn("received nothing new; a program needs an OpenTelemetry SDK or agent to send");
    else
        warn(fmt::format("received {}; to look: spanfire {}", received, shellWord(workspace)));
}

int runProgram(const RunArguments& arguments) {
    if (arguments.command.empty())
        return report({Errc::Usage, "no command; write it after --, as in: spanfire run -- ./app"});
    core::Supervisor supervisor;
    auto program = core::programHere(arguments.command);
    if (core::executableOf(program).empty()) {
        warn(arguments.command.front() + ": command not found");
        return kNoSuchCommand;
    }
    if (const auto attached = attachAgents(program, arguments); !attached)
        return report(attached.error());
    const auto service = arguments.service.empty() ? serviceNameOf(program) : arguments.service;
    const auto path =
        arguments.workspace.empty() ? workspaceNamedFor(service) : arguments.workspace;

    // With few connections, the child inherits the limit on open files as it was.
    const reception::Address anyPort{"127.0.0.1", 0};
    const auto serving =
        core::Serving::start({.endpoints = {anyPort, anyPort}, .maxConnections = 128}, path);
    if (!serving)
        return report(serving.error());
    const auto& receiver = (*serving)->receiver();
    ReceiverLog log(**serving);
    pointAt(program, receiver.settings().endpoints, service);
    for (const auto& note : program.notes)
        warn(note);
    if (arguments.open)
        if (const auto opened = supervisor.startApart(
                core::programHere({core::ownExecutable(), std::filesystem::absolute(path)}));
            !opened)
            warn(opened.error().message);

    const auto status = supervisor.run(program, [&] { log.update(); });
    if (!status) {
        warn(status.error().message);
        return status.error().code == Errc::NotFound ? kNoSuchCommand : kCannotRun;
    }
    const auto received = statusOnceQuiet(receiver);
    log.update();
    sumUp(received, path);
    return *status;
}

Run defineRun(Flags& flags) {
    const auto arguments = std::make_shared<RunArguments>();
    flags.text("-w,--workspace", "FILE", arguments->workspace,
               "Created if needed; by default SERVICE.spanfire in this folder");
    flags.text("--service", "NAME", arguments->service,
               "The service's name; by default OTEL_SERVICE_NAME, else the program's");
    flags.parsed(
        "--agent", "PATH",
        [arguments](std::string_view path) -> Result<void> {
            arguments->agents.emplace_back(path);
            return {};
        },
        "Attach this OpenTelemetry agent, not the installed ones; repeatable");
    flags.flag("--no-agent", arguments->noAgent, "Attach no installed agent");
    flags.flag("--open", arguments->open, "Show the workspace in a window while the program runs");
    flags.afterDashes(arguments->command, "The program and its arguments follow --");
    return [arguments] { return runProgram(*arguments); };
}

const Command kRun(101, "run", "Run a program and receive its telemetry", defineRun);

} // namespace
} // namespace spanfire::cli
