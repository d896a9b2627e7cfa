#include "core/run/agents.h"

#include "model/base/text.h"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace spanfire::core {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::string_view kInjectorFile = "libotelinject.so";
constexpr std::string_view kNodeRegister =
    "node_modules/@opentelemetry/auto-instrumentations-node/build/src/register.js";
constexpr std::string_view kDotnetHook = "net/OpenTelemetry.AutoInstrumentation.StartupHook.dll";

struct Runtime {
    std::string_view name;
    std::vector<std::string_view> commands; ///< Less any version that ends them.
    /// The variable through which it is attached, and what that holds if the user has done so.
    std::string variable;
    std::string_view sign;
    /// Set if the agent is a file; else the agent is a folder that holds `content`.
    std::string_view extension;
    std::string_view content;
    bool injected = true; ///< Whether the Injector attaches it by default.
    /// Where it may be installed, the nearest to the program first.
    Paths (*places)(const Program&, const fs::path& system);
    void (*attach)(Program&, const fs::path& agent);
    std::string_view howToGet;
};

bool isThere(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

std::string startOf(const fs::path& file, std::size_t size) {
    std::string text(size, '\0');
    text.resize(std::ifstream(file).read(text.data(), std::ssize(text)).gcount());
    return text;
}

/// Java and Node both split their options at spaces, and both take double quotes.
std::string quotedIfSpaced(const std::string& word) {
    return word.find(' ') == word.npos ? word : '"' + word + '"';
}

/// A script's first line; else the program's own path.
std::string interpreterOf(const Program& program) {
    const auto executable = executableOf(program);
    const auto start = startOf(executable, 256);
    if (!start.starts_with("#!"))
        return executable;
    std::istringstream words(start.substr(2, start.find('\n') - 2));
    std::string word;
    while (words >> word && (baseName(word) == "env" || word.starts_with('-')))
        continue;
    auto indirect = program;
    indirect.command = {word};
    return executableOf(indirect);
}

Paths javaPlaces(const Program& program, const fs::path& system) {
    return {program.variable("JVM_AUTO_INSTRUMENTATION_AGENT_PATH"),
            program.folder / "opentelemetry-javaagent.jar", system / "jvm/javaagent.jar"};
}

Paths nodePlaces(const Program& program, const fs::path& system) {
    Paths places{program.variable("NODEJS_AUTO_INSTRUMENTATION_AGENT_PATH")};
    for (auto folder = program.folder; folder.has_relative_path(); folder = folder.parent_path())
        places.push_back(folder / kNodeRegister);
    places.push_back(system / "nodejs" / kNodeRegister);
    return places;
}

/// Only in the environment of the interpreter that will run, where the agent's libraries are.
Paths pythonPlaces(const Program& program, const fs::path& /*system*/) {
    Paths places;
    const fs::path interpreter = interpreterOf(program);
    const auto prefix = interpreter.filename().native().starts_with("python")
                            ? interpreter.parent_path().parent_path()
                            : fs::path(program.variable("VIRTUAL_ENV"));
    std::error_code ignored;
    if (!prefix.empty())
        for (const auto& version : fs::directory_iterator(prefix / "lib", ignored))
            places.push_back(version.path() /
                             "site-packages/opentelemetry/instrumentation/auto_instrumentation");
    return places;
}

Paths rubyPlaces(const Program& /*program*/, const fs::path& system) {
    return {system / "ruby/glibc/opentelemetry-auto-instrumentation.rb"};
}

Paths dotnetPlaces(const Program& program, const fs::path& system) {
    return {program.variable("OTEL_DOTNET_AUTO_HOME"),
            fs::path(program.variable("HOME")) / ".otel-dotnet-auto", system / "dotnet/glibc"};
}

void attachJava(Program& program, const fs::path& jar) {
    program.append("JAVA_TOOL_OPTIONS", quotedIfSpaced("-javaagent:" + jar.native()), ' ');
    // The agent mistakes `java Main.java` for the compiler, and would not instrument it.
    if (std::ranges::any_of(program.command, [](auto& word) { return word.ends_with(".java"); }))
        program.environment.emplace("OTEL_JAVAAGENT_ENABLED", "true");
}

void attachDotnet(Program& program, const fs::path& home) {
    const auto* platform = isThere(home / "linux-arm64") ? "linux-arm64" : "linux-x64";
    // A process has one profiler, and the startup hook does most of the work without it.
    if (program.variable("CORECLR_PROFILER").empty()) {
        program.environment["CORECLR_ENABLE_PROFILING"] = "1";
        program.environment["CORECLR_PROFILER"] = "{918728DD-259F-4A6A-AC2B-B85E1B658318}";
        program.environment["CORECLR_PROFILER_PATH"] =
            home / platform / "OpenTelemetry.AutoInstrumentation.Native.so";
    }
    program.append("DOTNET_ADDITIONAL_DEPS", home / "AdditionalDeps", ':');
    program.append("DOTNET_SHARED_STORE", home / "store", ':');
    program.append("DOTNET_STARTUP_HOOKS", home / kDotnetHook, ':');
    program.environment["OTEL_DOTNET_AUTO_HOME"] = home;
}

const std::vector<Runtime>& runtimes() {
    static const std::vector<Runtime> all{
        {"Java",
         {"java"},
         "JAVA_TOOL_OPTIONS",
         "javaagent.jar",
         ".jar",
         "",
         true,
         javaPlaces,
         attachJava,
         "put opentelemetry-javaagent.jar, a release of opentelemetry-java-instrumentation, in "
         "this folder"},
        {"Node.js",
         {"node", "nodejs"},
         "NODE_OPTIONS",
         "auto-instrumentations-node",
         ".js",
         "",
         true,
         nodePlaces,
         [](Program& program, const fs::path& script) {
             program.prepend("NODE_OPTIONS", "--require " + quotedIfSpaced(script), ' ');
         },
         "run 'npm install @opentelemetry/api @opentelemetry/auto-instrumentations-node'"},
        {"Python",
         {"python"},
         "PYTHONPATH",
         "auto_instrumentation",
         "",
         "sitecustomize.py",
         false,
         pythonPlaces,
         [](Program& program, const fs::path& folder) {
             program.prepend("PYTHONPATH", folder, ':');
         },
         "run 'pip install opentelemetry-distro opentelemetry-exporter-otlp', then "
         "'opentelemetry-bootstrap -a install'"},
        {"Ruby",
         {"ruby"},
         "RUBYOPT",
         "opentelemetry-auto-instrumentation",
         ".rb",
         "",
         true,
         rubyPlaces,
         [](Program& program, const fs::path& script) {
             program.prepend("RUBYOPT", "-r " + script.native(), ' ');
             if (isThere(script.parent_path() / "gems"))
                 program.environment.emplace("OTEL_RUBY_ADDITIONAL_GEM_PATH", script.parent_path());
         },
         "install the opentelemetry-auto-instrumentation gem and give its .rb file as --agent"},
        {".NET",
         {"dotnet"},
         "DOTNET_STARTUP_HOOKS",
         "OpenTelemetry.AutoInstrumentation",
         "",
         kDotnetHook,
         true,
         dotnetPlaces,
         attachDotnet,
         "run otel-dotnet-auto-install.sh, from a release of opentelemetry-dotnet-instrumentation"},
    };
    return all;
}

bool isAgentOf(const Runtime& runtime, const fs::path& path) {
    if (path.empty())
        return false;
    return runtime.content.empty() ? path.extension() == runtime.extension && isThere(path)
                                   : isThere(path / runtime.content);
}

const Runtime* runtimeOf(const Program& program) {
    for (const auto& path : {program.command.front(), interpreterOf(program)}) {
        const auto name = baseName(path);
        const auto unversioned = name.substr(0, name.find_last_not_of("0123456789.") + 1);
        for (const auto& runtime : runtimes())
            if (std::ranges::count(runtime.commands, unversioned) > 0)
                return &runtime;
    }
    return nullptr;
}

/// An agent that is attached twice either fails or counts every request twice.
bool hasAgent(const Program& program, const Runtime& runtime) {
    const auto shows = [&](const std::string& text) {
        return text.find(runtime.sign) != text.npos;
    };
    return shows(program.variable(runtime.variable)) || std::ranges::any_of(program.command, shows);
}

void attach(Program& program, const Runtime& runtime, const fs::path& agent) {
    const auto path = (program.folder / agent).lexically_normal();
    runtime.attach(program, path);
    program.notes.push_back(fmt::format("attached the {} agent {} through {}", runtime.name,
                                        path.native(), runtime.variable));
}

void attachInjector(Program& program, const fs::path& library, const fs::path& root) {
    const auto preloaded =
        program.variable("LD_PRELOAD") + startOf(root / "etc/ld.so.preload", 4096);
    if (preloaded.find(kInjectorFile) == preloaded.npos)
        program.append("LD_PRELOAD", program.folder / library, ':');
    program.notes.push_back(
        fmt::format("the OpenTelemetry Injector {} attaches its agents", library.native()));
    const auto defaults = root / "etc/opentelemetry/injector/default_env.conf";
    if (("\n" + startOf(defaults, 1 << 16)).find("\nOTEL_EXPORTER_OTLP_ENDPOINT") !=
        std::string::npos)
        program.notes.push_back(
            fmt::format("{} sets an endpoint, which takes the place of ours", defaults.native()));
}

} // namespace

