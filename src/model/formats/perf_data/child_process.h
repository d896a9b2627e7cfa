#pragma once

#include "model/formats/io/read_context.h"

#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sys/types.h>

namespace spanfire::formats::perf_data {

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// A file without a name, in $TMPDIR.
File temporaryFile();

/// A program whose output is read as it runs. It is started without a shell, and is killed if it
/// outlives this object.
class ChildProcess {
public:
    /// Null if the program is not installed. `input` may be null.
    static std::unique_ptr<ChildProcess> start(std::vector<std::string> command, std::FILE* input);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    /// As a `ByteSource`. It notices a cancellation while it waits.
    std::size_t read(std::span<char> into, const ReadContext& context);
    /// Waits for its end.
    bool succeeded();
    /// The start of what it wrote to standard error, on one line.
    std::string messages() const;

private:
    ChildProcess() = default;

    pid_t process_ = 0;
    File output_;
    File messages_;
    std::optional<int> status_;
};

} // namespace spanfire::formats::perf_data
