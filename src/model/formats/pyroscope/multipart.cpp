#include "model/formats/pyroscope/multipart.h"

#include "model/base/text.h"
#include "model/formats/io/refusal.h"

namespace spanfire::formats::pyroscope {
namespace {

constexpr std::string_view kLineEnd = "\r\n";
constexpr std::size_t kMaxBoundaryBytes = 70; ///< By RFC 2046.
constexpr std::size_t kMaxParts = 100;

/// From a header such as `form-data; name="profile"`; empty if it is missing.
std::string_view headerParameter(std::string_view header, std::string_view wanted) {
    for (auto next = header.find(';'); next != header.npos; next = header.find(';')) {
        header.remove_prefix(next + 1);
        const auto equals = header.find('=');
        if (equals == header.npos)
            break;
        const auto key = lowerCase(trim(header.substr(0, equals)));
        header = trim(header.substr(equals + 1));
        const bool quoted = header.starts_with('"');
        header.remove_prefix(quoted ? 1 : 0);
        const auto value = header.substr(0, header.find(quoted ? '"' : ';'));
        if (key == wanted)
            return trim(value);
        header.remove_prefix(value.size());
    }
    return {};
}

/// Each of the lines comes after a line end.
std::string_view partName(std::string_view headers) {
    constexpr std::string_view kDisposition = "\r\ncontent-disposition:";
    const auto at = lowerCase(headers).find(kDisposition);
    if (at == std::string::npos)
        return {};
    headers.remove_prefix(at + kDisposition.size());
    return headerParameter(headers.substr(0, headers.find(kLineEnd)), "name");
}

} // namespace

bool isForm(std::string_view contentType) {
    return lowerCase(trim(contentType.substr(0, contentType.find(';')))) == "multipart/form-data";
}

std::map<std::string, std::string_view> readForm(std::string_view contentType,
                                                 std::string_view body) {
    const auto boundary = headerParameter(contentType, "boundary");
    if (boundary.empty() || boundary.size() > kMaxBoundaryBytes)
        malformed("a form's Content-Type needs a boundary of 1 to {} characters",
                  kMaxBoundaryBytes);
    const auto delimiter = fmt::format("{}--{}", kLineEnd, boundary);
    const auto takePart = [&] {
        const auto part = body.substr(0, body.find(delimiter));
        if (part.size() == body.size())
            malformed("the form ends without its boundary; is it cut short?");
        body.remove_prefix(part.size() + delimiter.size());
        return part;
    };
    if (const auto first = delimiter.substr(kLineEnd.size()); body.starts_with(first))
        body.remove_prefix(first.size());
    else
        takePart(); // A preamble.

    std::map<std::string, std::string_view> parts;
    while (!body.starts_with("--")) {
        constexpr std::string_view kBlankLine = "\r\n\r\n";
        const auto part = takePart();
        const auto blank = part.find(kBlankLine);
        const auto name = partName(part.substr(0, blank));
        if (blank == part.npos || name.empty())
            malformed("part {} of the form has no Content-Disposition with a name",
                      parts.size() + 1);
        if (!parts.emplace(name, part.substr(blank + kBlankLine.size())).second)
            malformed("the form has two parts named {}", excerpt(name));
        if (parts.size() > kMaxParts)
            refuse(Errc::TooLarge, "the form has more than the limit of {} parts", kMaxParts);
    }
    return parts;
}

} // namespace spanfire::formats::pyroscope
