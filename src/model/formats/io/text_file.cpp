#include "model/formats/io/text_file.h"

#include "model/base/units.h"
#include "model/formats/io/encoding.h"
#include "model/formats/io/refusal.h"

#include <cstring>
#include <fstream>
#include <sstream>

namespace spanfire::formats {
namespace {

/// As UTF-8, without a byte order mark.
std::string decodedText(std::istream& file) {
    Input bytes([&](std::span<char> into) {
        return static_cast<std::size_t>(file.read(into.data(), std::ssize(into)).gcount());
    });
    const auto wide = sniffWideEncoding(bytes.peek(4));
    const auto text = wide ? std::string(Input(narrowed(*wide, bytes)).takeRest())
                           : std::string(bytes.takeRest());
    return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

} // namespace

Result<std::vector<std::string>> readLines(const std::filesystem::path& path,
                                           std::uintmax_t mostBytes) {
    if (std::error_code error; std::filesystem::file_size(path, error) > mostBytes && !error)
        return fail(Errc::TooLarge, "{} is larger than {}", path.string(),
                    formatBytes(static_cast<double>(mostBytes)));
    std::ifstream file(path, std::ios::binary);
    if (!file)
        return fail(Errc::Io, "{}: {}", path.string(), std::strerror(errno));
    const auto text = guarded([&] { return decodedText(file); });
    SPANFIRE_TRY(text);
    std::vector<std::string> lines;
    std::istringstream stream(*text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
    return lines;
}

} // namespace spanfire::formats
