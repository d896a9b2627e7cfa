#include "model/base/staged_file.h"

#include <cerrno>
#include <cstdio>
#include <random>

#include <fcntl.h>
#include <unistd.h>

namespace spanfire {
namespace fs = std::filesystem;
namespace {

bool syncToDisk(const fs::path& path) {
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    const bool synced = file >= 0 && fsync(file) == 0;
    if (file >= 0)
        close(file);
    return synced;
}

bool writeBytes(const fs::path& path, std::string_view bytes) {
    std::FILE* file = std::fopen(path.c_str(), "wbe");
    if (!file)
        return false;
    const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    return std::fclose(file) == 0 && written;
}

} // namespace

StagedFile::StagedFile(const fs::path& destination)
    : destination_(resolvedPath(destination)),
      staged_(destination_.parent_path() /
              fmt::format(".spanfire-{:08x}.partial", std::random_device()())) {}

StagedFile::~StagedFile() {
    std::error_code ignored;
    fs::remove(staged_, ignored);
}

Result<void> StagedFile::commit() {
    std::error_code ignored;
    if (const auto replaced = fs::status(destination_, ignored); fs::is_regular_file(replaced))
        fs::permissions(staged_, replaced.permissions(), ignored);
    if (!syncToDisk(staged_) || std::rename(staged_.c_str(), destination_.c_str()) != 0)
        return systemFailure(destination_);
    syncToDisk(destination_.parent_path()); // Some file systems cannot; the file is whole anyway.
    return {};
}

Result<void> writeFile(const fs::path& path, std::string_view bytes) {
    if (std::error_code ignored; fs::is_other(path, ignored))
        return writeBytes(path, bytes) ? Result<void>() : systemFailure(path);
    StagedFile staged(path);
    return writeBytes(staged.path(), bytes) ? staged.commit() : systemFailure(path);
}

fs::path resolvedPath(const fs::path& path) {
    std::error_code error;
    auto resolved = fs::weakly_canonical(fs::absolute(path, error), error);
    return error ? path : resolved;
}

tl::unexpected<Error> systemFailure(const fs::path& path) {
    const std::error_code cause(errno, std::generic_category());
    return fail(Errc::Io, "{}: {}", path.string(), cause.message());
}

} // namespace spanfire
