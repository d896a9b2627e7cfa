#include "model/ingest/input_files.h"

#include <algorithm>

namespace spanfire::ingest {
namespace fs = std::filesystem;
namespace {

bool isSideFile(const std::string& name) {
    for (const std::string_view suffix : {"-wal", "-shm", "-journal", "-lock"})
        if (name.ends_with(suffix) &&
            store::Workspace::isWorkspace(name.substr(0, name.size() - suffix.size())))
            return true;
    return false;
}

Result<std::vector<fs::path>> filesBelow(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        std::error_code ignored;
        if (entry->path().filename().native().starts_with('.'))
            entry.disable_recursion_pending();
        else if (entry->is_regular_file(ignored) && !isSideFile(entry->path()))
            files.push_back(entry->path());
    }
    if (error)
        return fail(Errc::Io, "{}: {}", folder.string(), error.message());
    if (files.empty())
        return fail(Errc::NotFound, "{}: the folder holds no files", folder.string());
    std::ranges::sort(files);
    return files;
}

} // namespace

std::vector<InputFile> listFiles(std::span<const Input> inputs, const fs::path& destination,
                                 std::vector<Error>& errors) {
    std::vector<InputFile> files;
    const auto addPath = [&](const fs::path& path) {
        std::error_code error;
        if (fs::equivalent(path, destination, error))
            return;
        const auto bytes = fs::file_size(path, error);
        files.push_back({{path}, error ? 0 : bytes});
    };
    for (const auto& input : inputs) {
        if (std::error_code ignored; input.bytes)
            files.push_back({input, input.bytes->size()});
        else if (input.name == "-" || !fs::is_directory(input.name, ignored))
            addPath(input.name);
        else if (const auto below = filesBelow(input.name))
            std::ranges::for_each(*below, addPath);
        else
            errors.push_back(below.error());
    }
    return files;
}

} // namespace spanfire::ingest
