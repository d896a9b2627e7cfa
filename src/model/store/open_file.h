#pragma once

#include "model/base/result.h"

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

namespace spanfire::store {

/// What a file is, whatever its name.
struct FileId {
    std::uint64_t device = 0;
    std::uint64_t inode = 0;

    auto operator<=>(const FileId&) const = default;
};

/// Nothing if there is no such file.
std::optional<FileId> fileIdOf(const std::filesystem::path& path);

struct FileHeader {
    std::uint32_t format = 0;
    bool usesWal = false;
};

/// A workspace's file, held open beside SQLite's own descriptor: to read its header, which SQLite
/// might alter in a file that is not ours, and to lock it under whatever name it is given.
///
/// Closing any descriptor of a file drops all of this process's POSIX locks on it, SQLite's too. So
/// a connection must not outlive its `OpenFile`, and descriptors are closed only with the last one.
class OpenFile {
public:
    static Result<std::unique_ptr<OpenFile>> open(const std::filesystem::path& path);
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile();

    FileId id() const { return id_; }
    /// Fails with `Errc::Unsupported` for a foreign file.
    Result<FileHeader> header() const;

    /// Marks the file as having a writer, for as long as this object or the process lasts.
    void markAsWritten();
    /// Whether another `OpenFile`, of any process, has marked it.
    bool hasOtherWriter() const;

private:
    OpenFile(FileId id, int descriptor) : id_(id), descriptor_(descriptor) {}

    FileId id_;
    int descriptor_;
};

} // namespace spanfire::store
