#include "core/run/supervisor.h"

#include <cstring>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace spanfire::core {
namespace {

std::vector<char*> asArguments(std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (auto& word : words)
        pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace

Supervisor::Supervisor() {
    sigemptyset(&held_);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
        sigaddset(&held_, signal);
    pthread_sigmask(SIG_BLOCK, &held_, &formerMask_);
    std::signal(SIGCHLD, SIG_DFL); // If it came ignored, the exit status would be thrown away.
    sigemptyset(&toRestore_);
    for (const int signal : {SIGPIPE, SIGXFSZ})
        if (std::signal(signal, SIG_IGN) != SIG_IGN)
            sigaddset(&toRestore_, signal);
}

Result<pid_t> Supervisor::spawn(const Program& program, bool apart) {
    auto words = program.command;
    std::vector<std::string> variables;
    variables.reserve(program.environment.size());
    for (const auto& [name, value] : program.environment)
        variables.push_back(fmt::format("{}={}", name, value));

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &formerMask_);
    posix_spawnattr_setsigdefault(&attributes, &toRestore_);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (apart ? POSIX_SPAWN_SETSID : 0));
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    if (apart)
        for (const int stream : {STDIN_FILENO, STDOUT_FILENO})
            posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
    pid_t child = 0;
    const int error = posix_spawnp(&child, words.front().c_str(), &streams, &attributes,
                                   asArguments(words).data(), asArguments(variables).data());
    posix_spawn_file_actions_destroy(&streams);
    posix_spawnattr_destroy(&attributes);
    if (error != 0)
        return fail(error == ENOENT ? Errc::NotFound : Errc::Io, "cannot run {}: {}", words.front(),
                    std::strerror(error));
    return child;
}

Result<int> Supervisor::run(const Program& program, const std::function<void()>& meanwhile) {
    const auto child = spawn(program, false);
    SPANFIRE_TRY(child);
    int status = 0;
    while (waitpid(*child, &status, WNOHANG) == 0) {
        const timespec pause{.tv_nsec = 250'000'000};
        siginfo_t sent{};
        const int signal = sigtimedwait(&held_, &sent, &pause);
        // What the terminal sends, such as Ctrl+C, has reached the child already.
        if (signal > 0 && signal != SIGCHLD && sent.si_code != SI_KERNEL)
            kill(*child, signal);
        meanwhile();
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Result<void> Supervisor::startApart(const Program& program) {
    return spawn(program, true).map([](pid_t /*child*/) {});
}

} // namespace spanfire::core
