#include "core/run/shipped_files.h"

#include "model/base/hash_index.h"
#include "model/base/staged_file.h"

namespace spanfire::core {
namespace {

ShippedFiles filesBelow(const std::string& prefix) {
    ShippedFiles files;
    for (const auto& [path, text] : shippedFiles())
        if (path.starts_with(prefix))
            files.push_back({path.substr(prefix.size()), text});
    return files;
}

} // namespace

ShippedFiles setupFilesOf(std::string_view runtime) {
    auto files = filesBelow(fmt::format("{}/", runtime));
    std::erase_if(files, [](const auto& file) { return file.path.starts_with("bootstrap/"); });
    return files;
}

ShippedFiles bootstrapFilesOf(std::string_view runtime) {
    return filesBelow(fmt::format("{}/bootstrap/", runtime));
}

std::string digestOf(const ShippedFiles& files) {
    std::uint64_t digest = 0;
    for (const auto& [path, text] : files)
        digest = mixHash(mixHash(digest, hashBytes(path)), hashBytes(text));
    return fmt::format("{:016x}", digest);
}

Result<void> writeOut(const ShippedFiles& files, const std::filesystem::path& folder) {
    for (const auto& [name, text] : files) {
        const auto path = folder / name;
        std::error_code error;
        if (exists(path, error))
            continue;
        if (create_directories(path.parent_path(), error); error)
            return fail(Errc::Io, "{}: {}", path.parent_path().native(), error.message());
        SPANFIRE_TRY(writeFile(path, text));
    }
    return {};
}

} // namespace spanfire::core
