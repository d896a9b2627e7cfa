#include "model/formats/perf_data/child_process.h"

#include "model/base/text.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <array>
#include <csignal>
#include <filesystem>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace spanfire::formats::perf_data {
namespace {

[[noreturn]] void refuseWithErrno(std::string_view what, int code = errno) {
    refuse(Errc::Io, "cannot {}: {}", what, std::generic_category().message(code));
}

/// Without DEBUGINFOD_URLS, since opening a file downloads nothing.
std::vector<char*> childEnvironment() {
    std::vector<char*> kept;
    for (char** entry = environ; *entry; ++entry)
        if (!std::string_view(*entry).starts_with("DEBUGINFOD_URLS="))
            kept.push_back(*entry);
    kept.push_back(nullptr);
    return kept;
}

} // namespace

File temporaryFile() {
    std::error_code ignored;
    auto name = (std::filesystem::temp_directory_path(ignored) / "spanfire-XXXXXX").string();
    File file(fdopen(mkostemp(name.data(), O_CLOEXEC), "w+"));
    if (!file)
        refuseWithErrno("make a temporary file");
    unlink(name.c_str());
    return file;
}

std::unique_ptr<ChildProcess> ChildProcess::start(std::vector<std::string> command,
                                                  std::FILE* input) {
    std::unique_ptr<ChildProcess> child(new ChildProcess);
    child->messages_ = temporaryFile();
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        refuseWithErrno("make a pipe");
    child->output_.reset(fdopen(ends[0], "r"));

    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (auto& word : command)
        arguments.push_back(word.data());
    arguments.push_back(nullptr);
    posix_spawn_file_actions_t streams;
    posix_spawn_file_actions_init(&streams);
    if (input)
        posix_spawn_file_actions_adddup2(&streams, fileno(input), STDIN_FILENO);
    else
        posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&streams, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&streams, fileno(child->messages_.get()), STDERR_FILENO);
    pid_t process = 0;
    const int error = posix_spawnp(&process, arguments[0], &streams, nullptr, arguments.data(),
                                   childEnvironment().data());
    posix_spawn_file_actions_destroy(&streams);
    close(ends[1]);
    if (error == ENOENT)
        return nullptr;
    if (error != 0)
        refuseWithErrno("start " + command[0], error);
    child->process_ = process;
    return child;
}

ChildProcess::~ChildProcess() {
    if (process_ == 0 || status_)
        return;
    kill(process_, SIGKILL);
    succeeded();
}

std::size_t ChildProcess::read(std::span<char> into, const ReadContext& context) {
    constexpr int kWaitMs = 100;
    for (pollfd wanted{.fd = fileno(output_.get()), .events = POLLIN};;) {
        context.checkpoint();
        if (poll(&wanted, 1, kWaitMs) <= 0)
            continue;
        if (const auto count = ::read(wanted.fd, into.data(), into.size()); count >= 0)
            return static_cast<std::size_t>(count);
        if (errno != EINTR)
            refuseWithErrno("read a program's output");
    }
}

bool ChildProcess::succeeded() {
    for (int status = -1; !status_;)
        if (waitpid(process_, &status, 0) >= 0 || errno != EINTR)
            status_ = status;
    return *status_ == 0;
}

std::string ChildProcess::messages() const {
    std::string text(400, '\0');
    text.resize(std::max<ssize_t>(pread(fileno(messages_.get()), text.data(), text.size(), 0), 0));
    return printable(
        absl::StrJoin(absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty()), " "));
}

} // namespace spanfire::formats::perf_data
