#include "model/answers/source_folder.h"

#include "model/base/text.h"
#include "model/formats/io/text_file.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace spanfire::answers {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kLargestSource = 8 << 20;
constexpr int kMostEntriesSearched = 200'000;

/// The names in a recorded path, which may be from another system, after its last "..".
std::vector<std::string> partsOfRecorded(std::string_view recorded) {
    std::string text(recorded);
    std::ranges::replace(text, '\\', '/');
    std::vector<std::string> parts;
    for (const auto& part : fs::path(text).relative_path())
        if (part == "..")
            parts.clear();
        else if (part != "." && !part.empty())
            parts.push_back(part);
    return parts;
}

/// The regular file behind the path, if that lies in the folder. The folder is canonical.
std::optional<fs::path> fileInside(const fs::path& folder, const fs::path& path) {
    std::error_code error;
    auto real = fs::canonical(path, error);
    if (error || std::ranges::mismatch(folder, real).in1 != folder.end() ||
        !fs::is_regular_file(real, error))
        return std::nullopt;
    return real;
}

std::optional<fs::path> findByTail(const fs::path& folder, const std::vector<std::string>& parts) {
    for (auto first = parts.begin(); first != parts.end(); ++first) {
        auto path = folder;
        std::for_each(first, parts.end(), [&](const auto& part) { path /= part; });
        if (auto found = fileInside(folder, path))
            return found;
    }
    return std::nullopt;
}

/// Java records a bare file name, and the folder may lie above what was built.
std::set<fs::path> findByName(const fs::path& folder, const std::vector<std::string>& parts,
                              const std::stop_token& stop) {
    std::map<std::ptrdiff_t, std::set<fs::path>> byPartsInCommon;
    std::error_code error;
    fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied,
                                        error);
    for (int seen = 0;
         !error && at != fs::end(at) && seen < kMostEntriesSearched && !stop.stop_requested();
         ++seen, at.increment(error)) {
        const auto name = at->path().filename().native();
        if (name.starts_with('.'))
            at.disable_recursion_pending();
        const auto found = name == parts.back() ? fileInside(folder, at->path()) : std::nullopt;
        if (!found)
            continue;
        const auto own = partsOfRecorded(at->path().native());
        const auto shared =
            std::mismatch(own.rbegin(), own.rend(), parts.rbegin(), parts.rend()).first -
            own.rbegin();
        byPartsInCommon[shared].insert(*found);
    }
    return byPartsInCommon.empty() ? std::set<fs::path>() : byPartsInCommon.rbegin()->second;
}

} // namespace

Result<SourceText> readSource(const fs::path& folder, std::string_view recorded,
                              std::stop_token stop) {
    std::error_code error;
    const auto root = fs::canonical(folder, error);
    if (error)
        return fail(Errc::Io, "{}: {}", folder.string(), error.message());
    const auto parts = partsOfRecorded(recorded);
    auto path = findByTail(root, parts);
    const auto named = path || parts.empty() ? std::set<fs::path>() : findByName(root, parts, stop);
    if (!named.empty())
        path = *named.begin();
    if (!path)
        return fail(Errc::NotFound, "{} is not in {}", baseName(recorded), folder.string());
    auto lines = formats::readLines(*path, kLargestSource);
    SPANFIRE_TRY(lines);
    SourceText source{.path = path->lexically_relative(root), .ambiguous = named.size() > 1};
    source.lines = *std::move(lines);
    return source;
}

std::string impliedSourceFile(const query::Frame& frame) {
    const auto method = frame.name.rfind('.');
    if (!frame.file.empty() || frame.kind != query::FrameKind::Runtime || method == frame.name.npos)
        return {};
    std::string path(frame.name.substr(0, std::min(method, frame.name.find('$'))));
    std::ranges::replace(path, '.', '/');
    const auto type = baseName(path);
    if (type.empty() || type[0] < 'A' || type[0] > 'Z' || path.find_first_of(" :") != path.npos)
        return {};
    // Kotlin puts the top-level functions of Cart.kt in a class CartKt.
    return path.ends_with("Kt") ? path.substr(0, path.size() - 2) + ".kt" : path + ".java";
}

Result<SourceText> readImpliedSource(const fs::path& folder, std::string_view implied,
                                     std::stop_token stop) {
    Result<SourceText> source = fail(Errc::NotFound, "{} is not in {}", implied, folder.string());
    std::error_code error;
    const auto root = fs::canonical(folder, error);
    // A class does not tell its language.
    for (const auto* extension : {".java", ".kt", ".scala"}) {
        const auto path = fs::path(implied).replace_extension(extension).string();
        auto found = readSource(folder, path, stop);
        if (found ? (root / found->path).string().ends_with("/" + path)
                  : found.error().code != Errc::NotFound)
            return found;
    }
    return source;
}

} // namespace spanfire::answers
