#include "model/answers/source_folder.h"

#include "model/base/text.h"
#include "model/formats/io/text_file.h"
#include "model/query/samples/code_origin.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <ranges>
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

std::ptrdiff_t partsInCommon(const fs::path& path, const std::vector<std::string>& parts) {
    const auto own = partsOfRecorded(path.native());
    return std::mismatch(own.rbegin(), own.rend(), parts.rbegin(), parts.rend()).first -
           own.rbegin();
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
        if (found)
            byPartsInCommon[partsInCommon(at->path(), parts)].insert(*found);
    }
    return byPartsInCommon.empty() ? std::set<fs::path>() : byPartsInCommon.rbegin()->second;
}

fs::path firstThatHolds(const std::set<fs::path>& files, std::string_view word) {
    constexpr std::size_t kMostFilesRead = 20;
    const auto holdsWord = [&](const std::string& line) { return line.find(word) != line.npos; };
    if (files.size() > 1 && !word.empty())
        for (const auto& file : files | std::views::take(kMostFilesRead))
            if (const auto lines = formats::readLines(file, kLargestSource);
                lines && std::ranges::any_of(*lines, holdsWord))
                return file;
    return *files.begin();
}

/// What the function is probably called in its source: "add" for "shop.(*Cart).add" and for
/// "Cart::add(int)".
std::string_view lastWordOf(std::string_view name) {
    const auto isInWord = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name.ends_with(')'))
        name = name.substr(0, name.rfind('('));
    const auto last = std::find_if(name.rbegin(), name.rend(), isInWord);
    return {std::find_if_not(last, name.rend(), isInWord).base(), last.base()};
}

/// As `readSource`, but the paths must end in this many equal names, or in all that were recorded.
Result<SourceText> readSourceSharing(std::ptrdiff_t leastParts, const fs::path& folder,
                                     std::string_view recorded, std::string_view word,
                                     const std::stop_token& stop) {
    auto source = readSource(folder, recorded, word, stop);
    const auto parts = partsOfRecorded(recorded);
    std::error_code error;
    if (source && partsInCommon(fs::canonical(folder, error) / source->path, parts) <
                      std::min(leastParts, std::ssize(parts)))
        return fail(Errc::NotFound, "{} is not in {}", recorded, folder.string());
    return source;
}

Result<SourceText> readImpliedSource(const fs::path& folder, const std::string& implied,
                                     std::string_view word, const std::stop_token& stop) {
    // A class does not tell its language.
    for (const auto* extension : {".java", ".kt", ".scala"}) {
        const auto path = fs::path(implied).replace_extension(extension).string();
        auto found = readSourceSharing(std::ssize(partsOfRecorded(path)), folder, path, word, stop);
        if (found || found.error().code != Errc::NotFound)
            return found;
    }
    return fail(Errc::NotFound, "{} is not in {}", implied, folder.string());
}

} // namespace

Result<SourceText> readSource(const fs::path& folder, std::string_view recorded,
                              std::string_view word, std::stop_token stop) {
    std::error_code error;
    const auto root = fs::canonical(folder, error);
    if (error)
        return fail(Errc::Io, "{}: {}", folder.string(), error.message());
    const auto parts = partsOfRecorded(recorded);
    auto path = findByTail(root, parts);
    const auto named = path || parts.empty() ? std::set<fs::path>() : findByName(root, parts, stop);
    if (!named.empty())
        path = firstThatHolds(named, word);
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

Result<SourceText> readSourceOf(const query::Frame& function, std::string_view recorded,
                                const fs::path& folder, std::stop_token stop) {
    constexpr std::ptrdiff_t kPartsOfLibraryFile = 3; // As in express/lib/utils.js.
    const auto word = lastWordOf(function.name);
    if (recorded.empty())
        return readImpliedSource(folder, impliedSourceFile(function), word, stop);
    const bool isLibrary = query::isLibraryCode({function.name, recorded, {}});
    return readSourceSharing(isLibrary ? kPartsOfLibraryFile : 0, folder, recorded, word, stop);
}

} // namespace spanfire::answers
