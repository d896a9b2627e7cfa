#include "core/run/agents.h"

#include "core/run/installations.h"
#include "core/run/runtimes.h"
#include "core/run/shipped_files.h"

#include <algorithm>

namespace spanfire::core {
namespace {

namespace fs = std::filesystem;

/// Its releases add the architecture, as in libotelinject_amd64.so, and its packages do not.
constexpr std::string_view kInjectorStem = "libotelinject";

bool isInjector(const fs::path& path) {
    return path.filename().native().starts_with(kInjectorStem) && path.extension() == ".so";
}

fs::path installedInjector(const fs::path& system) {
    for (const auto& folder : {system / "injector", system}) {
        std::error_code ignored;
        for (const auto& entry : fs::directory_iterator(folder, ignored))
            if (isInjector(entry.path()))
                return entry.path();
    }
    return {};
}

/// An agent that is attached twice either fails or counts every request twice.
bool hasAgent(const Program& program, const Runtime& runtime) {
    const auto shows = [&](const std::string& text) {
        return text.find(runtime.sign) != text.npos;
    };
    return shows(program.variable(runtime.variable)) || std::ranges::any_of(program.command, shows);
}

fs::path firstAgentAmong(const Paths& places, const Runtime& runtime, const fs::path& base) {
    for (const auto& place : places)
        if (!place.empty() && runtime.isAgent(base / place))
            return (base / place).lexically_normal();
    return {};
}

class Attacher {
public:
    Attacher(Program& program, const AgentChoice& choice)
        : program_(program), choice_(choice), system_(choice.root / "usr/lib/opentelemetry"),
          known_(runtimeOf(program)) {}

    Result<void> attachGiven(const fs::path& agent) {
        const auto path = (program_.folder / agent).lexically_normal();
        if (!isThere(path))
            return fail(Errc::NotFound, "{}: no such agent", agent.native());
        if (isInjector(path)) {
            preloadInjector(path);
            return {};
        }
        for (const auto& runtime : runtimes())
            if (runtime.isAgent(path)) {
                attach(runtime, path);
                return addBootstrap(runtime);
            }
        return fail(Errc::Unsupported,
                    "{}: not an agent; expected a .jar, .js or .rb file, {}.so, or the folder of "
                    "the Python or .NET agent",
                    agent.native(), kInjectorStem);
    }

    Result<void> attachInstalled() {
        for (const auto& runtime : runtimes())
            if ((!known_ || known_ == &runtime) && attachInstalled(runtime))
                SPANFIRE_TRY(addBootstrap(runtime));
        if (!ready_.empty() && !known_)
            program_.notes.push_back(
                fmt::format("any {} process that {} starts gets the agent of 'spanfire setup'",
                            ready_, program_.command.front()));
        return {};
    }

    Sampling sampling() const {
        using enum Sampling::Profiler;
        if (!choice_.profiler)
            return {TurnedOff};
        if (known_ && !known_->setupName.empty() && !installation(*known_).installed)
            return {None, std::string(known_->setupName)};
        if (!known_ || known_->setupName.empty())
            return {None};
        return {.profiler = Agent, .countsWaitingForCore = known_->setupName == "python"};
    }

private:
    Installation installation(const Runtime& runtime) const {
        return runtime.setupName.empty() ? Installation{}
                                         : installationOf(runtime.setupName, program_);
    }

    /// Gives whether the program now has an agent. The user's own come before ours.
    bool attachInstalled(const Runtime& runtime) {
        const auto own = firstAgentAmong(runtime.places(program_), runtime, program_.folder);
        const auto system = firstAgentAmong(runtime.systemPlaces, runtime, system_);
        const auto injector = installedInjector(system_);
        const auto ours = installation(runtime);
        if (hasAgent(program_, runtime))
            program_.notes.push_back(fmt::format("the {} agent is set already", runtime.name));
        else if (!system.empty() && runtime.injected && !injector.empty())
            preloadInjector(injector);
        else if (!own.empty() || !system.empty())
            attach(runtime, own.empty() ? system : own);
        else if (ours.installed)
            attachOurs(runtime, ours.folder);
        else if (known_)
            program_.notes.push_back(fmt::format("no {} agent is installed, so only the program's "
                                                 "own SDK will send; to get one, {}",
                                                 runtime.name, runtime.howToGet));
        return hasAgent(program_, runtime) || !own.empty() || !system.empty() || ours.installed;
    }

    void attach(const Runtime& runtime, const fs::path& agent) {
        runtime.attach(program_, agent);
        program_.notes.push_back(fmt::format("attached the {} agent {} through {}", runtime.name,
                                             agent.native(), runtime.variable));
    }

    void attachOurs(const Runtime& runtime, const fs::path& folder) {
        runtime.attach(program_, folder / runtime.installedAgent);
        ready_.append(ready_.empty() ? "" : " or ").append(runtime.name);
        if (known_)
            program_.notes.push_back(fmt::format("attached the {} agent{} through {}", runtime.name,
                                                 choice_.profiler ? " and profiler" : "",
                                                 runtime.variable));
    }

    /// The files stay in the cache, since a daemon may start processes long after this run.
    Result<void> addBootstrap(const Runtime& runtime) {
        if (!runtime.addBootstrap)
            return {};
        const auto files = bootstrapFilesOf(runtime.setupName);
        const auto folder = userFolder(program_, "XDG_CACHE_HOME", ".cache") / "bootstrap" /
                            fmt::format("{}-{}", runtime.setupName, digestOf(files));
        SPANFIRE_TRY(writeOut(files, folder));
        const auto ours = installation(runtime);
        if (ours.installed && !ours.current)
            program_.notes.push_back(
                fmt::format("another version of Spanfire set up {}; run 'spanfire setup {}' again",
                            runtime.name, runtime.setupName));
        runtime.addBootstrap(program_, folder, ours.installed ? ours.folder : fs::path());
        return {};
    }

    void preloadInjector(const fs::path& library) {
        if (std::exchange(injecting_, true))
            return;
        const auto preloaded =
            program_.variable("LD_PRELOAD") + startOf(choice_.root / "etc/ld.so.preload", 4096);
        if (preloaded.find(kInjectorStem) == preloaded.npos)
            program_.append("LD_PRELOAD", library, ':');
        program_.notes.push_back(
            fmt::format("the OpenTelemetry Injector {} attaches its agents", library.native()));
        const auto defaults = choice_.root / "etc/opentelemetry/injector/default_env.conf";
        const auto lines = "\n" + startOf(defaults, 1 << 16);
        for (const std::string name : {"OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_CONFIG_FILE"})
            if (lines.find("\n" + name) != lines.npos)
                program_.notes.push_back(
                    fmt::format("warning: {} sets {}, which takes the place of our endpoint",
                                defaults.native(), name));
    }

    Program& program_;
    const AgentChoice& choice_;
    const fs::path system_;
    const Runtime* known_;
    bool injecting_ = false;
    std::string ready_; ///< The names of the runtimes that got our agent.
};

} // namespace

Result<Sampling> attachAgents(Program& program, const AgentChoice& choice) {
    if (!choice.profiler)
        program.environment[kProfilerVariable] = "off";
    Attacher attacher(program, choice);
    for (const auto& path : choice.paths)
        SPANFIRE_TRY(attacher.attachGiven(path));
    if (choice.paths.empty())
        SPANFIRE_TRY(attacher.attachInstalled());
    return attacher.sampling();
}

} // namespace spanfire::core