Result<void> attachAgent(Program& program, const fs::path& agent) {
    const auto path = program.folder / agent;
    if (!isThere(path))
        return fail(Errc::NotFound, "{}: no such agent", agent.native());
    if (path.filename() == kInjectorFile) {
        attachInjector(program, agent, "/");
        return {};
    }
    for (const auto& runtime : runtimes())
        if (isAgentOf(runtime, path)) {
            attach(program, runtime, path);
            return {};
        }
    return fail(Errc::Unsupported,
                "{}: not an agent; expected a .jar, .js or .rb file, {}, or the folder of the "
                "Python or .NET agent",
                agent.native(), kInjectorFile);
}

void attachInstalledAgents(Program& program, const fs::path& root) {
    const auto system = root / "usr/lib/opentelemetry";
    const Paths libraries{system / kInjectorFile, system / "injector" / kInjectorFile};
    const auto injector = std::ranges::find_if(libraries, isThere);
    const auto* known = runtimeOf(program);
    const bool injecting = injector != libraries.end() && (!known || known->injected);
    if (injecting)
        attachInjector(program, *injector, root);

    for (const auto& runtime : runtimes()) {
        if ((known && known != &runtime) || (injecting && runtime.injected))
            continue;
        const auto places = runtime.places(program, system);
        const auto found = std::ranges::find_if(
            places, [&](const auto& place) { return isAgentOf(runtime, place); });
        if (hasAgent(program, runtime))
            program.notes.push_back(fmt::format("the {} agent is set already", runtime.name));
        else if (found != places.end())
            attach(program, runtime, *found);
        else if (known)
            program.notes.push_back(fmt::format("no {} agent is installed, so only the program's "
                                                "own SDK will send; to get one, {}",
                                                runtime.name, runtime.howToGet));
    }
}

} // namespace spanfire::core
