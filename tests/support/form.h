#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace spanfire::test {

inline constexpr std::string_view kFormType = "multipart/form-data; boundary=cut";

/// A body of that type, with these names and contents.
inline std::string formOf(const std::vector<std::pair<std::string, std::string>>& parts) {
    std::string body;
    for (const auto& [name, content] : parts)
        body.append("--cut\r\nContent-Disposition: form-data; name=\"")
            .append(name)
            .append("\"; filename=\"file\"\r\nContent-Type: application/octet-stream\r\n\r\n")
            .append(content)
            .append("\r\n");
    return body + "--cut--\r\n";
}

} // namespace spanfire::test
