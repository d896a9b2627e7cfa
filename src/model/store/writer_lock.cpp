#include "model/store/writer_lock.h"

#include "model/base/text.h"

#include <array>
#include <cerrno>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace spanfire::store {
namespace {

std::string thisProcess() {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return fmt::format("process {} on {}", getpid(), host.data());
}

std::string holderOf(int file) {
    std::array<char, 300> text{};
    const auto size = pread(file, text.data(), text.size(), 0);
    return size > 0 ? printable({text.data(), static_cast<std::size_t>(size)}) : "another process";
}

bool isStillAt(int file, const std::filesystem::path& path) {
    struct stat opened{};
    struct stat named{};
    return fstat(file, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
           opened.st_ino == named.st_ino;
}

} // namespace

Result<std::unique_ptr<WriterLock>> WriterLock::acquire(const std::filesystem::path& workspace) {
    const std::filesystem::path path = workspace.string() + "-lock";
    for (;;) {
        const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (file < 0)
            return fail(Errc::Io, "cannot write there: {}", std::generic_category().message(errno));
        if (flock(file, LOCK_EX | LOCK_NB) != 0) {
            auto refusal =
                errno == EWOULDBLOCK
                    ? fail(Errc::Busy, "it is being written by {}", holderOf(file))
                    : fail(Errc::Io, "cannot lock it: {}", std::generic_category().message(errno));
            close(file);
            return refusal;
        }
        if (isStillAt(file, path)) {
            // The holder's name is only informative, so a full disk must not keep the workspace
            // from opening.
            const auto name = thisProcess();
            [[maybe_unused]] const bool named =
                ftruncate(file, 0) == 0 && pwrite(file, name.data(), name.size(), 0) > 0;
            return std::unique_ptr<WriterLock>(new WriterLock(path, file));
        }
        close(file); // The last holder removed it between our open and our lock.
    }
}

WriterLock::~WriterLock() {
    unlink(path_.c_str());
    close(file_);
}

} // namespace spanfire::store
