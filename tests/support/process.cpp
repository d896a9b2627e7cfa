#include "support/process.h"

#include "support/files.h"

#include <csignal>
#include <sstream>
#include <stdexcept>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace spanfire::test {
namespace {

int memoryFile(const std::string& content = {}) {
    const int file = memfd_create("stream", MFD_CLOEXEC);
    if (file < 0 || pwrite(file, content.data(), content.size(), 0) < 0)
        throw std::runtime_error("cannot create a memory file");
    return file;
}

std::string contentOf(int file) {
    return readAll("/proc/self/fd/" + std::to_string(file));
}

std::vector<char*> pointersTo(const std::vector<std::string>& words) {
    std::vector<char*> pointers;
    pointers.reserve(words.size() + 1);
    for (const auto& word : words)
        pointers.push_back(const_cast<char*>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

int exitStatus(int waited) {
    return WIFEXITED(waited) ? WEXITSTATUS(waited) : 128 + WTERMSIG(waited);
}

} // namespace

Process::Process(const std::vector<std::string>& command, const Environment& environment,
                 const std::string& input)
    : outFile_(memoryFile()), errFile_(memoryFile()) {
    std::vector<std::string> variables;
    for (const auto& [name, value] : environment)
        variables.push_back(std::string(name).append("=").append(value));
    for (char** each = environ; *each; ++each)
        if (const std::string line = *each; !environment.contains(line.substr(0, line.find('='))))
            variables.push_back(line);

    const int inFile = memoryFile(input);
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    posix_spawn_file_actions_adddup2(&streams, inFile, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&streams, outFile_, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, errFile_, STDERR_FILENO);
    const int error = posix_spawnp(&pid_, command.at(0).c_str(), &streams, nullptr,
                                   pointersTo(command).data(), pointersTo(variables).data());
    posix_spawn_file_actions_destroy(&streams);
    close(inFile);
    if (error != 0)
        throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
    signal(SIGKILL);
    if (status_ < 0)
        waitpid(pid_, nullptr, 0);
    close(outFile_);
    close(errFile_);
}

void Process::signal(int number) const {
    if (status_ < 0)
        kill(pid_, number);
}

bool Process::running() {
    if (int waited = 0; status_ < 0 && waitpid(pid_, &waited, WNOHANG) == pid_)
        status_ = exitStatus(waited);
    return status_ < 0;
}

std::string Process::out() const {
    return contentOf(outFile_);
}

std::string Process::err() const {
    return contentOf(errFile_);
}

std::string Process::waitForLine(const std::string& text, std::chrono::seconds patience) {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    for (;;) {
        const bool lastChance = !running() || std::chrono::steady_clock::now() > deadline;
        for (const auto& stream : {out(), err()}) {
            std::istringstream lines(stream);
            for (std::string line; std::getline(lines, line) && !lines.eof();)
                if (line.find(text) != line.npos)
                    return line;
        }
        if (lastChance)
            throw std::runtime_error("no line with '" + text + "' in:\n" + out() + err());
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

Finished Process::wait() {
    if (int waited = 0; status_ < 0 && waitpid(pid_, &waited, 0) == pid_)
        status_ = exitStatus(waited);
    return {status_, out(), err()};
}

Finished run(const std::vector<std::string>& command, const Environment& environment,
             const std::string& input) {
    return Process(command, environment, input).wait();
}

std::vector<std::string> spanfireCommand(const std::vector<std::string>& arguments) {
    std::vector<std::string> command{binaryDir() / "spanfire"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return command;
}

} // namespace spanfire::test
