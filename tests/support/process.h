#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include <sys/types.h>

namespace spanfire::test {

struct Finished {
    int status = 0; ///< 128 plus the signal's number if one ended it.
    std::string out;
    std::string err;
};

using Environment = std::map<std::string, std::string>;

/// A child process whose output is collected. It is killed if it still runs at the end.
class Process {
public:
    /// The first word is looked up on PATH. `environment` adds to ours.
    explicit Process(const std::vector<std::string>& command, const Environment& environment = {},
                     const std::string& input = {});
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    pid_t pid() const { return pid_; }
    void signal(int number) const;
    bool running();
    std::string out() const;
    std::string err() const;

    /// Waits for a whole line that holds this text, on either stream, and returns it.
    std::string waitForLine(const std::string& text,
                            std::chrono::seconds patience = std::chrono::seconds(120));
    Finished wait();

private:
    pid_t pid_ = 0;
    int status_ = -1;
    int outFile_;
    int errFile_;
};

Finished run(const std::vector<std::string>& command, const Environment& environment = {},
             const std::string& input = {});

/// The built program's path, followed by the arguments.
std::vector<std::string> spanfireCommand(const std::vector<std::string>& arguments);

} // namespace spanfire::test
