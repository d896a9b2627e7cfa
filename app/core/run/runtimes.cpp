#include "core/run/runtimes.h"

#include "model/base/text.h"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace spanfire::core {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNodeRegister =
    "node_modules/@opentelemetry/auto-instrumentations-node/build/src/register.js";
constexpr std::string_view kDotnetHook = "net/OpenTelemetry.AutoInstrumentation.StartupHook.dll";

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

Paths javaPlaces(const Program& program) {
    return {program.variable("JVM_AUTO_INSTRUMENTATION_AGENT_PATH"),
            program.folder / "opentelemetry-javaagent.jar"};
}

Paths nodePlaces(const Program& program) {
    Paths places{program.variable("NODEJS_AUTO_INSTRUMENTATION_AGENT_PATH")};
    for (auto folder = program.folder; folder.has_relative_path(); folder = folder.parent_path())
        places.push_back(folder / kNodeRegister);
    return places;
}

/// Only in the environment of the interpreter that will run, where the agent's libraries are.
Paths pythonPlaces(const Program& program) {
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

Paths dotnetPlaces(const Program& program) {
    return {program.variable("OTEL_DOTNET_AUTO_HOME"),
            fs::path(program.variable("HOME")) / ".otel-dotnet-auto"};
}

void attachJava(Program& program, const fs::path& jar) {
    program.append("JAVA_TOOL_OPTIONS", quotedIfSpaced("-javaagent:" + jar.native()), ' ');
    // The agent mistakes `java Main.java` for the compiler, and would not instrument it.
    if (std::ranges::any_of(program.command, [](auto& word) { return word.ends_with(".java"); }))
        program.environment.emplace("OTEL_JAVAAGENT_ENABLED", "true");
}

/// The package's own script misses ES modules and swallows SIGTERM, so our bootstrap starts it.
void attachNode(Program& program, const fs::path& script) {
    if (script.native().ends_with(kNodeRegister))
        program.environment["SPANFIRE_NODE_AGENT"] = script;
    else
        program.prepend("NODE_OPTIONS", "--require " + quotedIfSpaced(script), ' ');
}

/// Our bootstrap starts the agent that it can import, and so needs no path into a package.
void attachPython(Program& program, const fs::path& folder) {
    if (folder.filename() != "auto_instrumentation")
        program.prepend("PYTHONPATH", folder, ':');
}

void attachRuby(Program& program, const fs::path& script) {
    program.prepend("RUBYOPT", "-r " + script.native(), ' ');
    if (isThere(script.parent_path() / "gems"))
        program.environment.emplace("OTEL_RUBY_ADDITIONAL_GEM_PATH", script.parent_path());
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

/// A JVM can run only one copy of async-profiler.
bool hasOwnJavaProfiler(const Program& program) {
    const auto names = [](const std::string& text) {
        return text.find("pyroscope") != text.npos || text.find("libasyncProfiler") != text.npos;
    };
    return program.environment.contains("PYROSCOPE_FORMAT") ||
           names(program.variable("OTEL_JAVAAGENT_EXTENSIONS")) ||
           names(program.variable("JAVA_TOOL_OPTIONS")) ||
           std::ranges::any_of(program.command, names);
}

void addJavaBootstrap(Program& program, const fs::path& /*bootstrap*/,
                      const fs::path& installation) {
    if (installation.empty() || program.variable(kProfilerVariable) == "off")
        return;
    if (hasOwnJavaProfiler(program))
        program.notes.emplace_back("the program has a Java profiler, so ours is left out");
    else
        program.append("OTEL_JAVAAGENT_EXTENSIONS", installation / "lib/agent.jar", ',');
}

void addNodeBootstrap(Program& program, const fs::path& bootstrap, const fs::path& installation) {
    program.prepend("NODE_OPTIONS", "--require " + quotedIfSpaced(bootstrap / "spanfire.cjs"), ' ');
    program.environment["SPANFIRE_NODE_PACKAGES"] = installation;
}

void addPythonBootstrap(Program& program, const fs::path& bootstrap, const fs::path& installation) {
    program.prepend("PYTHONPATH", bootstrap, ':');
    program.environment["SPANFIRE_PYTHON_PACKAGES"] = installation;
}

} // namespace

bool Runtime::isAgent(const fs::path& path) const {
    if (path.empty())
        return false;
    return content.empty() ? path.extension() == extension && isThere(path)
                           : isThere(path / content);
}

std::span<const Runtime> runtimes() {
    static const std::vector<Runtime> all{
        {.name = "Java",
         .commands = {"java"},
         .variable = "JAVA_TOOL_OPTIONS",
         .sign = "javaagent.jar",
         .extension = ".jar",
         .places = javaPlaces,
         .systemPlaces = {"java/opentelemetry-javaagent.jar", "jvm/javaagent.jar"},
         .attach = attachJava,
         .howToGet = "run 'spanfire setup java'",
         .setupName = "java",
         .installedAgent = "lib/opentelemetry-javaagent.jar",
         .addBootstrap = addJavaBootstrap},
        {.name = "Node.js",
         .commands = {"node", "nodejs"},
         .variable = "NODE_OPTIONS",
         .sign = "auto-instrumentations-node",
         .extension = ".js",
         .injected = false,
         .places = nodePlaces,
         .systemPlaces = {"nodejs" / fs::path(kNodeRegister), "nodejs/register.js"},
         .attach = attachNode,
         .howToGet = "run 'spanfire setup node'",
         .setupName = "node",
         .installedAgent = kNodeRegister,
         .addBootstrap = addNodeBootstrap},
        {.name = "Python",
         .commands = {"python"},
         .variable = "PYTHONPATH",
         .sign = "auto_instrumentation",
         .content = "sitecustomize.py",
         .injected = false,
         .places = pythonPlaces,
         .systemPlaces = {"python/glibc", "python"},
         .attach = attachPython,
         .howToGet = "run 'spanfire setup python'",
         .setupName = "python",
         .installedAgent = "packages/opentelemetry/instrumentation/auto_instrumentation",
         .addBootstrap = addPythonBootstrap},
        {.name = "Ruby",
         .commands = {"ruby"},
         .variable = "RUBYOPT",
         .sign = "opentelemetry-auto-instrumentation",
         .extension = ".rb",
         .places = [](const Program& /*program*/) { return Paths(); },
         .systemPlaces = {"ruby/glibc/opentelemetry-auto-instrumentation.rb"},
         .attach = attachRuby,
         .howToGet = "install the opentelemetry-auto-instrumentation gem and give its .rb file as "
                     "--agent"},
        {.name = ".NET",
         .commands = {"dotnet"},
         .variable = "DOTNET_STARTUP_HOOKS",
         .sign = "OpenTelemetry.AutoInstrumentation",
         .content = kDotnetHook,
         .places = dotnetPlaces,
         .systemPlaces = {"dotnet/glibc", "dotnet"},
         .attach = attachDotnet,
         .howToGet = "run otel-dotnet-auto-install.sh, from a release of "
                     "opentelemetry-dotnet-instrumentation"},
    };
    return all;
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

bool isThere(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

std::string startOf(const fs::path& file, std::size_t size) {
    std::string text(size, '\0');
    text.resize(std::ifstream(file).read(text.data(), std::ssize(text)).gcount());
    return text;
}

} // namespace spanfire::core
